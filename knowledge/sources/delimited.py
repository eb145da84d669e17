"""CSV and TSV as spreadsheets save them, and as people type them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator

SEPARATORS = "\t,;|"
# A separator that never occurs in text.
ONE_COLUMN = "\0"
SEPARATOR_HINT = re.compile(r'"?sep=([^"])"?\s*$', re.IGNORECASE)

# The number of its first line, and its cells.
Row = tuple[int, list[str]]


def split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def usual_separator(head: list[str]) -> str:
    """The one that cuts most lines into the same number of cells."""
    filled = [line for line in head if line.strip()]

    def agreement(separator: str) -> float:
        if separator == ONE_COLUMN:
            return len(filled) * 0.6
        widths = Counter(len(split_line(line, separator)) for line in filled)
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max(ONE_COLUMN + SEPARATORS, key=agreement)


def read_rows(
    lines: Iterator[tuple[int, str]],
    separator: str,
    skip: Callable[[int], None],
    most_lines: int = 100,
) -> Iterator[Row]:
    """Rows that are not empty. An unclosed quote skips only its own line."""
    ahead: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        yield f"{taken[0][1]}\n"
        while len(taken) < most_lines and (pair := following()):
            taken.append(pair)
            yield f"{pair[1]}\n"

    def following() -> tuple[int, str] | None:
        return ahead.popleft() if ahead else next(lines, None)

    while first := following():
        number, line = first
        cells = line.split(separator)
        if '"' in line:
            taken[:] = [first]
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                ahead.extendleft(reversed(taken[1:]))
                # TSV often has no quoting at all: its quotes are the client's own.
                if separator not in ("\t", ONE_COLUMN):
                    cells = [] if line.count('"') % 2 else split_line(line, separator)
                if not cells:
                    skip(number)
        if any(map(str.strip, cells)):
            yield number, cells
