"""Reading the dialog log of a store as records, and copying records into it."""

import codecs
import heapq
import time
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path

import msgspec

from ..knowledge.clients.formats import UNREADABLE, refuse_newer
from ..knowledge.clients.store import DialogLog
from ..knowledge.files.dialog import DialogFiles
from .record import FORMAT_VERSION, DialogRecord

DAY_SECONDS = 86_400
_decode = msgspec.json.Decoder(DialogRecord).decode
by_time = attrgetter("time")


class DialogReader:
    """Records in time order. `damaged` counts the lines skipped so far."""

    def __init__(self, read: Callable[["DialogReader"], Iterable[DialogRecord]]) -> None:
        self._read = read
        self.damaged = 0

    def __iter__(self) -> Iterator[DialogRecord]:
        self.damaged = 0
        return iter(self._read(self))

    def parse(self, lines: Iterable[tuple[object, bytes]]) -> Iterator[DialogRecord]:
        for place, line in lines:
            try:
                record = _decode(line.removeprefix(codecs.BOM_UTF8))
            except UNREADABLE:
                refuse_newer(line, FORMAT_VERSION, place)
                self.damaged += not line.isspace()
            else:
                if record.v > FORMAT_VERSION:
                    refuse_newer(line, FORMAT_VERSION, place)
                yield record


def read_log(log: DialogLog, since: float = 0) -> DialogReader:
    def read(reader: DialogReader) -> Iterator[DialogRecord]:
        for runs in log.read(since):
            merged = heapq.merge(*map(reader.parse, runs), key=by_time)
            yield from (record for record in merged if record.time >= since)

    return DialogReader(read)


def read_dialog(data_dir: Path, since: float = 0) -> DialogReader:
    """The log of a data folder. It takes no lock, so a server may be running."""
    return read_log(DialogFiles(data_dir), since)


def follow_log(log: DialogLog) -> DialogReader:
    """Each pass over the reader gives what was logged since the last, starting from now."""
    new_lines = log.follow()
    started = time.time()
    latest: dict[object, float] = {}

    def read_new(reader: DialogReader) -> Iterator[DialogRecord]:
        for place, line, again in new_lines():
            for record in reader.parse([(place, line)]):
                seen = latest.get(place, started)
                if not again or record.time > seen:
                    latest[place] = max(seen, record.time)
                    yield record

    return DialogReader(lambda reader: sorted(read_new(reader), key=by_time))


def append_log(log: DialogLog, records: Iterable[DialogRecord]) -> None:
    log.append([(record.client, record.time, msgspec.json.encode(record)) for record in records])
