"""The dialog log as files: `logs/dialog-DAY.WRITER.NUMBER.jsonl` in the data folder."""

import codecs
import heapq
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path

import msgspec

from ..knowledge.clients.formats import UNREADABLE, refuse_newer
from ..knowledge.files.segments import (
    SegmentFollower,
    SegmentWriter,
    erase_lines,
    segments,
    series_of,
)
from .record import FORMAT_VERSION, DialogRecord

DAY_SECONDS = 86_400
_FILE_NAME = re.compile(r"dialog-\d{4}-\d\d-\d\d")
_RECENT_BYTES = 2 * 1024 * 1024
_TIME = re.compile(rb'"time":(\d+\.\d+),"bot"')
_decode = msgspec.json.Decoder(DialogRecord).decode
encode_records = msgspec.json.Encoder().encode_lines
by_time = attrgetter("time")


class DialogReader:
    """Records in time order. `damaged` counts the lines skipped so far."""

    def __init__(self, read: Callable[["DialogReader"], Iterable[DialogRecord]]) -> None:
        self._read = read
        self.damaged = 0

    def __iter__(self) -> Iterator[DialogRecord]:
        self.damaged = 0
        return iter(self._read(self))

    def parse(self, lines: Iterable[bytes], place: object) -> Iterator[DialogRecord]:
        for line in lines:
            try:
                record = _decode(line.removeprefix(codecs.BOM_UTF8))
            except UNREADABLE:
                refuse_newer(line, FORMAT_VERSION, place)
                self.damaged += not line.isspace()
            else:
                if record.v > FORMAT_VERSION:
                    refuse_newer(line, FORMAT_VERSION, place)
                yield record


def read_dialog(data_dir: Path, since: float = 0) -> DialogReader:
    """The log of a data folder. It takes no lock, so a server may be running."""
    return DialogFiles(data_dir).read(since)


def mentions(client: str, bot: str | None) -> Callable[[bytes], bool]:
    """Tells whether a line, even a torn one, is this client's."""
    # Inside a JSON string every quote is escaped, so what a client typed cannot match.
    fields = {"client": client} if bot is None else {"client": client, "bot": bot}
    needles = [msgspec.json.encode({name: value})[1:-1] for name, value in fields.items()]
    return lambda line: all(needle in line for needle in needles)


def _day_name(moment: float) -> str:
    return time.strftime("dialog-%Y-%m-%d", time.gmtime(moment))


def _day_of(path: Path) -> str:
    return path.name.partition(".")[0]


class _EarlierFiles:
    """The times in the last lines of files, read once, because a crash brings many retries."""

    def __init__(self, paths: list[Path]) -> None:
        self._written: dict[Path, float] = {}
        self._tails: dict[Path, tuple[float, set[float]]] = {}
        self._missed: set[float] = set()
        for path in paths:
            with suppress(FileNotFoundError):
                self._written[path] = path.stat().st_mtime

    def lacks(self, moment: float) -> bool:
        for path, written in self._written.items():
            # A file's clock may be coarser than ours.
            if written > moment - 2:
                if path not in self._tails:
                    self._tails[path] = _read_tail(path)
                known_since, times = self._tails[path]
                if moment in times or moment < known_since:
                    return False
        known = moment in self._missed
        self._missed.add(moment)
        return not known


def _read_tail(path: Path) -> tuple[float, set[float]]:
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - _RECENT_BYTES))
        times = list(map(float, _TIME.findall(file.read().rpartition(b"\n")[0])))
        return times[0] if start and times else 0, set(times)
    return 0, set()


class DialogFiles:
    """Reads every writer's files, and appends to files of its own."""

    def __init__(self, data_dir: Path, writer: str = "local", sync: bool = False) -> None:
        self.folder = Path(data_dir) / "logs"
        self._name = writer
        self._writer = SegmentWriter(self.folder, sync)
        self._earlier: _EarlierFiles | None = None
        self._day = -1.0
        self._series = ""

    def append(self, records: list[DialogRecord]) -> None:
        """One write, to the file for the day (UTC) of the last record."""
        moment = records[-1].time
        if moment // DAY_SECONDS != self._day:
            self._day = moment // DAY_SECONDS
            self._series = f"{_day_name(moment)}.{self._name}"
        self._writer.write(self._series, encode_records(records))

    def close(self) -> None:
        """The next append starts a new file."""
        self._writer.close()

    def files(self) -> list[Path]:
        return [path for path in segments(self.folder) if _FILE_NAME.fullmatch(_day_of(path))]

    def read(self, since: float = 0) -> DialogReader:
        def read_file(reader: DialogReader, path: Path) -> Iterator[DialogRecord]:
            with suppress(FileNotFoundError), path.open("rb") as file:
                yield from reader.parse(file, path)

        def read_all(reader: DialogReader) -> Iterator[DialogRecord]:
            first_day = _day_name(max(since, 0))
            wanted = (path for path in self.files() if _day_of(path) >= first_day)
            for _, day in groupby(wanted, _day_of):
                # One writer's lines keep their order, so a clock that steps back is harmless.
                writers = [
                    chain.from_iterable([read_file(reader, path) for path in paths])
                    for _, paths in groupby(day, series_of)
                ]
                yield from (r for r in heapq.merge(*writers, key=by_time) if r.time >= since)

        return DialogReader(read_all)

    def follow(self) -> DialogReader:
        """Each pass over the reader gives what was logged since the last, starting from now."""
        follower = SegmentFollower(self.folder)
        follower.skip_to_end()
        started = time.time()
        latest: dict[Path, float] = {}

        def read_new(reader: DialogReader) -> Iterator[DialogRecord]:
            for path, line, again in follower.new_lines():
                for record in reader.parse([line], path):
                    seen = latest.get(path, started)
                    if not again or record.time > seen:
                        latest[path] = max(seen, record.time)
                        yield record

        return DialogReader(lambda reader: sorted(read_new(reader), key=by_time))

    def lacks(self, record: DialogRecord) -> bool:
        """Whether a turn from before this writer's start is surely missing, as after a crash.

        It says so only once, since the caller then logs the turn.
        """
        if self._earlier is None:
            self._earlier = _EarlierFiles(self.files())
        return self._earlier.lacks(record.time)

    def erase(self, client: str, bot: str | None, close_writers: Callable[[], None]) -> int:
        paths = self.files()
        self.close()
        close_writers()
        return erase_lines(paths, mentions(client, bot))

    def expire(self, before: float) -> None:
        """Remove the days that ended before a time."""
        for path in self.files():
            if _day_of(path) < _day_name(max(before, 0)):
                path.unlink(missing_ok=True)
