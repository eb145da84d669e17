"""JSON Lines: Dinah's own dialog log, other programs' objects, or bare strings."""

from collections.abc import Iterator

import msgspec

from ...knowledge.clients.formats import UNREADABLE
from .columns import input_columns
from .documents import read_document
from .entries import LogEntry, LogSource, Message
from .records import Record, flatten, is_ours, read_records


def read_jsonl(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry | Message]:
    return read_records(_records(lines, source), source)


def parse_json(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except UNREADABLE:
        return None


def _records(lines: Iterator[str], source: LogSource) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        value = parse_json(line)
        if isinstance(value, dict) and _is_conversation(value, source):
            yield from read_document([line.encode()], source, number)
        elif isinstance(value, str | dict):
            yield Record(number, value)
        else:
            source.skip(number)


def _is_conversation(value: dict[str, object], source: LogSource) -> bool:
    """Such as a Rasa tracker: it has no text of its own, but a list of objects."""
    return (
        not is_ours(value)
        and any(
            isinstance(item, list) and item and isinstance(item[0], dict) for item in value.values()
        )
        and not input_columns([key for key, _ in flatten(value)], source.options.column)
    )
