"""CSV and TSV as spreadsheets save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from .columns import Columns, input_columns, known_columns
from .entries import LogEntry, LogSource

_SEPARATORS = "\t,;|"
# A separator that never occurs, since lines with NULs have been dropped as damaged.
_ONE_COLUMN = "\0"
_SEPARATOR_HINT = re.compile(r'"?sep=([^"])"?\s*$', re.IGNORECASE)
_HEAD_ROWS = 30
_LINES_IN_A_ROW = 100

Row = tuple[int, list[str]]


def looks_like_table(head: list[str]) -> bool:
    """Whether a file that is not named as a table has a header all the same."""
    separator, header = _find_header(head[:_HEAD_ROWS], "")
    if header is None or separator == _ONE_COLUMN:
        return False
    names = _split(head[header], separator)
    widths = [len(_split(line, separator)) for line in head[header + 1 :]]
    return known_columns(names) > 1 or widths.count(len(names)) * 2 > len(widths) > 0


def read_table(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    numbered = dropwhile(lambda pair: not pair[1].strip(f" {_SEPARATORS}"), enumerate(lines, 1))
    if not (head := list(islice(numbered, _HEAD_ROWS))):
        return
    texts = [text for _, text in head]
    wanted = source.options.column
    separator, header = _find_header(texts, "" if wanted.isdecimal() else wanted)
    rows = _rows(chain(head[header or 0 :], numbered), separator, source)
    if header is None and separator == _ONE_COLUMN and wanted in ("", "1"):
        yield from (LogEntry(text) for _, cells in rows if (text := cells[0].strip()))
        return
    line, names = next(rows, (1, []))
    columns = Columns.choose(names, source, line)
    if header is None:
        columns.time = columns.role = None
        rows = chain([(line, names)], rows)
    for line, cells in rows:
        if header is not None and cells == names:
            continue  # Tables were joined end to end.
        if len(cells) <= columns.text or any(map(str.strip, cells[len(names) :])):
            source.skip(line)
        elif entry := columns.entry(cells):
            yield entry


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(head: list[str], wanted: str) -> tuple[str, int | None]:
    """The separator, and the line that names an input column: titles may stand above it."""
    hint = _SEPARATOR_HINT.match(head[0]) if head else None
    separators = [hint[1]] if hint else [_ONE_COLUMN, *_SEPARATORS]
    usual = hint[1] if hint else _usual_separator(head)
    headers = [
        (known_columns(names), separator == usual, sum(map(bool, names)), -index, separator)
        for index, line in enumerate(head)
        for separator in separators
        if input_columns(names := _split(line, separator), wanted)
        and (len(names) > 1 or separator in (usual, _ONE_COLUMN))
        # Far down, a lone "question" is something that a client typed.
        and (index < 5 or known_columns(names) > 1 or wanted)
    ]
    if headers:
        # A title such as "Questions" is narrower than the header under it.
        width = max(header[2] for header in headers if header[0] == max(headers)[0])
        *_, index, separator = max(header for header in headers if header[2] == width)
        return separator, -index
    named = (i for i, line in enumerate(head) if known_columns(_split(line, usual)) > 1)
    return usual, next(named, 1 if hint else None)


def _usual_separator(head: list[str]) -> str:
    """The one that cuts most lines into the same number of cells."""
    filled = [line for line in head if line.strip()]

    def agreement(separator: str) -> float:
        if separator == _ONE_COLUMN:
            return len(filled) * 0.6
        widths = Counter(len(_split(line, separator)) for line in filled)
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max(_ONE_COLUMN + _SEPARATORS, key=agreement)


def _rows(lines: Iterator[tuple[int, str]], separator: str, source: LogSource) -> Iterator[Row]:
    """Rows that are not empty. An unclosed quote skips only its own line."""
    ahead: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        yield f"{taken[0][1]}\n"
        while len(taken) < _LINES_IN_A_ROW and (pair := following()):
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
                if separator not in ("\t", _ONE_COLUMN):
                    cells = [] if line.count('"') % 2 else _split(line, separator)
                if not cells:
                    source.skip(number)
        if any(map(str.strip, cells)):
            yield number, cells
