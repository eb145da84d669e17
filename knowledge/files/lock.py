"""The lock that keeps two writers out of one data folder."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from ..errors import DinahError


class FolderLocked(DinahError):
    """Another process is writing to the data folder."""


def try_lock(descriptor: int) -> bool:
    """The lock is shared with forked children, and ends when the last of them closes the file."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def make_data_folder(data_dir: Path) -> None:
    """It holds what people said, so a new one is private."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)


class FolderLock:
    def __init__(self, data_dir: Path, patience: float = 0, name: str = "lock") -> None:
        make_data_folder(data_dir)
        path = data_dir / name
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + patience
        while not try_lock(self._descriptor):
            if time.monotonic() >= deadline:
                self.close()
                holder = ""
                with suppress(OSError, ValueError):
                    holder = f" (process {int(path.read_bytes())})"
                raise FolderLocked(
                    f"the data folder {data_dir} is locked: it is in use by another Dinah{holder}."
                    " Stop that one, or give a different --data"
                )
            time.sleep(0.02)
        # The number only helps the message above, so a full disk need not stop us.
        with suppress(OSError):
            os.write(self._descriptor, b"%-10d\n" % os.getpid())

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
