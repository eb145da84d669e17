"""Reading what clients typed out of any log: ours, other engines', and chat programs' exports."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...knowledge.sources.workbooks import is_workbook
from .documents import is_document, read_document
from .entries import LogEntry, LogError, LogOptions, LogSource, Message
from .exchanges import (
    CHATSCRIPT_LINE,
    PROGRAM_Y_LINE,
    XML_START,
    read_chatscript,
    read_program_y,
    read_xml,
)
from .jsonl import read_jsonl
from .lines import read_blocks, read_lines
from .loebner import SPOKEN_LINE, read_loebner
from .messages import client_entries
from .records import read_records
from .tables import looks_like_table, read_table, read_worksheets
from .text import read_text
from .transcripts import DATED_LINE, looks_like_transcript, read_transcript

__all__ = ["FORMATS", "LogEntry", "LogError", "LogOptions", "LogSource", "read_log"]

FORMATS: dict[str, Callable[[Iterator[str], LogSource], Iterator[LogEntry | Message]]] = {
    "text": read_text,
    "csv": read_table,
    "json": read_jsonl,
    "jsonl": read_jsonl,
    "transcript": read_transcript,
    "chatscript": read_chatscript,
    "program-y": read_program_y,
    "xml": read_xml,
    "loebner": read_loebner,
}
_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"}
# What marks a format's lines, and the share of lines that must be so marked.
_MARKS = {
    "jsonl": (re.compile(r'\s*\{\s*"'), 0.5),
    "loebner": (SPOKEN_LINE, 0.2),
    "chatscript": (CHATSCRIPT_LINE, 0),
    "program-y": (PROGRAM_Y_LINE, 0),
}
_HEAD_LINES = 200


def read_log(source: LogSource) -> Iterator[LogEntry]:
    """Stream the entries of one log, noting in `source` how it was read and what was skipped."""
    return client_entries(_read(source), source)


def _read(source: LogSource) -> Iterator[LogEntry | Message]:
    blocks = read_blocks(source)
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if is_workbook(first):
        source.format = "workbook"
        return read_worksheets(blocks, source)
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    named = source.options.format or _SUFFIXES.get(suffix, "")
    if named in ("", "json", "jsonl") and is_document(first, named == "json"):
        source.format = "json"
        return read_records(read_document(blocks, source), source)
    lines = read_lines(blocks, source)
    head = list(islice(lines, _HEAD_LINES))
    source.format = named or _guess_format(source, [line for line in head if line.strip()])
    return FORMATS[source.format](chain(head, lines), source)


def _guess_format(source: LogSource, head: list[str]) -> str:
    for name, (mark, share) in _MARKS.items():
        if sum(1 for line in head if mark.match(line)) > share * len(head):
            return name
    if head and XML_START.match(head[0]):
        return "xml"
    if source.options.column:
        return "csv"
    if looks_like_transcript(head):
        return "transcript"
    if looks_like_table(head):
        return "csv"
    if sum(1 for line in head if DATED_LINE.match(line)) > max(1, len(head) / 5):
        raise LogError(
            f"{source.place}: its lines start with times, but name no speaker as in `Ann: hello`. "
            "Give --format text to replay them whole, or --column NUMBER if it is a table"
        )
    return "text"
