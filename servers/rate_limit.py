"""A rate limit per address that forked processes share."""

import fcntl
import mmap
import struct
import tempfile
import time
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address

_WAYS = 4
# A hash of the address, and the time at which its allowance will be whole again.
_SLOT = struct.Struct("qd")
_ROW = struct.Struct(_SLOT.format * _WAYS)


class RateLimiter:
    """Allows each address `burst` requests at once and `rate` a second in the long run.

    Make it before forking. Its table has a fixed size: when that is full, the address that has
    used least of its allowance is forgotten, so a flood of new addresses frees no heavy user.
    """

    def __init__(
        self,
        rate: float,
        burst: int | None = None,
        *,
        limit_loopback: bool = False,
        rows: int = 16384,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._interval = 1 / rate
        self._tolerance = self._interval * ((burst or max(1, round(rate * 3))) - 1)
        self._limit_loopback = limit_loopback
        self._rows = rows
        self._clock = clock
        # A lock on a file, unlike a semaphore, is released when its holder is killed.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._file.write(bytes(rows * _ROW.size))
        self._file.flush()
        self._table = mmap.mmap(self._file.fileno(), 0)

    def delay(self, ip: str, loopback: bool = False) -> float:
        """Count a request. Gives 0 if it may go ahead, or else the seconds until one may."""
        if loopback and not self._limit_loopback:
            return 0.0
        key = _subscriber(ip)
        start = key % self._rows * _ROW.size
        fcntl.lockf(self._file, fcntl.LOCK_EX)
        try:
            now = self._clock()
            row = _ROW.unpack_from(self._table, start)
            keys, times = row[::2], row[1::2]
            if key in keys:
                way = keys.index(key)
                whole_at: float = max(times[way], now)
            else:
                way = times.index(min(times))
                whole_at = now
            wait = whole_at - self._tolerance - now
            if wait > 1e-6:
                return wait
            _SLOT.pack_into(self._table, start + way * _SLOT.size, key, whole_at + self._interval)
            return 0.0
        finally:
            fcntl.lockf(self._file, fcntl.LOCK_UN)


@lru_cache(maxsize=4096)
def _subscriber(ip: str) -> int:
    """Python's string hash is keyed at start-up, so children agree on it and peers cannot aim."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        # One subscriber is given a whole /64.
        return hash(str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)))
    return hash(ip)
