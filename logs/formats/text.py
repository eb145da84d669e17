"""Plain text: one input a line."""

from collections.abc import Iterator

from .entries import Entry, Reading


def read_text(lines: Iterator[str], reading: Reading) -> Iterator[Entry]:
    client = ""
    for number, line in enumerate(lines, 1):
        if not (text := line.strip()):
            client = ""
            continue
        if reading.options.conversations and not client:
            client = f"{reading.place}:{number}"
        yield Entry(text, client)
