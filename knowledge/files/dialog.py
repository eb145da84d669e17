"""The dialog log as files: `logs/dialog-DAY.WRITER.NUMBER.jsonl` in the data folder."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from ..clients.store import DialogLog
from .segments import SegmentFollower, SegmentWriter, segments, series_of

_DAY_SECONDS = 86_400
_FILE_NAME = re.compile(r"dialog-\d{4}-\d\d-\d\d")
_RECENT_BYTES = 2 * 1024 * 1024
_TIME = re.compile(rb'"time":(\d+\.\d+),"bot"')


def _day_name(moment: float) -> str:
    return time.strftime("dialog-%Y-%m-%d", time.gmtime(moment))


def _day_of(path: Path) -> str:
    return path.name.partition(".")[0]


class _EarlierFiles:
    """The times of the last turns in each file. They are cached: a crash brings many retries."""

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
    """The time from which the tail is complete, and the times in it."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - _RECENT_BYTES))
        times = list(map(float, _TIME.findall(file.read().rpartition(b"\n")[0])))
        return times[0] if start and times else 0, set(times)
    return 0, set()


def _lines_of(paths: list[Path]) -> Iterator[tuple[object, bytes]]:
    for path in paths:
        with suppress(FileNotFoundError), path.open("rb") as file:
            yield from ((path, line) for line in file)


class DialogFiles(DialogLog):
    """Reads every writer's files, and appends to files of its own."""

    def __init__(self, data_dir: Path, writer: str = "local", sync: bool = False) -> None:
        self.folder = Path(data_dir) / "logs"
        self._name = writer
        self._writer = SegmentWriter(self.folder, sync)
        self._earlier: _EarlierFiles | None = None
        self._day = -1.0
        self._series = ""

    def write(self, lines: bytes, moment: float) -> None:
        """One write, to the file for that moment's day (UTC)."""
        if moment // _DAY_SECONDS != self._day:
            self._day = moment // _DAY_SECONDS
            self._series = f"{_day_name(moment)}.{self._name}"
        self._writer.write(self._series, lines)

    def append(self, lines: list[tuple[str, float, bytes]]) -> None:
        for day, group in groupby(lines, lambda line: line[1] // _DAY_SECONDS):
            self.write(b"".join(line + b"\n" for _, _, line in group), day * _DAY_SECONDS)

    def close(self) -> None:
        """The next append starts a new file."""
        self._writer.close()

    def files(self) -> list[Path]:
        return [path for path in segments(self.folder) if _FILE_NAME.fullmatch(_day_of(path))]

    def read(self, since: float) -> Iterator[list[Iterator[tuple[object, bytes]]]]:
        first_day = _day_name(max(since, 0))
        wanted = (path for path in self.files() if _day_of(path) >= first_day)
        for _, day in groupby(wanted, _day_of):
            # One run for each writer keeps its order, so a clock that steps back is harmless.
            yield [_lines_of(list(paths)) for _, paths in groupby(day, series_of)]

    def follow(self) -> Callable[[], Iterator[tuple[object, bytes, bool]]]:
        follower = SegmentFollower(self.folder)
        follower.skip_to_end()
        return follower.new_lines

    def lacks(self, moment: float) -> bool:
        if self._earlier is None:
            self._earlier = _EarlierFiles(self.files())
        return self._earlier.lacks(moment)

    def sort(self) -> None:
        """Each line is in its day's file already."""

    def expire(self, before: float) -> None:
        """Remove the days that ended before a time."""
        for path in self.files():
            if _day_of(path) < _day_name(max(before, 0)):
                path.unlink(missing_ok=True)
