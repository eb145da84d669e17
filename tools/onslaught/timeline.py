"""Cutting a log into periods: of time where it has times, else of lines."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from .replay import ReplayedTurn
from .spool import Spool

_MOST_PERIODS = 60
_DAY = 86_400
_SECONDS = (1, 10, 60, 300, 900, 3600, 4 * 3600, _DAY, 7 * _DAY, 30 * _DAY, 365 * _DAY)
_LINES = tuple(step * 10**power for power in range(1, 12) for step in (1, 2, 5))


@dataclass(frozen=True)
class Timeline:
    timed: bool
    width: int

    @classmethod
    def of(cls, spool: Spool) -> "Timeline":
        timed = spool.timed * 2 > spool.count
        span = spool.latest - spool.earliest if timed else spool.count
        least = span / min(_MOST_PERIODS, max(1, spool.count / 10))
        widths = _SECONDS if timed else _LINES
        return cls(timed, next((width for width in widths if width >= least), widths[-1]))

    def periods(self, turn: ReplayedTurn) -> list[int]:
        if not self.timed:
            return [position // self.width for position in turn.positions]
        return [] if turn.entry.time is None else [math.floor(turn.entry.time / self.width)]

    def start(self, period: int) -> int:
        """Seconds since the epoch, or the number of the period's first input."""
        return period * self.width + (0 if self.timed else 1)

    def label(self, period: int) -> str:
        if not self.timed:
            return f"input {self.start(period):,}"
        clock = "" if self.width >= _DAY else " %H:%M" if self.width >= 60 else " %H:%M:%S"
        return datetime.fromtimestamp(self.start(period), UTC).strftime(f"%Y-%m-%d{clock}")
