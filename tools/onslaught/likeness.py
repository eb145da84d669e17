"""How alike sentences are: by the rare words that they share, or else by their spelling."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from ...knowledge.english import plurals, small_words

Words = Sequence[str]

# Counting finds the words that say little, in any language, but a small log has too few to count.
# Two questions may differ only in these, so here they are not small.
SMALL_WORDS = small_words.SMALL_WORDS.difference("WHAT WHEN WHERE WHICH WHO WHY HOW NO NOT".split())
_SMALL_WEIGHT = 0.3
# A sentence this short may have no word left to share after a slip of the finger.
_SHORT = 2
_SAME_BUT_FOR_TYPOS = 85


def singular(word: str) -> str:
    return plurals.singular(word) or word


def _ends(word: str) -> tuple[str, str]:
    """One end of a word outlasts a change of ending, or a typo, at the other."""
    if word in SMALL_WORDS:
        return word, f"{word}."
    stem = singular(word)
    return f"{stem[:4]}-", f"-{stem[-4:]}"


class Index:
    def __init__(self, sentences: Sequence[Words]) -> None:
        self._count = count = len(sentences)
        flat = list(chain.from_iterable(sentences))
        vocabulary = {word: number for number, word in enumerate(dict.fromkeys(flat))}
        self._terms: dict[str, int] = {}
        terms = [
            self._terms.setdefault(term, len(self._terms))
            for word in vocabulary
            for term in _ends(word)
        ]
        words = np.fromiter(map(vocabulary.__getitem__, flat), np.int64, len(flat))
        owners = np.repeat(np.arange(count), np.fromiter(map(len, sentences), np.int64, count))
        pairs = np.array(terms, np.int64).reshape(-1, 2)[words] * count + owners[:, None]
        ordered = np.sort(pairs, axis=None)
        held, self._holders = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], max(count, 1))
        sizes = np.bincount(held, minlength=len(self._terms))
        self._starts: list[int] = [0, *np.cumsum(sizes).tolist()]
        self._weights = [self._weight(*pair) for pair in zip(self._terms, sizes, strict=True)]
        self._totals = np.bincount(self._holders, np.array(self._weights)[held], count)
        self._short = [n for n, sentence in enumerate(sentences) if 0 < len(sentence) <= _SHORT]
        self._spellings = [" ".join(sentences[number]) for number in self._short]

    def _weight(self, term: str, holders: int) -> float:
        rarity = math.log(1 + (self._count + 1) / holders)
        return rarity if "-" in term else rarity * _SMALL_WEIGHT

    def likeness(self, words: Words) -> NDArray[np.float64]:
        """From 0 to 1, of each sentence to these words."""
        shared = np.zeros(self._count)
        total = self._share(shared, [word for word in words if word not in SMALL_WORDS])
        # Small words alone do not make DO YOU HAVE WIFI like DO YOU HAVE PARKING.
        factor = (shared > 0) + 1 if total else 2
        total += self._share(shared, [word for word in words if word in SMALL_WORDS])
        shared *= factor / (self._totals + (total or 1))
        if len(words) <= _SHORT:
            for _, score, index in process.extract(
                " ".join(words),
                self._spellings,
                scorer=fuzz.ratio,
                score_cutoff=_SAME_BUT_FOR_TYPOS,
            ):
                shared[self._short[index]] = max(shared[self._short[index]], score / 100)
        return shared

    def _share(self, shared: NDArray[np.float64], words: Words) -> float:
        """Add each term's weight to the sentences that hold it, and return the weight of all."""
        total = 0.0
        for term in dict.fromkeys(chain.from_iterable(map(_ends, words))):
            if (number := self._terms.get(term)) is None:
                total += self._weight(term, 1)
            else:
                total += (weight := self._weights[number])
                shared[self._holders[self._starts[number] : self._starts[number + 1]]] += weight
        return total
