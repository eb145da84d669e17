"""A check on guesses: a sentence must share a telling word with the answer that it is given.

Without it, a bot that knows only HOW ARE YOU would be sent every question that starts with HOW.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ..likeness import SMALL_WORDS, Words, singular

_UNTELLING = SMALL_WORDS | frozenset(
    "WHAT WHO HOW WHEN WHERE WHY WHICH NOT OR SO IF WITH ABOUT FROM BY AS SHOULD "
    "HE SHE THEY HIS HER THEM".split()
)
# A word that only wildcards took tells of an answer if this many of its sentences hold it.
_LEAST_SIGHTINGS = 3
_LEAST_SHARE = 0.25


def _stems(words: Words) -> set[str]:
    return {singular(word)[:5] for word in words if word not in _UNTELLING}


class Grounding:
    def __init__(self, examples: Iterable[tuple[int, Words, Words]]) -> None:
        """Each is an answer, a sentence that gets it, and the words of it that rules spell out."""
        self._stems: defaultdict[int, set[str]] = defaultdict(set)
        # Answers to sentences, such as WHO ARE YOU, that have no telling word.
        self._plain: set[int] = set()
        sizes: Counter[int] = Counter()
        sightings: Counter[tuple[int, str]] = Counter()
        for answer, words, spelled in examples:
            stems, own = _stems(words), _stems(spelled)
            self._stems[answer] |= own
            sizes[answer] += 1
            sightings.update((answer, stem) for stem in stems - own)
            if not stems:
                self._plain.add(answer)
        for (answer, stem), count in sightings.items():
            if count >= max(_LEAST_SIGHTINGS, sizes[answer] * _LEAST_SHARE):
                self._stems[answer].add(stem)

    def share(self, words: Words, answer: int) -> float:
        """How much of what the sentence tells is in the answer's own sentences."""
        stems = _stems(words)
        return len(stems & self._stems[answer]) / len(stems) if stems else answer in self._plain
