"""A log in CSV or TSV, or in a workbook."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from ...knowledge.sources.delimited import (
    ONE_COLUMN,
    SEPARATOR_HINT,
    SEPARATORS,
    Row,
    read_rows,
    split_line,
    usual_separator,
)
from ...knowledge.sources.workbooks import read_workbook
from .columns import SAMPLE_ROWS, Columns, input_columns, known_columns, plain_name, role_column
from .entries import LogEntry, LogError, LogSource, Message
from .jsonl import parse_json
from .records import Record, read_records

_HEAD_ROWS = 30
_WORKBOOK_BYTES = 256 * 1024 * 1024


def looks_like_table(head: list[str]) -> bool:
    """Whether a file that is not named as a table has a header all the same."""
    separator, header = _find_header(head[:_HEAD_ROWS], "")
    if separator == ONE_COLUMN:
        return False
    if header is None:
        return role_column([split_line(line, separator) for line in head]) is not None
    names = split_line(head[header], separator)
    widths = [len(split_line(line, separator)) for line in head[header + 1 :]]
    is_named = known_columns(names) > 1 and bool(input_columns(names))
    return is_named or widths.count(len(names)) * 2 > len(widths) > 0


def read_table(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry | Message]:
    numbered = dropwhile(lambda pair: not pair[1].strip(f" {SEPARATORS}"), enumerate(lines, 1))
    if not (head := list(islice(numbered, _HEAD_ROWS))):
        return
    separator, header = _find_header([text for _, text in head], _wanted_name(source))
    rows = read_rows(chain(head[header or 0 :], numbered), separator, source.skip)
    yield from _read_rows(rows, header is not None, separator == ONE_COLUMN, source)


def read_worksheets(blocks: Iterator[bytes], source: LogSource) -> Iterator[LogEntry | Message]:
    data = bytearray()
    try:
        for block in blocks:
            data += block
            if len(data) > _WORKBOOK_BYTES:
                raise ValueError(f"it is larger than {_WORKBOOK_BYTES >> 20} MiB")
        worksheets = read_workbook(bytes(data))
    except ValueError as error:
        raise LogError(
            f"{source.place}: {error}. Unpack it if it is a zip, or save the sheet as CSV"
        ) from error
    headers = {
        title: _best_header(
            {"": [cells for _, cells in rows[:_HEAD_ROWS]]}, "", _wanted_name(source)
        )
        for title, rows in worksheets.items()
    }
    wanted = [title for title, (_, header) in headers.items() if header is not None]
    for title, rows in worksheets.items():
        header = headers[title][1]
        if title in (wanted or list(worksheets)[:1]):
            is_list = all(len(cells) == 1 for _, cells in rows)
            yield from _read_rows(iter(rows[header:]), header is not None, is_list, source)
        else:
            source.remarks.append(f"the worksheet {title!r} is not read: it has no header")


def _wanted_name(source: LogSource) -> str:
    return "" if source.options.column.isdecimal() else source.options.column


def _read_rows(
    rows: Iterator[Row], has_header: bool, is_one_column: bool, source: LogSource
) -> Iterator[LogEntry | Message]:
    if not has_header and is_one_column and source.options.column in ("", "1"):
        yield from (LogEntry(text) for _, cells in rows if (text := cells[0].strip()))
        return
    sample = list(islice(rows, SAMPLE_ROWS))
    line, names = sample[0] if sample else (1, [])
    rows = chain(sample[has_header:], rows)
    plain = list(map(plain_name, names))
    if {"typename", "data"} <= set(plain):
        # Rasa's table of events keeps each whole, as JSON, but for its sender.
        yield from read_records(_rasa_events(rows, plain, source), source)
        return
    columns = Columns.choose(names, [cells for _, cells in sample], source, line, has_header)
    for line, cells in rows:
        if has_header and cells == names:
            continue  # Tables were joined end to end.
        if len(cells) <= columns.text or any(map(str.strip, cells[len(names) :])):
            source.skip(line)
        elif message := columns.message(cells):
            yield message


def _rasa_events(rows: Iterator[Row], names: list[str], source: LogSource) -> Iterator[Record]:
    for line, cells in rows:
        row = dict(zip(names, cells, strict=False))
        if isinstance(event := parse_json(row.get("data", "")), dict):
            yield Record(line, {"sender_id": row.get("senderid"), **event})
        else:
            source.skip(line)


def _find_header(head: list[str], wanted: str) -> tuple[str, int | None]:
    """The separator, and the line that names the columns: titles may stand above it."""
    hint = SEPARATOR_HINT.match(head[0]) if head else None
    separators = [hint[1]] if hint else [ONE_COLUMN, *SEPARATORS]
    tables = {one: [split_line(line, one) for line in head] for one in separators}
    separator, header = _best_header(tables, hint[1] if hint else usual_separator(head), wanted)
    return separator, 1 if hint and header is None else header


def _best_header(
    tables: dict[str, list[list[str]]], usual: str, wanted: str
) -> tuple[str, int | None]:
    """Among the first rows as each separator would cut them."""
    headers = [
        (known_columns(names), separator == usual, _width(names), -index, separator)
        for separator, rows in tables.items()
        for index, names in enumerate(rows)
        if input_columns(names, wanted)
        and (len(names) > 1 or separator in (usual, ONE_COLUMN))
        # Far down, a lone "question" is something that a client typed.
        and (index < 5 or known_columns(names) > 1 or wanted)
        and not _is_under_a_header(names, rows[:index], wanted)
    ]
    if headers:
        # A title such as "Questions" is narrower than the header under it.
        width = max(header[2] for header in headers if header[0] == max(headers)[0])
        *_, index, separator = max(header for header in headers if header[2] == width)
        return separator, -index
    named = (index for index, names in enumerate(tables[usual]) if known_columns(names) > 1)
    return usual, next(named, None)


def _is_under_a_header(cells: list[str], above: list[list[str]], wanted: str) -> bool:
    """A cell such as `user` or `message` may be a value, in a table with no known input column."""
    known = known_columns(cells)
    return not wanted and any(
        _width(row) >= _width(cells) > 1 and max(known_columns(row), _width(row) > 2) >= known
        for row in above
    )


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))
