"""Writes that happen whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_WRITE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
APPEND = _WRITE | os.O_APPEND
# Of the temporary file that `replacing` writes, which a crash can leave behind.
DRAFT_SUFFIX = ".new"


def append(descriptor: int, data: bytes, size: int, sync: bool) -> None:
    """Add to a file of `size` bytes. If that fails, the file is cut back to that size."""
    try:
        written = os.write(descriptor, data)
        while written < len(data):
            written += os.write(descriptor, data[written:])
        if sync:
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise


@contextmanager
def replacing(path: Path, sync: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    draft = path.with_name(path.name + DRAFT_SUFFIX)
    try:
        with os.fdopen(os.open(draft, _WRITE | os.O_TRUNC, 0o600), "wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if sync:
        sync_folder(path.parent)


def files_in(folder: Path) -> list[Path]:
    """Unlike a glob, this does not take a folder that it may not read for an empty one."""
    try:
        return list(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def make_folder(folder: Path, sync: bool = False) -> None:
    if not folder.is_dir():
        make_folder(folder.parent, sync)
        folder.mkdir(exist_ok=True)
        if sync:
            sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Make a file's name as safe from power loss as its content."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
