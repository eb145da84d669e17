"""Taking lines out of a file, even on a full disk."""

import os
from collections.abc import Callable
from pathlib import Path

from .disk import replacing

# By the offset of a line: its length, and what takes its place.
Edits = dict[int, tuple[int, bytes]]


def find_edits(path: Path, edit: Callable[[bytes], bytes]) -> Edits:
    edits, offset = {}, 0
    with path.open("rb") as file:
        for line in file:
            if (edited := edit(line)) != line:
                edits[offset] = len(line), edited
            offset += len(line)
    return edits


def edit_lines(path: Path, edit: Callable[[bytes], bytes]) -> None:
    """Nobody may be appending to the file."""
    if not (edits := find_edits(path, edit)):
        return
    try:
        with path.open("rb") as old, replacing(path, sync=True) as new:
            offset = 0
            for line in old:
                new.write(edits[offset][1] if offset in edits else line)
                offset += len(line)
    except OSError:
        if any(len(edited) > length for length, edited in edits.values()):
            raise
        overwrite(path, edits)


def overwrite(path: Path, edits: Edits) -> None:
    """In place, which needs no room. Spaces fill the gaps, as JSON allows before a line."""
    with path.open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        for offset, (length, edited) in reversed(edits.items()):
            if not edited and offset + length == end:
                end = offset
            else:
                file.seek(offset)
                file.write(edited.rjust(length))
        if end < size:
            file.truncate(end)
        file.flush()
        os.fsync(file.fileno())
