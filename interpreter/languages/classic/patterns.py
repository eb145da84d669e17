"""An author's patterns: reading one, and finding the best of thousands in linear time."""

import re
from itertools import groupby
from typing import Any

import re2

from ....normalize import Normalizer, Sentence
from ....normalize.words import find_words, tidy
from ...turn import Turn
from ..literals import is_word_character, literal_text, split_pattern

_SHARD_PATTERNS = 2500
_STEPS_IN_ONE_CALL = 500
# A program of this many instructions always fits RE2's memory limit in a filter of its own.
_SURE_TO_FIT = 200
LONGEST_PATTERN = 10_000

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.case_sensitive = False
_OPTIONS.never_capture = True

_ENDS_AT_A_SPACE = re.compile(r"(?:\$| \]| \)|\\s| [*+?])[)*+?]{0,9}$")
_NO_LOOKAROUND = re.compile(r"\(\?<?[=!]|\\[1-9]")


class BadPattern(Exception):
    pass


def subject(sentence: Sentence) -> bytes:
    """The text that patterns are matched against: normalized, with a final space."""
    return f"{sentence.normalized} ".encode()


def read_pattern(line: str) -> str:
    """A pattern as RE2 is given it. Raises BadPattern.

    One space at either end matches a word boundary, unless it could never match and is a typo.
    """
    body = tidy(line)
    if len(body) > LONGEST_PATTERN:
        raise BadPattern(f"the pattern is longer than {LONGEST_PATTERN} characters")
    before = line[:1] == " " and not line[1:2].isspace() and not body.lstrip("(").startswith("^")
    after = line.endswith(" ") and not _ENDS_AT_A_SPACE.search(body)
    if not body.isascii():
        pieces = split_pattern(body)
        body = "".join(_normalized(text) if is_literal else text for text, is_literal in pieces)
    pattern = " " * before + body + " " * after
    try:
        if compile_pattern(pattern).programsize > _SURE_TO_FIT:
            _filter([pattern])
    except re2.error as error:
        said = error.args[0]
        cause = said.decode(errors="replace")[:120] if isinstance(said, bytes) else "too large"
        if _NO_LOOKAROUND.search(pattern):
            cause += " (look-around and back-references cannot be matched in linear time)"
        raise BadPattern(f"bad pattern: {cause}") from error
    return pattern


def _normalized(literal: str) -> str:
    runs = ("".join(run) for _, run in groupby(literal, is_word_character))
    return "".join(
        " ".join(find_words(run, {})[0]) if is_word_character(run[0]) else run for run in runs
    )


def why_unmatchable(pattern: str, normalizer: Normalizer) -> str | None:
    """The usual ways to ask for something that a normalized sentence never holds."""
    literal = literal_text(pattern)
    if pattern.endswith("$") and literal[-2:-1].isalnum():
        return "a sentence ends with a space, so end the pattern with ' $' or '[ ]+$'"
    if mark := re.search(r"['’\"!?;]|,(?!\d)", literal):
        return f"a normalized sentence holds no {mark[0]!r}"
    for word in pattern.strip("^$").upper().split()[:-1]:
        if word.isalpha() and word.isascii() and (words := normalizer.words(word)) != [word]:
            return f"{word} is normalized to {' '.join(words)!r}"
    return None


def compile_pattern(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _OPTIONS)


def match_end(turn: Turn, compiled: Any, text: bytes) -> int | None:
    # At worst RE2 runs each of its instructions on each byte.
    turn.spend(5 + (len(text) * compiled.programsize >> 7))
    found = compiled.search(text)
    return None if found is None else int(found.end())


class PatternSet:
    """Patterns in order of preference. Only those whose literal parts are present are tried."""

    def __init__(self, patterns: list[str]) -> None:
        self._shards: list[tuple[int, Any, list[int]]] = []
        for start in range(0, len(patterns), _SHARD_PATTERNS):
            self._add(start, patterns[start : start + _SHARD_PATTERNS])

    def _add(self, start: int, patterns: list[str]) -> None:
        try:
            self._shards.append((start, *_filter(patterns)))
        except re2.error:
            # The automaton that finds the candidates does not fit RE2's memory limit.
            if not (half := len(patterns) // 2):
                raise
            self._add(start, patterns[:half])
            self._add(start + half, patterns[half:])

    def first(self, turn: Turn, text: bytes) -> int | None:
        """The place of the first pattern that is found in the text."""
        for start, shard, sizes in self._shards:
            turn.spend(5 + (len(text) >> 2))
            if not (candidates := shard.Match(text, True)):
                continue
            # Trying them all in one call is quickest, but the budget cannot interrupt it.
            worst = len(candidates) + (len(text) * sum(map(sizes.__getitem__, candidates)) >> 7)
            if worst <= _STEPS_IN_ONE_CALL:
                turn.spend(worst)
                if found := shard.Match(text):
                    return start + int(min(found))
                continue
            for index in sorted(candidates):
                if match_end(turn, shard.re(index), text) is not None:
                    return start + int(index)
        return None


def _filter(patterns: list[str]) -> tuple[Any, list[int]]:
    """An RE2 filter for the patterns, and the size of each pattern's program."""
    shard = re2.Filter()
    sizes = [shard.re(shard.Add(pattern, _OPTIONS)).programsize for pattern in patterns]
    shard.Compile()
    return shard, sizes
