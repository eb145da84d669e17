"""Reading a script of `key:`, `decomp:` and `reasmb:` lines, and finding its faults."""

import re
from typing import NamedTuple

from ....knowledge.sources.encoding import filled_lines
from ....normalize.words import composed
from .hayden_script import NONE, PART, Decomp, HaydenRules, link_of, words_of
from .keywords import Term
from .notations import COMMENT_MARKS, HAYDENS_TAGS
from .script import ScriptWriter

_KEY = re.compile(r"(\S+)(?: (-?[0-9]{1,6}))?")
_TERM = re.compile(r"\*|[^\s*]+")


class _Written(NamedTuple):
    """A decomposition and its replies, with their lines."""

    line: int
    text: str
    replies: list[tuple[int, str]]


def read_hayden_script(text: str, writer: ScriptWriter) -> HaydenRules:
    reader = _Reader(writer)
    for number, line in filled_lines(composed(text).replace("’", "'")):
        if not line.startswith(COMMENT_MARKS):
            tag, _, value = line.partition(":")
            try:
                reader.read(number, tag.strip().lower(), " ".join(value.split()))
            except ValueError as error:
                writer.error(number, f"{error} (the line is skipped)")
    return reader.finish()


class _Reader:
    def __init__(self, writer: ScriptWriter) -> None:
        self._writer = writer
        self._script = HaydenRules(writer.file)
        self._synonyms: dict[str, list[str]] = {}
        self._keys: dict[str, list[_Written]] = {}
        # Those of the last key, and the replies of the last of them.
        self._decomps: list[_Written] | None = None
        self._replies: list[tuple[int, str]] | None = None

    def read(self, line: int, tag: str, value: str) -> None:
        script = self._script
        first, _, rest = value.partition(" ")
        if tag not in HAYDENS_TAGS:
            hint = self._writer.hint(tag, HAYDENS_TAGS)
            # The lines under a misspelt key or decomposition must not join the one before.
            if "key" in hint or "decomp" in hint:
                self._decomps, self._replies = None if "key" in hint else self._decomps, None
            raise ValueError(f"a line starts with a tag such as key:, not {tag!r:.40}{hint}")
        if tag == "key":
            self._read_key(line, value.lower())
        elif tag == "decomp":
            self._replies = []
            if self._decomps is None:
                raise ValueError("decomp: needs a key: before it")
            self._decomps.append(_Written(line, value.lower(), self._replies))
        elif not value or (tag in ("pre", "post") and not rest):
            raise ValueError(f"{tag}: has too few words")
        elif tag == "reasmb":
            if self._replies is None:
                raise ValueError("reasmb: needs a decomp: before it")
            self._replies.append((line, value))
        elif tag == "initial":
            self._writer.greet(value)
        elif tag == "final":
            script.final = value
        elif tag == "quit":
            script.quits[" ".join(words_of(value))] = self._writer.add_rule(line, value)
        elif tag == "synon":
            words = value.lower().split()
            # Any word of a list names it, and its first does so before any other list's.
            self._synonyms = dict.fromkeys(words, words) | self._synonyms | {words[0]: words}
        elif tag == "pre":
            script.pre.setdefault(first.lower(), rest.lower())
        else:
            script.post.setdefault(first.lower(), rest)

    def _read_key(self, line: int, value: str) -> None:
        self._decomps, self._replies = [], None
        if (key := _KEY.fullmatch(value)) is None:
            raise ValueError(f"expected one word and perhaps a rank, found {value!r:.60}")
        if key[1] in self._keys:
            self._writer.warn(line, f"duplicate: the earlier key {key[1]} is kept", "duplicate")
            return
        self._keys[key[1]] = self._decomps
        if key[1] != NONE:
            self._script.ranks[key[1]] = int(key[2] or 0)

    def finish(self) -> HaydenRules:
        for key, decomps in self._keys.items():
            read = (self._decomp(key, written) for written in decomps)
            self._script.decomps[key] = list(filter(None, read))
        if NONE not in self._keys:
            self._writer.warn(1, f"there is no key {NONE}, for inputs without a keyword")
        return self._script

    def _decomp(self, key: str, written: _Written) -> Decomp | None:
        terms: list[Term] = []
        numbered = []
        for term in _TERM.findall(written.text.removeprefix("$")):
            if term[0] == "@" and term[1:] not in self._synonyms:
                hint = self._writer.hint(term[1:], self._synonyms)
                self._writer.error(written.line, f"no synon: line has {term[1:]!r:.40}{hint}")
                return None
            if term[0] in "*@":
                numbered.append(len(terms))
                terms.append(0 if term == "*" else self._synonyms[term[1:]])
            else:
                terms += ([word] for word in words_of(term))
        replies = [text for line, text in written.replies if self._is_sound(line, text, numbered)]
        if not replies:
            self._writer.error(written.line, "the decomposition has no reply, so it is skipped")
            return None
        rule = self._writer.add_rule(written.line, f"{key}: {written.text}", catch_all=key == NONE)
        return Decomp(rule, written.text, terms, numbered, written.text[:1] == "$", replies)

    def _is_sound(self, line: int, reply: str, numbered: list[int]) -> bool:
        if (link := link_of(reply)) and link not in self._keys:
            hint = self._writer.hint(link, self._keys)
            self._writer.warn(line, f"goto {link} leads to no key{hint}", "dead end")
        for part in map(int, PART.findall(reply)):
            if not 1 <= part <= len(numbered):
                message = f"the reply uses part {part}, but its pattern has {len(numbered)}"
                self._writer.error(line, f"{message} (the line is skipped)")
                return False
        return True
