"""The words by which a message says which slot it means."""

import re

from ..form import Form, Slot
from .words import FILLER, simplify, stem, stems, words_of

ADULTS = stems("adult grownup")
CHILDREN = stems("child children kid")
PEOPLE = stems(
    "people person ppl pax guest party group attendee participant diner passenger visitor "
    "traveller traveler player seat cover headcount colleague friend"
)
_SYNONYMS = [
    ADULTS,
    CHILDREN,
    PEOPLE,
    stems("arrive checkin come"),
    stems("depart leave checkout"),
    stems("return back"),
    stems("start begin"),
    stems("end finish"),
    stems("age aged year yr"),
    stems("hour hr"),
    stems("minute min"),
    stems("email mail"),
    stems("phone telephone mobile tel"),
    stems("date day"),
]
_ENDS = stems("checkout out depart leave return end finish until to last dropoff")
_COUNTED = re.compile(r"how many (\w+)|number of (\w+)")
_NAME_PARTS = re.compile(r"_|-|(?<=[a-z])(?=[A-Z])")
_VAGUE = stems("number num count size need want like")


def label_of(name: str) -> str:
    return _NAME_PARTS.sub(" ", name).lower()


class Cues:
    def __init__(self, form: Form) -> None:
        self.slots = form.slots
        self.words = {name: _cues(name, slot) for name, slot in form.slots.items()}
        numbers = self.of_type("number")
        people = [name for name in numbers if self.words[name] & (PEOPLE | ADULTS)]
        # The slot that "for four" fills.
        self.headcount = next(iter(people), None)
        if self.headcount:
            self.words[self.headcount] |= PEOPLE | ADULTS
            if not any(self.words[name] & CHILDREN for name in numbers):
                self.words[self.headcount] |= CHILDREN
        elif len(numbers) == 1:
            # "Order a pizza" tells what a lone quantity counts.
            things = [words_of(simplify(start))[-1:] for start in form.start]
            self.words[numbers[0]] |= {stem(word) for thing in things for word in thing}
        # For the slot that ends a span, such as a check-out: the slot that begins it.
        self.beginnings: dict[str, str] = {}
        for type in ("date", "time"):
            names = self.of_type(type)
            if len(names) > 1 and _ENDS & (self.words[names[1]] | stems(label_of(names[1]))):
                self.beginnings[names[1]] = names[0]

    def of_type(self, type: str) -> list[str]:
        return [name for name, slot in self.slots.items() if slot.type == type]

    def named(self, words: list[str], among: list[str]) -> str | None:
        """The slot of the first word that names just one."""
        for word in map(stem, words):
            if len(names := [name for name in among if word in self.words[name]]) == 1:
                return names[0]
        return None


def _cues(name: str, slot: Slot) -> frozenset[str]:
    ask = simplify(slot.ask)
    words = words_of(simplify(" ".join([label_of(name), slot.label, *slot.words])))
    words += [word for counted in _COUNTED.findall(ask) for word in counted if word]
    if slot.type in ("date", "time", "email", "phone"):
        words.append(slot.type)
        words += [word for word in words_of(ask) if any(stem(word) in g for g in _SYNONYMS)]
    own = frozenset(stem(word) for word in words if word not in FILLER) - _VAGUE
    return own.union(*(group for group in _SYNONYMS if group & own))
