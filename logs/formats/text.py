"""Plain text: one input a line."""

from collections.abc import Iterator

from .entries import LogEntry, LogSource


def read_text(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    client = ""
    for number, line in enumerate(lines, 1):
        if not (text := line.strip()):
            client = ""
            continue
        if source.options.conversations and not client:
            client = f"{source.place}:{number}"
        yield LogEntry(text, client)
