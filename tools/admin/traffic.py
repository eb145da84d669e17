"""The last minute of the dialog log, in figures."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...logs.record import DialogRecord

WINDOW_SECONDS = 60
RATE_SECONDS = 5
_LATEST_KEPT = 200


@dataclass
class _Second:
    fallbacks: int = 0
    # Rounded, so that a busy server costs no more memory than a quiet one.
    durations: Counter[float] = field(default_factory=Counter)


class Traffic:
    def __init__(self) -> None:
        self.latest: deque[DialogRecord] = deque(maxlen=_LATEST_KEPT)
        self._seconds: defaultdict[int, _Second] = defaultdict(_Second)
        self._now = 0

    def add(self, turns: Iterable[DialogRecord], now: float) -> None:
        self._now = int(now)
        oldest = self._now - WINDOW_SECONDS
        for turn in turns:
            self.latest.append(turn)
            if turn.time >= oldest:
                # Another node's clock may be ahead.
                second = self._seconds[int(min(turn.time, now))]
                second.fallbacks += turn.fallback
                second.durations[float(f"{turn.duration_ms:.2g}")] += 1
        for past in [each for each in self._seconds if each < oldest]:
            del self._seconds[past]

    def counts(self) -> list[int]:
        """The turns in each second that is over, oldest first."""
        seconds = map(self._seconds.get, range(self._now - WINDOW_SECONDS, self._now))
        return [second.durations.total() if second else 0 for second in seconds]

    def rate(self) -> float:
        return sum(self.counts()[-RATE_SECONDS:]) / RATE_SECONDS

    def turns(self) -> int:
        return sum(second.durations.total() for second in self._seconds.values())

    def fallbacks(self) -> int:
        return sum(second.fallbacks for second in self._seconds.values())

    def percentiles(self, *shares: float) -> list[float]:
        """In milliseconds, by nearest rank. Empty if there were no turns."""
        durations: Counter[float] = Counter()
        for second in self._seconds.values():
            durations.update(second.durations)
        ranks = [math.ceil(share * durations.total()) for share in sorted(shares)]
        found: list[float] = []
        passed = 0
        for duration, count in sorted(durations.items()):
            passed += count
            found += [duration] * (sum(rank <= passed for rank in ranks) - len(found))
        return found
