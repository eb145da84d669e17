"""Tables of phrases to replace: in one pass, ignoring case, longest first."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .words import is_unspaced

Table = Iterable[tuple[str, str]]

# Bounds the nesting of the expression that a table becomes.
LONGEST_PHRASE = 200
# `re` leaves combining marks out of \w, and they are part of a word.
_WORD = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_WORD_CHARACTER = re.compile(f"[{_WORD}]")
_WORD_START = rf"(?<![{_WORD}])(?<![{_WORD}]')"
_WORD_END = rf"(?!'?[{_WORD}])"
# The same after a Latin letter, and far quicker to compile hundreds of times.
_LATIN_WORD_END = r"(?!'?\w)"
_TIGHT = "\0"
_TIGHT_GAP = re.compile(f" *{_TIGHT} *")


class _Entry(NamedTuple):
    before: str
    phrase: str
    after: str
    replacement: str


class Substitutions:
    """A space at either end of a phrase asks for the edge of a word there."""

    def __init__(self, table: Table, *, whole_words: bool = False) -> None:
        self._entries: dict[str, list[_Entry]] = {}
        for phrase, replacement in table:
            if phrase.strip() and len(phrase) <= LONGEST_PHRASE:
                entry = _entry(phrase, replacement, whole_words)
                self._entries.setdefault(entry.phrase, []).append(entry)
        by_edge: dict[str, list[tuple[str, str]]] = {_WORD_START: [], r"(?<!\S)": [], "": []}
        for entries in self._entries.values():
            entries.sort(key=lambda entry: (not entry.before, not entry.after))
            for entry in entries:
                by_edge[entry.before].append((entry.phrase, entry.after))
        choices = [edge + _alternatives(phrases) for edge, phrases in by_edge.items() if phrases]
        self._finder = re.compile("|".join(choices) or "(?!)", re.IGNORECASE)
        # A text of plain words can only hold the phrases that are plain words too.
        plain = [e for entries in self._entries.values() for e in entries if _is_plain(e.phrase)]
        self._needs_whole_words = all(entry.before and entry.after for entry in plain)
        self._has_no_cue = {max(entry.phrase.split(), key=len) for entry in plain}.isdisjoint

    def apply(self, text: str) -> str:
        if self._needs_whole_words and _is_plain(text) and self._has_no_cue(text.lower().split()):
            return text
        text = self._finder.sub(self._replacement, text.replace("’", "'"))
        return _TIGHT_GAP.sub("", text) if _TIGHT in text else text

    def _replacement(self, found: re.Match[str]) -> str:
        entries = self._entries.get(found[0].lower(), ())
        if len(entries) == 1:
            return entries[0].replacement
        for entry in entries:
            exact = re.compile(entry.before + re.escape(found[0]) + entry.after)
            if exact.match(found.string, found.start()):
                return entry.replacement
        return found[0]


def swapper(table: Table) -> Substitutions:
    """For person, person2 and gender.

    Tables written for engines that replace one entry after another protect their results with
    stand-ins ("you" to "me2", later "me2" to "me"). One pass needs those resolved beforehand.
    """
    pairs = list(table)
    stand_ins = Substitutions(
        ((old, new) for old, new in pairs if old.strip().lower() == new.strip().lower() + "2"),
        whole_words=True,
    )
    return Substitutions(((old, stand_ins.apply(new)) for old, new in pairs), whole_words=True)


def _is_plain(text: str) -> bool:
    return text.isascii() and text.replace(" ", "").isalnum()


def _entry(written: str, replacement: str, whole_words: bool) -> _Entry:
    phrase = " ".join(written.replace("’", "'").lower().split())
    before = after = ""
    if whole_words or written[0].isspace():
        before = _edge(phrase[0], _WORD_START, r"(?<!\S)")
        replacement = _TIGHT * _clings(replacement[:1], whole_words) + replacement.lstrip()
    if whole_words or written[-1].isspace():
        word_end = _LATIN_WORD_END if phrase[-1].isascii() else _WORD_END
        after = _edge(phrase[-1], word_end, r"(?!\S)")
        replacement = replacement.rstrip() + _TIGHT * _clings(replacement[-1:], whole_words)
    return _Entry(before, phrase, after, replacement)


def _edge(character: str, of_word: str, of_punctuation: str) -> str:
    if is_unspaced(character):
        return ""
    return of_word if _WORD_CHARACTER.match(character) else of_punctuation


def _clings(character: str, whole_words: bool) -> bool:
    """Whether a replacement swallows the space beside it, as ".com" does for " dot com "."""
    return not (whole_words or character in " " or _WORD_CHARACTER.match(character))


def _alternatives(phrases: list[tuple[str, str]]) -> str:
    """One expression shaped like a trie, which `re` runs far faster than a flat list."""
    rests: dict[str, list[tuple[str, str]]] = {}
    endings: dict[str, None] = {}
    for phrase, after in phrases:
        if phrase:
            rests.setdefault(phrase[0], []).append((phrase[1:], after))
        else:
            endings[after] = None
    choices = [*(re.escape(first) + _alternatives(rest) for first, rest in rests.items()), *endings]
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"
