"""Swapping first and second person in English."""

from .english import PERSON
from .substitutions import swapper

_TABLE = swapper(PERSON)


def swap_person(text: str) -> str:
    swapped = _TABLE.apply(text)
    # A table cannot tell subject from object, but a "you" that opens a clause is its subject.
    return "I" + swapped[2:] if swapped.startswith("me ") else swapped
