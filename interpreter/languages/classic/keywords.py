"""The associative memory: which texts best share a sentence's words."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ....knowledge.english.small_words import SMALL_WORDS
from ...turn import Turn

_CREATE = """
CREATE VIRTUAL TABLE classic_words
USING fts5(heading, body, content = '', tokenize = "porter unicode61 categories 'L* N* Co M*'")
"""
_ADD = "INSERT INTO classic_words (rowid, heading, body) VALUES (?, ?, ?)"
_LOOK_UP = """
SELECT rowid, bm25(classic_words, 5, 1) FROM classic_words WHERE classic_words MATCH ? LIMIT ?
"""
_KEYWORDS_USED = 32
# A word in this many texts tells them apart no better than a stop word.
_COMMON = 1000
# The part of a word's weight that goes by its prominence in the text. The rest is its rarity.
_PROMINENCE = 0.2
_NEAR = 0.9

# The place of an index among those searched, and the number of a text in it.
Hit = tuple[int, int]


def write_index(db: sqlite3.Connection, texts: Iterable[tuple[int, str, str]]) -> None:
    """Each text is a number, a heading and a body, both in normalized words."""
    db.execute(_CREATE)
    db.executemany(_ADD, texts)


def keywords(words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in SMALL_WORDS][:_KEYWORDS_USED]


def best_hits(
    turn: Turn,
    indexes: Sequence[sqlite3.Connection],
    size: int,
    words: list[str],
    excluded: Iterable[Hit],
) -> list[Hit]:
    """The best of `size` texts and its near-equals.

    FTS5's own ranking will not do: it cannot compare texts of different indexes, and in a small
    bot it gives every word the same weight.
    """
    scores: dict[Hit, float] = defaultdict(float)
    found = [_holding(turn, indexes, word) for word in words]
    for hits in [hits for hits in found if 0 < len(hits) < _COMMON] or filter(None, found):
        rarity = math.log((size + 1) / len(hits))
        for hit, prominence in hits:
            scores[hit] += rarity * (1 - _PROMINENCE + _PROMINENCE * prominence)
    for hit in excluded:
        scores.pop(hit, None)
    least = _NEAR * max(scores.values(), default=0)
    return sorted(hit for hit, score in scores.items() if score >= least)


def _holding(
    turn: Turn, indexes: Sequence[sqlite3.Connection], word: str
) -> list[tuple[Hit, float]]:
    """The texts that hold a word, each with its prominence there, from 0 to 1."""
    quoted = '"{}"'.format(word.replace('"', '""'))
    hits = []
    for place, db in enumerate(indexes):
        rows = db.execute(_LOOK_UP, (quoted, _COMMON)).fetchall()
        turn.spend(25 + 3 * len(rows) + len(word))
        best = min((rank for _, rank in rows), default=0)  # Ranks are negative.
        hits += [((place, number), rank / best) for number, rank in rows]
    return hits
