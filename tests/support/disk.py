"""A real disk that is small enough to fill."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

import pytest

from support.programs import require_program


@contextlib.contextmanager
def small_disk(folder, size="4m"):
    """Gives its path and a `preexec_fn`. It is mounted in a namespace of its own.

    The path leads there through /proc, which will do for all but SQLite: a server must enter.
    """
    folder.mkdir()
    script = 'mount -t tmpfs -o size="$1" none "$2" && echo mounted && cat'
    command = [require_program("unshare"), "-rm", "sh", "-c", script, "sh", size, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a disk")
        setns = ctypes.CDLL(None).setns

        def enter():
            for kind in ("user", "mnt"):
                assert setns(os.open(f"/proc/{holder.pid}/ns/{kind}", os.O_RDONLY), 0) == 0

        yield Path(f"/proc/{holder.pid}/root{folder}"), enter


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def bytes_under(folder):
    """Of every file but a running server's own."""
    paths = (path for path in folder.rglob("*") if "run" not in path.relative_to(folder).parts)
    return b"".join(path.read_bytes() for path in paths if path.is_file())
