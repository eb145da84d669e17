"""Reading what clients typed out of any log: ours, plain text, tables, JSON Lines, Loebner."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from .entries import LogEntry, LogError, LogOptions, LogSource
from .jsonl import read_jsonl
from .lines import read_lines
from .loebner import SPOKEN_LINE, read_loebner
from .tables import looks_like_table, read_table
from .text import read_text

__all__ = ["FORMATS", "LogEntry", "LogError", "LogOptions", "LogSource", "read_log"]

FORMATS: dict[str, Callable[[Iterator[str], LogSource], Iterator[LogEntry]]] = {
    "text": read_text,
    "csv": read_table,
    "jsonl": read_jsonl,
    "loebner": read_loebner,
}
_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_HEAD_LINES = 60


def read_log(source: LogSource) -> Iterator[LogEntry]:
    """Stream the entries of one log, noting in `reading` what had to be skipped."""
    lines = read_lines(source)
    head = list(islice(lines, _HEAD_LINES))
    reader = FORMATS[source.options.format or _guess_format(source, head)]
    return reader(chain(head, lines), source)


def _guess_format(source: LogSource, head: list[str]) -> str:
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    filled = [line for line in head if line.strip()]
    if sum(1 for line in filled if _JSON_OBJECT.match(line)) * 2 > len(filled):
        return "jsonl"
    if sum(1 for line in filled if SPOKEN_LINE.match(line)) * 5 > len(filled):
        return "loebner"
    return "csv" if source.options.column or looks_like_table(filled) else "text"
