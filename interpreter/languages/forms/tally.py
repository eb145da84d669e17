"""How many forms a replay starts and finishes, and where people leave them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from ....logs.record import FormEvent

# By form, and by a step or a kind of event. Counts from parts of a log can be added together.
FormCounts = defaultdict[tuple[str, str], int]


class FormTally(msgspec.Struct):
    form: str
    started: int
    finished: int
    # How many went no further than each slot, "(confirm)" or "(change)". The most come first.
    left_at: dict[str, int]

    @property
    def leavers(self) -> str:
        return ", ".join(f"{step}: {count:,}" for step, count in self.left_at.items())


def count_events(counts: FormCounts, events: Iterable[FormEvent], times: int = 1) -> None:
    for event in events:
        if event.kind in ("started", "asked", "finished"):
            counts[event.form, event.asked or f"({event.kind})"] += times
            if event.after:
                counts[event.form, event.after] -= times


def tally_forms(counts: Mapping[tuple[str, str], int]) -> list[FormTally]:
    """A replay calls no service, so a form that got as far as its service counts as finished."""
    tallies = []
    for form in sorted({form for form, _ in counts}):
        steps = {step: count for (each, step), count in counts.items() if each == form and count}
        started = steps.pop("(started)", 0)
        finished = steps.pop("(finished)", 0) + steps.pop("(service)", 0)
        left_at = dict(sorted(steps.items(), key=lambda item: (-item[1], item[0])))
        tallies.append(FormTally(form, started, finished, left_at))
    return tallies
