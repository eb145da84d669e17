"""Swapping first and second person in English."""

from functools import cache

from .english import PERSON
from .substitutions import Substitutions, swapper


def swap_person(text: str) -> str:
    swapped = _table().apply(text)
    # A table cannot tell subject from object, but a "you" that opens a clause is its subject.
    return "I" + swapped[2:] if swapped.startswith("me ") else swapped


@cache
def _table() -> Substitutions:
    return swapper(PERSON)
