"""Cutting a file into paragraphs, and each into its name, patterns and template."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ....normalize.words import only_text

ARROW = re.compile(r"\s*--+>\s*")
_NAME = re.compile(r"\s*\w[-\w ']*\.\s*")
# With no arrow to go by, a name must not look like a short sentence.
_BARE_NAME = re.compile(r"\s*[A-Z][-A-Z0-9_]+\.\s*")

NumberedLine = tuple[int, str]


class Paragraph(NamedTuple):
    line: int
    name: str
    patterns: list[NumberedLine]
    # 0 if there is no arrow.
    arrow_line: int
    template: list[NumberedLine]


def read_paragraphs(text: str) -> Iterator[Paragraph]:
    lines = enumerate(only_text(text).split("\n"), 1)
    for is_blank, group in groupby(lines, key=lambda line: not line[1].strip()):
        if not is_blank:
            yield _paragraph(list(group))


def _paragraph(lines: list[NumberedLine]) -> Paragraph:
    start, first = lines[0]
    arrow = next((at for at, (_, text) in enumerate(lines) if ARROW.fullmatch(text)), None)
    is_named = len(lines) > 1 and bool((_BARE_NAME if arrow is None else _NAME).fullmatch(first))
    name = first.strip()[:-1] if is_named else ""
    if arrow is None:
        return Paragraph(start, name, [], 0, lines[is_named:])
    return Paragraph(start, name, lines[is_named:arrow], start + arrow, lines[arrow + 1 :])
