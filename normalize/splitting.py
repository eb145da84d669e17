"""Cutting a text into sentences."""

import re

from .english import ABBREVIATIONS, SENTENCE_OPENERS
from .words import is_unspaced

END_MARKS = ".!?。？！।॥؟۔።‼⁇⁈⁉．｡။។։"

_NEXT_WORD = re.compile(r" ?(\w+)(\.?)")
_INITIALISM = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")
# German writes a day of the month with a full stop: "am 3. Mai".
_MONTHS = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
)
_LOOK_BACK = 200


class Splitter:
    def __init__(self, marks: str) -> None:
        self._ends = re.compile(f"([{re.escape(marks)}]+)[\"'”’»」)]*" if marks else "(?!)")
        self._marks = marks

    def guess_last(self, text: str) -> tuple[str, str]:
        """The last sentence and its mark, or else a tail that still holds an end mark."""
        body = text.rstrip(self._marks)
        mark = text[len(body) :]
        before, stop, last = body.rpartition(". ")
        if stop and "." in self._marks:
            word = before[before.rfind(" ") + 1 :]
            if len(word) > 1 and word.isalpha() and word.upper() not in ABBREVIATIONS:
                body = last
        if "? " in body or "! " in body:
            cut = max(body.rfind("? "), body.rfind("! "))
            body = body[cut + 2 :] if body[cut] in self._marks else body
        return body.strip(" "), mark

    def split(self, text: str) -> list[tuple[str, str]]:
        """Each sentence of a tidy text, with its end mark."""
        sentences = []
        start = 0
        for end in self._ends.finditer(text):
            if end.end() == len(text) or _ends_sentence(text, end):
                sentences.append((text[start : end.start()].strip(), end[1]))
                start = end.end()
        if start < len(text):
            sentences.append((text[start:].strip(), ""))
        return sentences


def _holds_url(word: str) -> bool:
    """A regular expression that ignores case takes ten times as long on a long word."""
    folded = word.casefold()
    return "www." in folded or "http://" in folded or "https://" in folded


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    following = text[end.end()]
    earlier, _, word = text[max(0, end.start() - _LOOK_BACK) : end.start()].rpartition(" ")
    if following != " " and end[1].isascii() and _holds_url(word):
        return False
    if end[0] == "．":
        return not (following.isdigit() and word[-1:].isdigit())
    if end[0] != ".":
        return True
    next_word = _NEXT_WORD.match(text, end.end())
    if following != " ":
        if next_word is None or is_unspaced(following):
            return True
        # A forgotten space, as in "Hello.How are you", but not a number, an address or "U.S.A".
        is_address = "@" in word or "@" in text[end.end() : end.end() + 64].partition(" ")[0]
        opens = next_word[1].istitle() and next_word[1].isalpha()
        if is_address or not opens or (len(next_word[1]) == 1 and len(word.split(".")[-1]) == 1):
            return False
    if next_word is None or next_word[1] in SENTENCE_OPENERS:
        return True
    if next_word[1] in _MONTHS and word.isdecimal() and len(word) <= 2:
        return False
    word = word.lstrip("(\"'")
    if len(word) == 1 and word.isupper() and word != "I":
        # An initial, as in "Ida B. Wells" and "E. M. Forster".
        before_initial = len(next_word[1]) == 1 and bool(next_word[2])
        previous = earlier.rpartition(" ")[2]
        return not (before_initial or (previous.istitle() and next_word[1].istitle()))
    return not (word.upper() in ABBREVIATIONS or _INITIALISM.fullmatch(word))
