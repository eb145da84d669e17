"""Choosing an entry for a text, and saying how sure the choice is.

The examples nearest to the text vote, by kernel ridge regression among just those. That is as
good as one regression over all the examples, and there is nothing to train again after an edit.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ...knowledge.sources.problems import Problem
from ...normalize.words import UNSPACED
from .encoder import Encoder, Vectors
from .examples import ASIDE, OPENER, Example
from .spelling import Spelling, TypoMender
from .verdicts import Candidate, Verdict

# docs/meaning.md says how these were chosen.
_MODEL_SHARE = 0.8
_NEIGHBOURS = 64
_RIDGE = 0.5
# The bar is a score that this share of the bot's questions stay under with their entry left out.
_QUANTILE = 0.6
# Confidence is one half at each of these: a lead of this much of the bar, over this share of the
# runner-up's score; a runner-up this close; and the nearest example this alike.
_LEAD, _RUNNER_UP_SHARE = 0.8, 0.4
_CLOSE_RUNNER_UP = 0.95
_LEAST_LIKENESS = 0.3
# An entry is still offered at this much of the bar, this alike, and this share of the best score.
_OFFERED_SCORE, _OFFERED_LIKENESS, _OFFERED_SHARE = 0.65, 0.25, 0.3
_MOST_OFFERED = 3
# An aside less alike than this hides no offer, as "goodbye" would for "can I leave my car".
_ASIDE_LIKENESS = 0.45
_CALIBRATION_EXAMPLES = 400
# Few entries say little about their own scores, so a usual score counts as this many more.
_PRIOR_ENTRIES = 5
_TOO_ALIKE = 0.9
_SPACE_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
# The matrices are small, so more threads would only spin, and triple the CPU time of a turn.
_one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


class Ranked(NamedTuple):
    score: float
    # The entry's example that is nearest, of those that can be fired if there is one.
    example: Example
    likeness: float


def embed(encoder: Encoder, text: str) -> Vectors:
    """The normalizer puts spaces between Chinese characters, and the model expects none."""
    return encoder.encode(_SPACE_IN_UNSPACED.sub("", text))


class Matcher:
    def __init__(
        self,
        examples: list[Example],
        spelling: Spelling,
        vectors: Vectors,
        encoder: Encoder | None,
        bar: float | None = None,
    ) -> None:
        self.examples = examples
        self.spelling = spelling
        self.vectors = vectors
        # None to match by spelling alone.
        self.encoder = encoder
        self._entries = np.array([example.entry for example in examples])
        self._firsts = {each.entry: each for each in reversed(examples) if each.typed}
        with _one_thread():
            self.bar = self._calibrate() if bar is None else bar

    def judge(self, text: str) -> Verdict:
        """`text` is in the form that `matchable` gives."""
        text = self._typos.mend(text)
        vector = embed(self.encoder, text) if self.encoder else None
        with _one_thread():
            ranked = self._rank(self._likeness(text, vector))
        serious = (r for r in ranked if r.example.entry != ASIDE or r.likeness >= _ASIDE_LIKENESS)
        best = next(serious, ranked[0])
        if best.example.entry <= ASIDE:
            return Verdict([], best.example.entry == ASIDE and best.likeness >= 2 * _LEAST_LIKENESS)
        if best.score < _OFFERED_SCORE * self.bar or best.likeness < _OFFERED_LIKENESS:
            return Verdict()
        candidates = [
            self._candidate(each, max([0.0, *(r.score for r in ranked[:2] if r is not each)]))
            for each in ranked
            if each.example.entry > ASIDE and each.score >= _OFFERED_SHARE * best.score
        ]
        return Verdict(candidates[:_MOST_OFFERED])

    def likeness(self, text: str) -> Vectors:
        """Of each example to a text in the form that `matchable` gives."""
        text = self._typos.mend(text)
        with _one_thread():
            return self._likeness(text, embed(self.encoder, text) if self.encoder else None)

    def lint(self) -> Iterator[Problem]:
        """Entries that are too alike to tell apart."""
        reported = set()
        for at, example in enumerate(self.examples):
            if example.typed:
                likeness = self._likeness_of(at) * (self._entries < example.entry)
                other = self.examples[int(likeness.argmax())]
                pair = example.entry, other.entry
                if likeness.max() >= _TOO_ALIKE and other.typed and pair not in reported:
                    reported.add(pair)
                    message = (
                        f"{example.typed!r:.80} is too like {other.typed!r:.80} ({other.file}:"
                        f"{other.line}), which has another answer: reword one, or merge them"
                    )
                    yield Problem(example.file, example.line, "warning", message, "too alike")

    @cached_property
    def _typos(self) -> TypoMender:
        texts = (example.text for example in self.examples)
        return TypoMender(texts, self.encoder.knows if self.encoder else None)

    def _candidate(self, ranked: Ranked, rival_score: float) -> Candidate:
        """The weakest of three kinds of evidence decides."""
        margin = min(
            (ranked.score - _RUNNER_UP_SHARE * rival_score) / (_LEAD * self.bar),
            _CLOSE_RUNNER_UP * ranked.score / max(rival_score, 1e-6),
            ranked.likeness / _LEAST_LIKENESS,
        )
        odds = max(margin, 0) ** 3
        example = ranked.example if ranked.example.typed else self._firsts[ranked.example.entry]
        return Candidate(example.entry, example.typed, example.wording, round(odds / (1 + odds), 3))

    def _likeness(self, text: str, vector: Vectors | None) -> Vectors:
        by_spelling = self.spelling.likeness(text)
        return by_spelling if vector is None else _blend(self.vectors @ vector, by_spelling)

    def _likeness_of(self, at: int) -> Vectors:
        return self._likeness(self.examples[at].text, self.vectors[at] if self.encoder else None)

    def _rank(self, likeness: Vectors) -> list[Ranked]:
        count = min(_NEIGHBOURS, int((likeness > -1).sum()))
        near = np.argpartition(-likeness, count - 1)[:count]
        near = near[np.argsort(-likeness[near], kind="stable")]
        among = self.spelling.among(near)
        if self.encoder:
            among = _blend(self.vectors[near] @ self.vectors[near].T, among)
        votes = np.linalg.solve(_kernel(among) + _RIDGE * np.eye(count), _kernel(likeness[near]))
        ranked: dict[int, Ranked] = {}
        for at, vote, alike in zip(
            near.tolist(), votes.tolist(), likeness[near].tolist(), strict=True
        ):
            example = self.examples[at]
            if example.entry == OPENER:
                continue
            # Asides have nothing in common, so their votes do not add up.
            key = -1 - at if example.entry == ASIDE else example.entry
            score, nearest, alike = ranked.get(key, (0.0, example, alike))
            ranked[key] = Ranked(score + vote, nearest if nearest.typed else example, alike)
        return sorted(ranked.values(), key=lambda each: -each.score)

    def _calibrate(self) -> float:
        """Scores grow with the number of wordings, so the bar must come from the bot itself.

        With its own entry left out, each example is a question that the bot cannot answer.
        """
        places = [at for at, example in enumerate(self.examples) if example.typed]
        entries = len(self._firsts)
        usual = 0.14 + 0.08 * math.log10(max(len(places), 1) / max(entries, 1))
        scores = [0.0]
        for at in places[:: len(places) // _CALIBRATION_EXAMPLES + 1]:
            likeness = np.where(self._entries == self._entries[at], -1, self._likeness_of(at))
            answers = (each for each in self._rank(likeness) if each.example.entry > ASIDE)
            scores.append(next((each.score for each in answers), 0))
        weight = max(entries - 1, 0)
        measured = float(np.quantile(scores, _QUANTILE))
        return (weight * measured + _PRIOR_ENTRIES * usual) / (weight + _PRIOR_ENTRIES)


def _blend(by_model: Vectors, by_spelling: Vectors) -> Vectors:
    return np.asarray(_MODEL_SHARE * by_model + (1 - _MODEL_SHARE) * by_spelling, np.float32)


def _kernel(likeness: Vectors) -> Vectors:
    """The square lets a close example count for more than several loose ones."""
    return np.asarray((likeness + likeness * likeness) / 2, np.float32)
