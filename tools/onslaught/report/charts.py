"""The geometry of the report's charts, which the template draws as SVG."""

import math
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ..findings import Findings


class PlotArea(NamedTuple):
    width: int = 540
    height: int = 250
    left: int = 52
    right: int = 520
    top: int = 12
    bottom: int = 222


FRAME = PlotArea()
_FILES_DRAWN = 10
_FILE_NAMES_END = 150
_CURVE_POINTS = 150


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    kind: str
    tip: str


@dataclass
class Chart:
    title: str
    caption: str
    grid: list[float] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    line: list[tuple[float, float]] = field(default_factory=list)

    def scale(self, top: float, form: str) -> None:
        for share in (0, 0.25, 0.5, 0.75, 1):
            self.grid.append(_y(share))
            self.labels.append(
                Label(FRAME.left - 8, _y(share) + 4, form.format(top * share), "end")
            )

    def mark(self, share: float, text: str, anchor: str = "middle") -> None:
        self.labels.append(Label(_x(share), FRAME.bottom + 18, text, anchor))

    def column(self, slot: float, slots: float, share: float, kind: str, tip: str) -> None:
        width = (FRAME.right - FRAME.left) / slots
        x = _x(slot / slots) + width * 0.1
        self.bars.append(Bar(x, _y(share), width * 0.8, FRAME.bottom - _y(share), kind, tip))


def _x(share: float) -> float:
    return round(FRAME.left + share * (FRAME.right - FRAME.left), 1)


def _y(share: float) -> float:
    return round(FRAME.bottom - share * (FRAME.bottom - FRAME.top), 1)


def _ceiling(share: float) -> float:
    """The lowest axis maximum that fits the share and has whole percents at its quarters."""
    return next(top for top in (0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1) if share <= top)


def all_charts(found: Findings) -> list[Chart]:
    if not found.inputs:
        return []
    return [_activation(found), _fallbacks(found), _coverage(found), _matching(found)]


def _activation(found: Findings) -> Chart:
    running = list(accumulate(rule.count for rule in found.rules)) or [1]
    half = next(rank for rank, total in enumerate(running, 1) if total * 2 >= running[-1])
    chart = Chart(
        "Activation curve",
        f"Share of all firings, by number of rules, busiest first. The first {half:,} of "
        f"{len(found.rules):,} did half of the work.",
    )
    chart.scale(1, "{:.0%}")
    span = math.log(max(2, len(running)))
    ranks = {round(len(running) ** (step / _CURVE_POINTS)) for step in range(_CURVE_POINTS + 1)}
    chart.line = [
        (_x(math.log(rank) / span), _y(running[rank - 1] / running[-1])) for rank in sorted(ranks)
    ]
    steps = (1,) if len(running) > 1000 else (1, 2, 5)
    for rank in (step * 10**power for power in range(7) for step in steps):
        if rank <= len(running):
            chart.mark(math.log(rank) / span, f"{rank:,}")
    return chart


def _fallbacks(found: Findings) -> Chart:
    periods = found.timeline
    order = "Times are UTC." if found.timed else "The log has no times, so this goes by its order."
    chart = Chart("Fallbacks over time", f"Share of inputs that had no answer. {order}")
    top = _ceiling(max((period.fallbacks / period.inputs for period in periods), default=0))
    chart.scale(top, "{:.0%}")
    for period in periods:
        slots = (periods[-1].start - periods[0].start) / found.period + 1
        tip = f"From {period.label}: {period.fallbacks:,} of {period.inputs:,}"
        slot = (period.start - periods[0].start) / found.period
        chart.column(slot, slots, period.fallbacks / period.inputs / top, "warm", tip)
    if periods:
        chart.mark(0, periods[0].label, "start")
    if len(periods) > 1:
        chart.mark(1, periods[-1].label, "end")
    return chart


def _coverage(found: Findings) -> Chart:
    files = sorted(found.files, key=lambda file: -file.rules)[:_FILES_DRAWN]
    which = "each file" if len(files) == len(found.files) else f"the {len(files)} largest files"
    chart = Chart("Coverage by file", f"Rules that fired, out of all in {which}.")
    pitch = (FRAME.height - FRAME.top) / max(len(files), 6)
    for row, file in enumerate(files):
        y, room = FRAME.top + row * pitch, FRAME.right - _FILE_NAMES_END - 100
        name = file.file if len(file.file) <= 22 else f"…{file.file[-21:]}"
        tip = f"{file.file}: {file.fired:,} of {file.rules:,}"
        for kind, count in (("rest", file.rules), ("main", file.fired)):
            width = room * count / files[0].rules
            chart.bars.append(Bar(_FILE_NAMES_END, y, width, pitch * 0.68, kind, tip))
        middle, end = y + pitch * 0.34 + 4, _FILE_NAMES_END + room * file.rules / files[0].rules
        chart.labels.append(Label(_FILE_NAMES_END - 8, middle, name, "end"))
        chart.labels.append(Label(end + 8, middle, f"{file.fired:,} of {file.rules:,}", "start"))
    return chart


def _matching(found: Findings) -> Chart:
    shares = found.matching.shares
    chart = Chart(
        "Words or wildcards",
        "Inputs, by how much of each was matched by words. Wildcards took the rest.",
    )
    top = _ceiling(max(shares) / found.inputs)
    chart.scale(top, "{:.0%}")
    for band, count in enumerate(shares):
        name = "all" if band == len(shares) - 1 else f"{band * 10}%"
        chart.column(band, len(shares), count / found.inputs / top, "main", f"{name}: {count:,}")
        chart.mark((band + 0.5) / len(shares), name)
    return chart
