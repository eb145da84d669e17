"""Likeness by spelling: the cosine of TF-IDF over runs of characters, in any script."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...normalize.words import is_unspaced
from .encoder import Vectors

Numbers = NDArray[np.int32]

# From here up, scripts put a syllable or more into each character.
_FIRST_SYLLABIC = "\u0900"
_MOST_WORDS = 64
_LONGEST_WORD = 40
# In a shorter word one slip makes another word. From the second length, two slips are allowed.
_ONE_SLIP, _TWO_SLIPS = 4, 8


@lru_cache(maxsize=20_000)
def _word_grams(word: str) -> tuple[int, ...]:
    padded, sizes = f" {word} ", (3, 4, 5) if word < _FIRST_SYLLABIC else (2, 3, 4)
    grams = (padded[at : at + size] for size in sizes for at in range(len(padded) - size + 1))
    return tuple(crc32(gram.encode()) >> 1 for gram in grams)


def _grams(text: str) -> set[int]:
    words = [word[:_LONGEST_WORD] for word in text.split()[:_MOST_WORDS]]
    # Where each character counts as a word, real words are mostly pairs of them.
    words += [a + b for a, b in pairwise(words) if is_unspaced(a) and is_unspaced(b)]
    return set(chain.from_iterable(map(_word_grams, words)))


class Spelling(NamedTuple):
    """A sparse matrix of texts by grams, kept both by row and by column."""

    # Sorted hashes, and the weight of each.
    grams: Numbers
    rarity: Vectors
    lengths: Vectors
    row_starts: Numbers
    row_grams: Numbers
    column_starts: Numbers
    column_texts: Numbers

    @classmethod
    def of(cls, texts: list[str]) -> "Spelling":
        rows = [np.fromiter(_grams(text), np.int32) for text in texts]
        sizes = [len(row) for row in rows]
        grams, columns, counts = np.unique(np.concatenate(rows), False, True, True)
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
        rarity = (1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32)
        squares = np.bincount(owners, rarity[columns] ** 2, len(texts))
        return cls(
            grams,
            rarity,
            np.sqrt(np.maximum(squares, 1)).astype(np.float32),
            np.cumsum([0, *sizes], dtype=np.int32),
            columns.astype(np.int32),
            np.cumsum([0, *counts], dtype=np.int32),
            owners[np.argsort(columns, kind="stable")],
        )

    def likeness(self, text: str) -> Vectors:
        """Of each text to this one."""
        wanted = np.fromiter(_grams(text), np.int32)
        places = np.minimum(np.searchsorted(self.grams, wanted), len(self.grams) - 1)
        columns = places[self.grams[places] == wanted]
        squares = self.rarity[columns] ** 2
        # Grams that no example has count against a match, as the rarest of all.
        unknown = (len(wanted) - len(columns)) * (1 + np.log(1 + len(self.lengths))) ** 2
        holders, sizes = _slices(self.column_texts, self.column_starts, columns)
        shared = np.bincount(holders, np.repeat(squares, sizes), len(self.lengths))
        length = np.sqrt(squares.sum() + unknown) or 1
        return np.asarray(shared / (self.lengths * length), np.float32)

    def among(self, texts: NDArray[np.intp]) -> Vectors:
        """The likeness of each of these texts to each other."""
        grams, sizes = _slices(self.row_grams, self.row_starts, texts)
        rows = np.repeat(np.arange(len(texts)), sizes)
        # Most grams are in only one of the texts, and add nothing but to its likeness to itself.
        is_shared = np.bincount(grams)[grams] > 1
        grams, rows = grams[is_shared], rows[is_shared]
        distinct, columns = np.unique(grams, return_inverse=True)
        matrix = np.zeros((len(texts), len(distinct)), np.float32)
        matrix[rows, columns] = self.rarity[grams] / self.lengths[texts][rows]
        likeness = matrix @ matrix.T
        np.fill_diagonal(likeness, 1)
        return likeness


def _slices(values: Numbers, starts: Numbers, chosen: NDArray[np.intp]) -> tuple[Numbers, Numbers]:
    """The chosen rows or columns end to end, and the size of each."""
    begins, ends = starts[chosen], starts[chosen + 1]
    pieces = [values[a:b] for a, b in zip(begins.tolist(), ends.tolist(), strict=True)]
    return np.concatenate(pieces or [values[:0]]), ends - begins


class TypoMender:
    """Swapped letters leave a short word no run of characters in common with the right one."""

    def __init__(self, texts: Iterable[str], is_word: Callable[[str], bool] | None) -> None:
        self._is_word = is_word
        self._counts = Counter(word for text in texts for word in text.split())
        # The commonest first, to win ties. People seldom get the first letter wrong.
        self._by_initial: dict[str, list[str]] = {}
        for word, _ in self._counts.most_common():
            self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, text: str) -> str:
        return " ".join(map(self._mend_word, text.split()[:_MOST_WORDS]))

    def _mend_word(self, word: str) -> str:
        if len(word) < _ONE_SLIP or word in self._counts or not word.isalpha():
            return word
        if self._is_word and self._is_word(word[:_LONGEST_WORD]):
            return word
        # With no dictionary, two slips would turn "passport" into "password".
        slips = 2 if self._is_word and len(word) >= _TWO_SLIPS else 1
        known = self._by_initial.get(word[0], [])
        found = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=slips)
        return found[0] if found else word
