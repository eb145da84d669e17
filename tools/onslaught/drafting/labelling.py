"""Guessing which of the bot's answers each unanswered sentence was after.

Sentences are vectors of words, word pairs and letter 4-grams. Each answer starts with the centre
of the sentences known to reach it. The surest guesses then join their answer's centre, round by
round, which is how the log teaches words that the bot never used.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..likeness import SMALL_WORDS, singular
from .grounding import Grounding

Words = tuple[str, ...]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_GRAM_WEIGHT = 1.2
_PAIR_WEIGHT = 0.6
# Small words start at this weight, and have lost half of their handicap by this many sentences.
_SMALL_WEIGHT = 0.4
_SENTENCES_TO_COUNT = 1_000
# A known sentence counts as this many guessed ones.
_KNOWN_WEIGHT = 6.0
# Flattens a centre, so that its rare words count nearly as much as its common ones.
_DAMPING = 0.35
# By how much the best answer must lead the next for a guess to join it, in each round.
_LEADS = (0.4, 0.32, 0.24, 0.16, 0.08, 0.08)
# The say that the bot's own sentences keep in the end, against drift to a subject it lacks.
_ANCHOR = 0.7
_CLEAR_LEAD = 0.3
_CALIBRATION_SENTENCES = 2_000
# A feature that this many answers share tells them apart no longer, and is slow to add up.
_COMMON_FEATURE = 2_000
# Scores are cut into bands. One with this share of the usual number of paraphrases is in scope.
_BANDS = 9
_ENOUGH = 0.8
_CELLS_AT_ONCE = 500_000


@dataclass
class Guesses:
    answers: list[int]
    # From 0 to 1.
    sureness: list[float]


@lru_cache(maxsize=100_000)
def _word_features(word: str) -> dict[str, float]:
    if word in SMALL_WORDS:
        return {word: math.hypot(1, _GRAM_WEIGHT)}
    marked = f"<{word}>"
    grams = [f"~{marked[start : start + 4]}" for start in range(len(marked) - 3)]
    return {singular(word): 1.0} | {gram: _GRAM_WEIGHT / len(grams) ** 0.5 for gram in grams}


class _Vectors:
    """Unit TF-IDF vectors, as the rows, features and values of a sparse matrix."""

    def __init__(self, sentences: Sequence[Words]) -> None:
        numbers: dict[str, int] = {}
        sizes, features = [], []
        weights: list[float] = []
        for words in sentences:
            found = dict.fromkeys(map(" ".join, pairwise(("<", *words, ">"))), _PAIR_WEIGHT)
            for word in words:
                found |= _word_features(word)
            sizes.append(len(found))
            features += [numbers.setdefault(name, len(numbers)) for name in found]
            weights += found.values()
        self.count, self.width = len(sentences), len(numbers)
        self.starts: Ints = np.concatenate([[0], np.cumsum(sizes)])
        self.rows: Ints = np.repeat(np.arange(self.count), sizes)
        self.features: Ints = np.array(features)
        rarity = np.log((self.count + 1) / np.bincount(self.features))
        handicap = (1 - _SMALL_WEIGHT) / (1 + self.count / _SENTENCES_TO_COUNT)
        small = SMALL_WORDS | {"<", ">"}
        rarity[[small.issuperset(name.split()) for name in numbers]] *= 1 - handicap
        values = np.array(weights) * rarity[self.features]
        self.values: Floats = values / np.sqrt(np.bincount(self.rows, values**2))[self.rows]


class _Centres:
    """One unit vector an answer, from the sentences that carry its label (-1 for none)."""

    def __init__(self, vectors: _Vectors, labels: Ints, weights: Floats, answers: int) -> None:
        self.vectors, self.labels, self.answers = vectors, labels.copy(), answers
        used = labels[vectors.rows] >= 0
        rows, values = vectors.rows[used], vectors.values[used]
        cells, cell_of = np.unique(
            vectors.features[used] * answers + labels[rows], return_inverse=True
        )
        given = values * weights[rows]
        sums = np.bincount(cell_of, given)
        features, self._owners = np.divmod(cells, answers)
        lengths = np.sqrt(np.bincount(self._owners, sums ** (2 * _DAMPING)))[self._owners]
        self._values = sums**_DAMPING / lengths
        sizes = np.bincount(features, minlength=vectors.width)
        self._starts = np.cumsum(sizes) - sizes
        self._sizes = np.where(sizes > _COMMON_FEATURE, 0, sizes)
        # What each sentence adds to its own score, so that it cannot vouch for itself.
        without = np.maximum(sums[cell_of] - given - 1e-9, 0) ** _DAMPING / lengths[cell_of]
        counted = self._sizes[vectors.features[used]] > 0
        own = (self._values[cell_of] - without) * values * counted
        self._own = np.bincount(rows, own, vectors.count)

    def scores(self, rows: Ints) -> Floats:
        """A row for each of these sentences, and a column for each answer."""
        vectors = self.vectors
        widths = vectors.starts[rows + 1] - vectors.starts[rows]
        entries = _ranges(vectors.starts[rows], widths)
        features = vectors.features[entries]
        sizes = self._sizes[features]
        cells = _ranges(self._starts[features], sizes)
        offsets = np.repeat(np.arange(len(rows)) * self.answers, widths)
        table = np.bincount(
            np.repeat(offsets, sizes) + self._owners[cells],
            np.repeat(vectors.values[entries], sizes) * self._values[cells],
            len(rows) * self.answers,
        )
        scores: Floats = table.astype(float, copy=False).reshape(len(rows), self.answers)
        labelled = np.flatnonzero(self.labels[rows] >= 0)
        scores[labelled, self.labels[rows[labelled]]] -= self._own[rows[labelled]]
        return scores


def _ranges(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each pair, end to end."""
    shifts: Ints = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return shifts + np.arange(len(shifts))


def _batches(rows: Ints, answers: int) -> Iterator[Ints]:
    size = min(256, max(1, _CELLS_AT_ONCE // answers))
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _judge(
    centres: _Centres, anchor: _Centres, share: float, rows: Ints
) -> tuple[Ints, Floats, Floats]:
    """The best answer, its lead over the next, and its score by the bot's own sentences alone."""
    parts = []
    for batch in _batches(rows, centres.answers):
        known = anchor.scores(batch)
        scores = known.copy() if centres is anchor else centres.scores(batch) + share * known
        best = np.arange(len(batch)), scores.argmax(axis=1)
        top = scores[best]
        scores[best] = 0
        lead = np.where(top > 1e-6, 1 - scores.max(axis=1) / np.maximum(top, 1e-6), 0)
        parts.append((best[1], lead, known[best]))
    answers, leads, backing = map(np.concatenate, zip(*parts, strict=True))
    return answers, leads, backing


class _Bar:
    """How high a score must be to mean something. The bot's own sentences set it."""

    def __init__(self, anchor: _Centres, known: int, missed_scores: Floats) -> None:
        sizes = np.bincount(anchor.labels[:known])
        rows = np.arange(0, known, max(1, known // _CALIBRATION_SENTENCES))
        best, wrong = [], []
        for batch in _batches(rows, anchor.answers):
            scores = anchor.scores(batch)
            best.append(scores.max(axis=1))
            scores[np.arange(len(batch)), anchor.labels[batch]] = 0
            wrong.append(scores.max(axis=1))

        # The share of sentences that have an answer to themselves is the chance that a new one
        # needs a new answer (Good and Turing). The higher that is, the further a guess must
        # outscore the look-alikes that the bot itself answers differently.
        novelty = np.count_nonzero(sizes == 1) / known
        shares = [low + (0.98 - low) * novelty**0.5 for low in (0.1, 0.5)]
        self.plausible, self._convincing = np.quantile(np.concatenate(wrong), shares) + 1e-6

        # Scores that are common in the log, and rare among the bot's own paraphrases, come
        # from subjects that the bot does not cover.
        paraphrases = np.concatenate(best)[sizes[anchor.labels[rows]] > 2]
        self._levels, self._in_scope = np.zeros(1), np.ones(1)
        if min(len(paraphrases), len(missed_scores)) >= _BANDS * _BANDS:
            marks = np.quantile(missed_scores, np.linspace(0, 1, 2 * _BANDS + 1))
            counts = np.bincount(np.searchsorted(marks[2:-1:2], paraphrases), minlength=_BANDS) + 1
            usual = counts[-_BANDS // 3 :].mean()
            self._levels = marks[1::2]
            self._in_scope = np.minimum(1, np.maximum.accumulate(counts) / usual / _ENOUGH)

    def in_scope(self, scores: Floats) -> Floats:
        return np.interp(scores, self._levels, self._in_scope)

    def belief(self, scores: Floats) -> Floats:
        belief: Floats = np.clip(scores / self._convincing, 0, self.in_scope(scores))
        return belief


def guess_answers(
    known: Sequence[Words], answers: list[int], missed: Sequence[Words], grounding: Grounding
) -> Guesses:
    """`answers` numbers, from 0, the answer that each known sentence reaches."""

    def grounded(guesses: Ints) -> Floats:
        """The more of the log is off the bot's subject, the less one shared word proves."""
        shares = np.fromiter(map(grounding.share, missed, guesses.tolist()), float)
        on_subject = np.count_nonzero(shares) / len(shares)
        return np.where(shares, np.minimum(1, on_subject + shares), on_subject / 2)

    vectors = _Vectors([*known, *missed])
    rows = np.arange(len(known), vectors.count)
    labels = np.array(answers + [-1] * len(missed))
    weights = np.where(labels >= 0, _KNOWN_WEIGHT, 1.0)
    anchor = _Centres(vectors, labels, weights, max(answers) + 1)
    best, leads, backing = _judge(anchor, anchor, 0, rows)
    bar = _Bar(anchor, len(known), backing)
    for number, lead in enumerate(_LEADS, 1):
        trusted = (leads > lead) & (backing > bar.plausible) & (bar.in_scope(backing) > 0.5)
        trusted &= grounded(best) > 0.5
        labels[rows] = np.where(trusted, best, -1)
        centres = _Centres(vectors, labels, weights, anchor.answers)
        best, leads, backing = _judge(centres, anchor, _ANCHOR * (number == len(_LEADS)), rows)
    sureness = np.clip(leads / _CLEAR_LEAD, 0, 1) * bar.belief(backing)
    return Guesses(best.tolist(), (sureness * grounded(best)).tolist())
