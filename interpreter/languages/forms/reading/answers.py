"""Answers that are no value in themselves: a part of a choice, or "with" and "without"."""

import re

from rapidfuzz.distance import OSA

from .cues import Cues
from .intents import is_same
from .times import in_part_of_day
from .words import FILLER, simplify, stem, words_of

_PLACE = re.compile(r"(?:the )?(?:(\d\d?)th|(former)|(latter|last))(?: 1| ones)?(?: please)?")
_ORDINAL_ENDING = re.compile(r"(?<=\d)th\b")
_NEGATIVE = re.compile(r"\b(?:no|not|without|never)\b(?!,)|n't\b")
_WANTED = re.compile(r"\b(?:with|need|want|like|add|include|including|plus|yes|please)\b")
_CLAUSE_END = re.compile(r"[.;!?]|\b(?:and|but)\b|,")


def pick(text: str, labels: list[str]) -> int | None:
    """Which of several labels a message singles out, by its words or by its place."""
    for is_meant in (lambda label: label.casefold() == text.casefold(), lambda x: is_same(text, x)):
        if len(meant := [at for at, label in enumerate(labels) if is_meant(label)]) == 1:
            return meant[0]
    simple = simplify(text)
    if _NEGATIVE.search(simple):
        return None
    words = [_ORDINAL_ENDING.sub("", word) for word in words_of(simple)]
    own = [set(words_of(_ORDINAL_ENDING.sub("", simplify(label)))) for label in labels]
    picked = set()
    for word in set(words) - (FILLER - {"am"} if len(words) < 3 else FILLER):
        holders = [at for at, each in enumerate(own) if any(_is_like(word, w) for w in each)]
        if len(holders) == 1:
            picked.add(holders[0])
    # "5 April" is not "3 April".
    if len(picked) == 1 and own[min(picked)] >= {word for word in words if word.isdigit()}:
        return min(picked)
    if place := _PLACE.fullmatch(" ".join(words_of(simple))):
        at = int(place[1]) - 1 if place[1] else 0 if place[2] else len(labels) - 1
        return at if 0 <= at < len(labels) else None
    return None


def pick_time(text: str, times: list[str]) -> int | None:
    fitting = in_part_of_day(times, simplify(text))
    return times.index(fitting[0]) if len(fitting) == 1 else None


def wishes(text: str, cues: Cues) -> dict[str, str]:
    """The yes or no in "with a projector, but no lunch"."""
    found = {}
    if names := cues.of_type("yes_no"):
        is_wanted = False
        for clause in _CLAUSE_END.split(simplify(text)):
            is_refused = bool(_NEGATIVE.search(clause))
            is_wanted = not is_refused and (is_wanted or bool(_WANTED.search(clause)))
            for word in words_of(clause):
                if (is_wanted or is_refused) and (name := cues.named([word], names)):
                    found[name] = "yes" if is_wanted else "no"
    return found


def _is_like(typed: str, word: str) -> bool:
    return stem(typed) == stem(word) or (len(word) > 5 and OSA.distance(typed, word) == 1)
