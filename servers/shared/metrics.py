"""Counters in memory that all of a server's processes share, shown in Prometheus's format.

Each process adds to a row of its own, so counting takes no lock and no system call.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, get_args

from .messages import ErrorCode

if TYPE_CHECKING:
    from prometheus_client.core import Metric

BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0)
_ROW_CELLS = 256


class _Table:
    def __init__(self) -> None:
        self.series: list[Series] = []
        self.used = 0
        self.share(1)

    def share(self, rows: int) -> None:
        """Start afresh with a row for each process. Call it before forking."""
        self._cells = memoryview(mmap.mmap(-1, rows * _ROW_CELLS * 8)).cast("d")
        self.use_row(0)

    def use_row(self, number: int) -> None:
        """A process that replaces another takes its row, so that counters never go back."""
        self.row = self._cells[number * _ROW_CELLS : (number + 1) * _ROW_CELLS]

    def reserve(self, series: "Series", cells: int) -> int:
        self.series.append(series)
        self.used += cells
        assert self.used <= _ROW_CELLS
        return self.used - cells

    def total(self, cell: int) -> float:
        return sum(self._cells[cell::_ROW_CELLS])

    def collect(self) -> Iterator["Metric"]:
        return (series.family() for series in self.series)


table = _Table()


class Series:
    def __init__(self, name: str, about: str, cells: int = 1) -> None:
        self.name = f"dinah_{name}"
        self.about = about
        self.cell = table.reserve(self, cells)

    def family(self) -> "Metric":
        raise NotImplementedError


class Counter(Series):
    def add(self, amount: float = 1) -> None:
        table.row[self.cell] += amount

    def family(self) -> "Metric":
        from prometheus_client.core import CounterMetricFamily

        return CounterMetricFamily(self.name, self.about, table.total(self.cell))


class Gauge(Series):
    def set(self, value: float) -> None:
        table.row[self.cell] = value

    def family(self) -> "Metric":
        from prometheus_client.core import GaugeMetricFamily

        return GaugeMetricFamily(self.name, self.about, table.total(self.cell))


class LabelledCounter(Series):
    """Counts by one label. A value that was not listed counts as "other"."""

    def __init__(self, name: str, about: str, label: str, values: tuple[object, ...]) -> None:
        super().__init__(name, about, len(values) + 1)
        self.label = label
        self._cells = {value: self.cell + n for n, value in enumerate(("other", *values))}

    def add(self, value: object) -> None:
        table.row[self._cells.get(value, self.cell)] += 1

    def family(self) -> "Metric":
        from prometheus_client.core import CounterMetricFamily

        family = CounterMetricFamily(self.name, self.about, labels=[self.label])
        for value, cell in self._cells.items():
            family.add_metric([str(value)], table.total(cell))
        return family


class Histogram(Series):
    def __init__(self, name: str, about: str) -> None:
        super().__init__(name, about, len(BUCKETS) + 2)

    def observe(self, seconds: float) -> None:
        row, cell = table.row, self.cell
        row[cell] += seconds
        row[cell + 1 + bisect_left(BUCKETS, seconds)] += 1

    def family(self) -> "Metric":
        from prometheus_client.core import HistogramMetricFamily

        bounds = [*map(str, BUCKETS), "+Inf"]
        counts = accumulate(table.total(self.cell + 1 + n) for n in range(len(bounds)))
        buckets = list(zip(bounds, counts, strict=True))
        return HistogramMetricFamily(self.name, self.about, buckets, table.total(self.cell))


def render() -> bytes:
    """Every metric, summed over the server's processes."""
    from prometheus_client import CollectorRegistry, generate_latest

    registry = CollectorRegistry()
    registry.register(table)
    return generate_latest(registry)


_STATUSES = (200, 204, 303, 304, 400, 401, 403, 404, 405, 408, 413, 415, 429, 500, 503)
_ROLES = ("http", "aitp", "normalize", "interpreter", "meaning")

HTTP_RESPONSES = LabelledCounter("http_responses", "HTTP responses.", "status", _STATUSES)
TURNS = Counter("turns", "Turns that were answered and stored.")
FALLBACKS = Counter("fallbacks", "Turns that no rule answered, or only a catch-all.")
TURN_SECONDS = Histogram("turn_seconds", "Time that the interpreter spent on a turn.")
ERRORS = LabelledCounter("aitp_errors", "AITP errors.", "code", get_args(ErrorCode))
OUTSIDE_CALLS = LabelledCounter("outside_calls", "Outside calls.", "result", ("ok", "failed"))
CONFLICTS = Counter("store_conflicts", "Turns run again because another node wrote first.")
DAMAGED = Counter("damaged_records", "Client records that were set aside as damaged.")
RESTARTS = LabelledCounter("restarts", "Children that died or hung.", "role", _ROLES)
RELOADS = LabelledCounter("reloads", "Reloads of the bots.", "result", ("ok", "failed"))
CONNECTIONS = Gauge("aitp_connections", "Open AITP connections.")
QUEUED = Gauge("queued_turns", "Turns that are waiting or running.")
CACHED = Gauge("cached_clients", "Client records held in memory.")
