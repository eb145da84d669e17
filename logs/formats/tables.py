"""A log in CSV or TSV."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from ...knowledge.sources.delimited import (
    ONE_COLUMN,
    SEPARATOR_HINT,
    SEPARATORS,
    read_rows,
    split_line,
    usual_separator,
)
from .columns import Columns, input_columns, known_columns
from .entries import LogEntry, LogSource

_HEAD_ROWS = 30


def looks_like_table(head: list[str]) -> bool:
    """Whether a file that is not named as a table has a header all the same."""
    separator, header = _find_header(head[:_HEAD_ROWS], "")
    if header is None or separator == ONE_COLUMN:
        return False
    names = split_line(head[header], separator)
    widths = [len(split_line(line, separator)) for line in head[header + 1 :]]
    return known_columns(names) > 1 or widths.count(len(names)) * 2 > len(widths) > 0


def read_table(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    numbered = dropwhile(lambda pair: not pair[1].strip(f" {SEPARATORS}"), enumerate(lines, 1))
    if not (head := list(islice(numbered, _HEAD_ROWS))):
        return
    texts = [text for _, text in head]
    wanted = source.options.column
    separator, header = _find_header(texts, "" if wanted.isdecimal() else wanted)
    rows = read_rows(chain(head[header or 0 :], numbered), separator, source.skip)
    if header is None and separator == ONE_COLUMN and wanted in ("", "1"):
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


def _find_header(head: list[str], wanted: str) -> tuple[str, int | None]:
    """The separator, and the line that names an input column: titles may stand above it."""
    hint = SEPARATOR_HINT.match(head[0]) if head else None
    separators = [hint[1]] if hint else [ONE_COLUMN, *SEPARATORS]
    usual = hint[1] if hint else usual_separator(head)
    headers = [
        (known_columns(names), separator == usual, sum(map(bool, names)), -index, separator)
        for index, line in enumerate(head)
        for separator in separators
        if input_columns(names := split_line(line, separator), wanted)
        and (len(names) > 1 or separator in (usual, ONE_COLUMN))
        # Far down, a lone "question" is something that a client typed.
        and (index < 5 or known_columns(names) > 1 or wanted)
    ]
    if headers:
        # A title such as "Questions" is narrower than the header under it.
        width = max(header[2] for header in headers if header[0] == max(headers)[0])
        *_, index, separator = max(header for header in headers if header[2] == width)
        return separator, -index
    named = (i for i, line in enumerate(head) if known_columns(split_line(line, usual)) > 1)
    return usual, next(named, 1 if hint else None)
