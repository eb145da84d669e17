"""A small table in memory that forked processes share."""

import mmap
import os
import struct
import tempfile
import weakref

_WAYS = 8
# A key, a rank and a value. The rank of an empty slot is 0.
_SLOT = struct.Struct("qdq")
_ROW = struct.Struct(_SLOT.format * _WAYS)


class SharedTable:
    """Maps 64-bit keys to a positive rank and a value. A key may be in it several times.

    Make it before forking, and use it inside `with`. Its size is fixed: a new entry pushes out
    the lowest-ranking one of those that share its row.
    """

    def __init__(self, slots: int) -> None:
        self._rows = max(1, slots // _WAYS)
        self._memory = mmap.mmap(-1, self._rows * _ROW.size)
        # A lock on a file, unlike a semaphore, is released when its holder is killed.
        self._lock = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._lock.close)

    def __enter__(self) -> None:
        os.lockf(self._lock.fileno(), os.F_LOCK, 0)

    def __exit__(self, *exception: object) -> None:
        os.lockf(self._lock.fileno(), os.F_ULOCK, 0)

    def find(self, key: int) -> list[tuple[float, int]]:
        start = key % self._rows * _ROW.size
        slots = _SLOT.iter_unpack(self._memory[start : start + _ROW.size])
        return [(rank, value) for found, rank, value in slots if found == key and rank]

    def pop(self, key: int) -> tuple[float, int] | None:
        start = key % self._rows * _ROW.size
        for way, (found, rank, value) in enumerate(
            _SLOT.iter_unpack(self._memory[start : start + _ROW.size])
        ):
            if found == key and rank:
                _SLOT.pack_into(self._memory, start + way * _SLOT.size, 0, 0, 0)
                return rank, value
        return None

    def add(self, key: int, rank: float, value: int = 0) -> None:
        start = key % self._rows * _ROW.size
        ranks = _ROW.unpack_from(self._memory, start)[1::3]
        way = ranks.index(min(ranks))
        _SLOT.pack_into(self._memory, start + way * _SLOT.size, key, rank, value)
