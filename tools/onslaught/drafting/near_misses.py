"""Sentences that differ from one the bot knows only by a slip or by words that change nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .labelling import Words
from .probes import Known

# By the length of the word: in a short one, a letter more or less is often another word.
_TYPO_CONFIDENCE = {4: 0.7, 5: 0.8}
_LONG_TYPO_CONFIDENCE = 0.9
_LONGEST_SENTENCE = 20
_LEAST_SIGHTINGS = 3
_LEAST_WORDS_LEFT = 3

# A word alone, or beside one of its neighbours.
Place = tuple[str, ...]


class NearMisses:
    def __init__(self, known: Iterable[Known], precision: float) -> None:
        self._known = {item.words: item for item in known}
        self._precision = precision
        self._vocabulary = Counter(word for words in self._known for word in words)
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        for word in self._vocabulary:
            if word.isalpha():
                self._by_initial[word[0]].append(word)

        # The bot shows which words are idle: those whose loss leaves its answer the same.
        same: Counter[Place] = Counter()
        seen: Counter[Place] = Counter()
        for words, item in self._known.items():
            for places, rest in _without_one(words):
                if rest in self._known:
                    seen.update(places)
                    same.update(places if self._known[rest].answer == item.answer else ())
        self._idleness = {
            place: same[place] / (count + 1)
            for place, count in seen.items()
            if count >= _LEAST_SIGHTINGS
        }
        # Known sentences under each of their forms with an idle word left out.
        self._shortened: dict[Words, tuple[float, Known]] = {}
        for words, item in self._known.items():
            for idleness, rest in self._shorter(words):
                self._shortened.setdefault(rest, (idleness, item))

    def find(self, words: Words) -> tuple[Known, float] | None:
        """The known sentence and a confidence, unless two answers are equally plausible."""
        mended = [self._mend(word) for word in words]
        spelling = math.prod(confidence for _, confidence in mended)
        words = tuple(word for word, _ in mended)
        found = []
        for idleness, reading in [(1.0, words), *self._shorter(words)]:
            if reading in self._known:
                found.append((self._known[reading], spelling * idleness))
            elif reading in self._shortened:
                other_idleness, item = self._shortened[reading]
                found.append((item, spelling * idleness * other_idleness))
        found = [pair for pair in found if pair[1] >= self._precision and pair[0].is_target]
        if len({item.answer for item, _ in found}) != 1:
            return None
        return max(found, key=lambda pair: pair[1])

    def _shorter(self, words: Words) -> Iterator[tuple[float, Words]]:
        for places, rest in _without_one(words):
            idleness = max(self._idleness.get(place, 0) for place in places)
            if idleness >= self._precision and len(rest) >= _LEAST_WORDS_LEFT:
                yield idleness, rest

    def _mend(self, word: str) -> tuple[str, float]:
        if word in self._vocabulary or len(word) < min(_TYPO_CONFIDENCE) or not word.isalpha():
            return word, 1
        near = process.extract(word, self._by_initial[word[0]], scorer=OSA.distance, score_cutoff=1)
        best = max((found[0] for found in near), key=self._vocabulary.__getitem__, default=word)
        return best, _TYPO_CONFIDENCE.get(len(word), _LONG_TYPO_CONFIDENCE)


def _without_one(words: Words) -> Iterator[tuple[list[Place], Words]]:
    if len(words) <= _LONGEST_SENTENCE:
        padded = "<", *words, ">"
        for index, word in enumerate(words):
            places = [(word,), (padded[index], word, ""), ("", word, padded[index + 2])]
            yield places, words[:index] + words[index + 1 :]
