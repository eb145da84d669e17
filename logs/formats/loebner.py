"""Transcripts in the form of the Loebner contest. Each judge of each sitting is a client."""

import re
from collections.abc import Iterator

from .entries import LogEntry, LogSource
from .times import parse_time

SPOKEN_LINE = re.compile(r"\s*(JUDGE\d\d|PROGRAM) ?\[(\d\d?):(\d\d):(\d\d)\] ?(.*)", re.IGNORECASE)
_START = re.compile(r"\s*Start at:\s*\[?(\d{4}.\d\d.\d\d)?", re.IGNORECASE)
_NEW_JUDGE = re.compile(r"\s*\*+ ?JUDGE\d\d ?\*+", re.IGNORECASE)
_DAY = 86_400
_HEADER_LINES = 5


def read_loebner(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    sitting, clock = 0, 0
    midnight = None
    message: LogEntry | None = None
    # Lines that are either damaged or the header of the next sitting.
    unclear: list[int] = []
    for number, line in enumerate(lines, 1):
        if start := _START.match(line):
            sitting, clock, midnight = number, 0, parse_time(start[1] or "")
            unclear.clear()
        elif spoken := SPOKEN_LINE.match(line):
            while unclear:
                source.skip(unclear.pop())
            speaker, hours, minutes, seconds, text = spoken.groups()
            earlier, clock = clock, int(hours) * 3600 + int(minutes) * 60 + int(seconds)
            if midnight and clock < earlier - _DAY / 2:
                midnight += _DAY
            client = f"{speaker.upper()} {source.place}:{sitting}"
            if message and message.client == client:
                # A judge's message runs on until the program answers.
                message.text = f"{message.text} {text.strip()}".strip()
                continue
            if message:
                yield message
            is_input = speaker.upper() != "PROGRAM" and text.strip()
            message = (
                LogEntry(text.strip(), client, midnight and midnight + clock) if is_input else None
            )
        elif line.strip() and not _NEW_JUDGE.match(line):
            unclear.append(number)
            if len(unclear) > _HEADER_LINES:
                source.skip(unclear.pop(0))
    if message:
        yield message
    for number in unclear:
        source.skip(number)
