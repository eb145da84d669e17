"""Finding sentences that are alike, without comparing every pair."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from rapidfuzz import fuzz

Words = Sequence[str]

_CANDIDATES = 24
# How many index entries one search may read. Rare terms are read first.
_POSTINGS_READ = 1_500
_SAME_BUT_FOR_TYPOS = 90


@lru_cache(maxsize=100_000)
def _ends(word: str) -> tuple[str, str]:
    """One end of a word outlasts a change of ending, or a slip of the finger, at the other."""
    return f"{word[:4]}-", f"-{word[-4:]}"


def _terms(words: Words) -> set[str]:
    return set(chain.from_iterable(map(_ends, words)))


class Rarity:
    """Weighs a term by how few sentences hold it."""

    def __init__(self, sentences: Iterable[Words]) -> None:
        counts: Counter[str] = Counter()
        total = 1
        for words in sentences:
            counts.update(_terms(words))
            total += 1
        self._unseen = math.log(1 + total)
        self._weights = {term: math.log(1 + total / count) for term, count in counts.items()}

    def weigh(self, words: Words) -> dict[str, float]:
        # Sorted, so that sums, and therefore ties, come out the same in every run.
        return {term: self._weights.get(term, self._unseen) for term in sorted(_terms(words))}


class Index:
    def __init__(self, rarity: Rarity) -> None:
        self._rarity = rarity
        self._sentences: list[Words] = []
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        self._weighed: dict[int, tuple[dict[str, float], float]] = {}

    def add(self, words: Words) -> None:
        for term in _terms(words):
            self._postings[term].append(len(self._sentences))
        self._sentences.append(words)

    def nearest(self, words: Words, count: int) -> list[tuple[float, int]]:
        """Likeness, from 0 to 1, and order of adding, of the sentences most like these words."""
        weights = self._rarity.weigh(words)
        shared: defaultdict[int, float] = defaultdict(float)
        allowance = _POSTINGS_READ
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            posting = self._postings.get(term, ())
            if len(posting) > allowance and shared:
                break
            for number in posting[:allowance]:
                shared[number] += weights[term]
            allowance -= len(posting)
        candidates = heapq.nlargest(
            _CANDIDATES, shared, key=lambda n: shared[n] / (2 + len(self._sentences[n])) ** 0.5
        )
        text, total = " ".join(words), sum(weights.values())
        scored = [(self._likeness(text, weights, total, number), number) for number in candidates]
        return sorted(scored, key=lambda pair: (-pair[0], pair[1]))[:count]

    def _likeness(self, text: str, weights: dict[str, float], total: float, number: int) -> float:
        words = self._sentences[number]
        if number not in self._weighed:
            other = self._rarity.weigh(words)
            self._weighed[number] = other, sum(other.values())
        other, other_total = self._weighed[number]
        overlap = sum([weight for term, weight in weights.items() if term in other])
        spelling = fuzz.ratio(text, " ".join(words), score_cutoff=_SAME_BUT_FOR_TYPOS) / 100
        return max(2 * overlap / (total + other_total), spelling)
