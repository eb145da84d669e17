"""Objects with keys, from JSON or XML, read as the rows of a table."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import msgspec

from ...knowledge.clients.formats import refuse_newer
from ..record import FORMAT_VERSION, DialogRecord
from .columns import SAMPLE_ROWS, Columns, input_columns, is_time_column
from .entries import LogEntry, LogError, LogSource, Message

_OUR_KEYS = frozenset(("v", "input", "turn", "normalized"))
# Telegram and chat APIs give styled text as a list of parts.
_IN_PARTS = ("text", "content")


class Record(NamedTuple):
    line: int
    value: str | dict[str, Any]
    conversation: str = ""


def is_ours(value: dict[str, Any]) -> bool:
    return value.keys() >= _OUR_KEYS


def read_records(records: Iterator[Record], source: LogSource) -> Iterator[LogEntry | Message]:
    names: list[str] = []
    columns = None
    # Objects that name no input, such as a start-up event, may come before the first that does.
    without_input: Record | None = None
    has_inputs = False
    while record := next(records, None):
        line, value, conversation = record
        if isinstance(value, str):
            if value.strip():
                yield LogEntry(value.strip(), conversation)
            continue
        if "v" in value and "bot" in value and value["v"] != FORMAT_VERSION:
            refuse_newer(msgspec.json.encode(value), FORMAT_VERSION, source.place)
        if is_ours(value):
            source.format, has_inputs = "dialog log", True
            try:
                yield LogEntry.of(msgspec.convert(value, DialogRecord))
            except msgspec.ValidationError:
                source.skip(line)
            continue
        fields = dict(flatten(value))
        if columns is None and input_columns(list(fields), source.options.column):
            ahead = list(islice(records, SAMPLE_ROWS))
            records = chain(ahead, records)
            names, columns = _choose_columns(fields, ahead, source, line)
            has_inputs = True
        if columns and names[columns.text] in fields:
            if message := columns.message([fields.get(name, "") for name in names]):
                message.conversation = conversation
                yield message
            continue
        if without_input is None or (conversation and not without_input.conversation):
            without_input = record
        if conversation or source.format == "json" or any(map(is_time_column, fields)):
            source.untyped += 1
        else:
            source.skip(line)
    if without_input and not has_inputs:
        keys = ", ".join(repr(key[:40]) for key, _ in islice(flatten(without_input.value), 40))
        raise LogError(
            f"{source.place}:{without_input.line}: no key is named like an input: {keys}. "
            "Choose one with --column NAME"
        )


def _choose_columns(
    first: dict[str, str], ahead: list[Record], source: LogSource, line: int
) -> tuple[list[str], Columns]:
    """The first object decides the input's key. Others may lack a speaker, so all keys count."""
    objects = [first, *(dict(flatten(record.value)) for record in ahead)]
    later = dict.fromkeys(key for fields in objects for key in fields if key not in first)
    names = [*first, *(key for key in later if not input_columns([key]))]
    rows = [[fields.get(name, "") for name in names] for fields in objects]
    return names, Columns.choose(names, rows, source, line)


def flatten(value: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    """`{"message": {"text": …}}` has the key `message.text`."""
    for key, item in value.items() if isinstance(value, dict) else ():
        if isinstance(item, dict):
            if prefix.count(".") < 3:
                yield from flatten(item, f"{prefix}{key}.")
        elif not isinstance(item, list):
            yield prefix + key, "" if item is None else str(item)
        elif key in _IN_PARTS:
            parts = (part.get("text") if isinstance(part, dict) else part for part in item)
            yield prefix + key, "".join(part for part in parts if isinstance(part, str))
