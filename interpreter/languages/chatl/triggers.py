"""The words without which a pattern cannot match, so that a turn skips most rules unread."""

from ....knowledge.english.small_words import SMALL_WORDS
from .nodes import ALL, ANY, HAS_NUMBER, NUMBER, ROW, SET, WORD, Node


def triggers(node: Node) -> frozenset[str] | None:
    """Keys of which every matching sentence has one, or None if there are no such keys."""
    kind = node[0]
    if kind in (WORD, SET):
        return frozenset(node[1:])
    if kind == NUMBER:
        return frozenset([HAS_NUMBER])
    if kind not in (ANY, ALL, ROW):
        return None
    known = [keys for keys in map(triggers, node[1:]) if keys is not None]
    if kind == ANY:
        return frozenset().union(*known) if len(known) == len(node) - 1 else None
    return min(known, key=_frequency, default=None)


def _frequency(keys: frozenset[str]) -> int:
    return sum(100 if key.lstrip("'") in SMALL_WORDS else 5 if key[0] == "~" else 1 for key in keys)
