"""Append-only files of lines, each with one writer: what the dialog log and the lessons use.

A writer never reopens a file. So a torn line is always a file's last, and a file that its writer
has closed can be rewritten by someone else.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .disk import APPEND, append, files_in, make_folder, sync_folder

SUFFIX = ".jsonl"


def segments(folder: Path) -> list[Path]:
    return sorted(path for path in files_in(folder) if path.suffix == SUFFIX)


def series_of(path: Path) -> str:
    return path.stem.rpartition(".")[0]


class SegmentWriter:
    """Writes to `SERIES.NUMBER.jsonl`, taking the next number each time it opens a series."""

    def __init__(self, folder: Path, sync: bool = False) -> None:
        self._folder = folder
        self._sync = sync
        self._series = ""
        self._descriptor = -1
        self._size = 0
        self._number = 0
        self._name = ""
        self._inode = 0

    def write(self, series: str, lines: bytes) -> None:
        """All of `lines` are written, or none."""
        if series != self._series or not self._is_in_place():
            self._open(series)
        append(self._descriptor, lines, self._size, self._sync)
        self._size += len(lines)

    def _is_in_place(self) -> bool:
        """False once someone has deleted, moved, replaced or emptied the file."""
        try:
            status = os.stat(self._name)  # noqa: PTH116
        except OSError:
            return False
        return status.st_ino == self._inode and status.st_size == self._size

    def _open(self, series: str) -> None:
        # A follower would take a deleted file's name for that file.
        used = self._number if series == self._series else 0
        self.close()
        make_folder(self._folder, self._sync)
        taken = (path.suffixes[-2][1:] for path in self._folder.glob(f"{series}.*{SUFFIX}"))
        number = max([used, *(int(digits) for digits in taken if digits.isdecimal())])
        while self._descriptor < 0:
            number += 1
            with suppress(FileExistsError):
                path = self._folder / f"{series}.{number:06}{SUFFIX}"
                self._descriptor = os.open(path, APPEND | os.O_EXCL, 0o600)
        self._series, self._size, self._number = series, 0, number
        self._name, self._inode = str(path), os.fstat(self._descriptor).st_ino
        if self._sync:
            sync_folder(self._folder)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._series, self._descriptor = "", -1


class SegmentFollower:
    """Gives each whole line of a folder, as lines arrive."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places: dict[Path, tuple[int, int]] = {}

    def skip_to_end(self) -> None:
        for path in segments(self._folder):
            with suppress(FileNotFoundError):
                status = path.stat()
                self._places[path] = status.st_ino, status.st_size

    def rewind_if_changed(self) -> bool:
        """Start again if a file that was read has since been deleted or rewritten."""
        for path, (inode, offset) in self._places.items():
            with suppress(FileNotFoundError):
                status = path.stat()
                if status.st_ino == inode and status.st_size >= offset:
                    continue
            self._places = {}
            return True
        return False

    def new_lines(self) -> Iterator[tuple[Path, bytes, bool]]:
        """Each new line as (file, line, again). `again` marks a rewritten file, read afresh."""
        for path in segments(self._folder):
            with suppress(FileNotFoundError):
                status = path.stat()
                inode, offset = self._places.get(path, (status.st_ino, 0))
                again = inode != status.st_ino or offset > status.st_size
                if again:
                    offset = 0
                if offset < status.st_size:
                    with path.open("rb") as file:
                        file.seek(offset)
                        for line in file:
                            if line.endswith(b"\n"):
                                offset += len(line)
                                yield path, line, again
                self._places[path] = status.st_ino, offset
