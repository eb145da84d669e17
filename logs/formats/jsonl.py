"""JSON Lines: Dinah's own dialog log, other programs' objects, or bare strings."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ...knowledge.clients.formats import UNREADABLE, refuse_newer
from ..record import FORMAT_VERSION, DialogRecord
from .columns import Columns, input_columns
from .entries import LogEntry, LogError, LogSource

_OUR_KEYS = frozenset(("v", "input", "turn", "normalized"))
# Objects that name no input, such as a start-up event, may come before the first that does.
_MOST_WITHOUT_INPUT = 100


def read_jsonl(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    names: list[str] = []
    columns = None
    without_input: list[tuple[int, list[str]]] = []
    for number, value in _values(lines, source):
        if isinstance(value, str):
            if value.strip():
                yield LogEntry(value.strip())
            continue
        if "v" in value and "bot" in value and value["v"] != FORMAT_VERSION:
            refuse_newer(msgspec.json.encode(value), FORMAT_VERSION, source.place)
        if value.keys() >= _OUR_KEYS:
            try:
                yield LogEntry.of(msgspec.convert(value, DialogRecord))
            except msgspec.ValidationError:
                source.skip(number)
            names = ["input"]
            continue
        fields = dict(_flatten(value))
        if columns is None:
            if not input_columns(list(fields), source.options.column):
                source.skip(number)
                without_input.append((number, list(fields)))
                if len(without_input) > _MOST_WITHOUT_INPUT and not names:
                    break
                continue
            names = list(fields)
            columns = Columns.choose(names, source, number)
        if names[columns.text] not in fields:
            source.skip(number)
        elif entry := columns.entry([fields.get(name, "") for name in names]):
            yield entry
    if without_input and not names:
        line, keys = without_input[0]
        choices = ", ".join(repr(key[:40]) for key in keys)
        raise LogError(
            f"{source.place}:{line}: no key is named like an input: {choices}. "
            "Choose one with --column NAME"
        )


def _values(lines: Iterator[str], source: LogSource) -> Iterator[tuple[int, str | dict[str, Any]]]:
    started = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not started and (line.strip() in ("{", "[") or line.lstrip().startswith(("[{", '["'))):
            raise LogError(
                f"{source.place}:{number}: this is one JSON document, not JSON Lines. "
                "Write one object a line, as `jq -c '.[]'` does"
            )
        started = True
        try:
            value = msgspec.json.decode(line)
        except UNREADABLE:
            value = None
        if isinstance(value, str | dict):
            yield number, value
        else:
            source.skip(number)


def _flatten(value: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """`{"message": {"text": …}}` has the key `message.text`."""
    for key, item in value.items():
        if isinstance(item, dict) and prefix.count(".") < 3:
            yield from _flatten(item, f"{prefix}{key}.")
        elif item is None:
            yield prefix + key, ""
        elif isinstance(item, str | int | float):
            yield prefix + key, str(item)
