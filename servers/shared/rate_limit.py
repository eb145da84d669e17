"""A rate limit per address that forked processes share."""

import time
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address

from .table import SharedTable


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
        addresses: int = 65536,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._interval = 1 / rate
        self._tolerance = self._interval * ((burst or max(1, round(rate * 3))) - 1)
        self._limit_loopback = limit_loopback
        self._clock = clock
        # An address ranks by the time at which its allowance will be whole again.
        self._table = SharedTable(addresses)

    def delay(self, ip: str, loopback: bool = False) -> float:
        """Count a request. Gives 0 if it may go ahead, or else the seconds until one may."""
        if loopback and not self._limit_loopback:
            return 0.0
        key = _subscriber(ip)
        with self._table:
            now = self._clock()
            entry = self._table.pop(key)
            whole_at = max(entry[0], now) if entry else now
            wait = whole_at - self._tolerance - now
            allowed = wait < 1e-6
            self._table.add(key, whole_at + self._interval if allowed else whole_at)
        return 0.0 if allowed else wait


@lru_cache(maxsize=4096)
def _subscriber(ip: str) -> int:
    """`hash` is seeded before the fork: children agree, and peers cannot force collisions."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        # One subscriber is given a whole /64.
        return hash(str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)))
    return hash(ip)
