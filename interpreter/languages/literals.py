"""Telling the literal text of an author's regular expression from its syntax."""

import re
import unicodedata

_SYNTAX = re.compile(
    r"""(
      \\[pPxN]\{[^{}]*\} | \\[pP]. | \\x\w\w | \\u\w{4} | \\[0-9]+ | \\[A-Za-z]
    | \[ \^?+ \]?+ (?: \[:\^?\w+:\] | \\. | [^\]] )*+ \]?
    | \{ \d* ,? \d* \}
    | \(\? (?: P?<\w+> | P=\w+ | <?[=!] | [a-zA-Z-]*:? )
    | [()|*+?.^$]
    ) | \\(.)""",
    re.VERBOSE,
)


def split_pattern(pattern: str) -> list[tuple[str, bool]]:
    """The pieces of a pattern as written, each with whether it stands for itself."""
    pieces = []
    start = 0
    for found in _SYNTAX.finditer(pattern):
        pieces += [(pattern[start : found.start()], True), (found[0], found[1] is None)]
        start = found.end()
    return [piece for piece in (*pieces, (pattern[start:], True)) if piece[0]]


def literal_text(pattern: str) -> str:
    """With a space for each piece of syntax."""
    pieces = split_pattern(pattern)
    return "".join(text.removeprefix("\\") if is_literal else " " for text, is_literal in pieces)


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def count_literals(pattern: str) -> int:
    """The letters and digits that stand for themselves. A pattern with none is a catch-all."""
    return sum(map(is_word_character, literal_text(pattern)))
