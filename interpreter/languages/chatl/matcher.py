"""Matching a pattern against a sentence, without backtracking.

`starts` works from the end of a pattern to its start, on all places at once, so its time does not
grow with the number of ways to match. Captures are then read off in one pass forwards.
"""

from collections.abc import Iterator

from ....normalize.spelling import spelled
from . import conditions, nodes
from .nodes import ALL, ANY, GAP, NOT, NUMBER, REST, ROW, SET, STAR, TEST, WORD, Node
from .parsed import ParsedSentence, Phrases


class Matcher:
    def __init__(self, parsed: ParsedSentence, is_current: bool) -> None:
        self._parsed = parsed
        self._is_current = is_current
        self._spend = parsed.spend

    def holds(self, node: Node) -> bool:
        """Whether the pattern matches anywhere."""
        kind = node[0]
        self._spend(1)
        if kind == WORD:
            return node[1] in self._parsed.places
        if kind == SET:
            return node[1] in self._parsed.sets
        if kind == ANY:
            return any(map(self.holds, node[1:]))
        if kind == ALL:
            return all(map(self.holds, node[1:]))
        if kind == NOT:
            return not self.holds(node[1])
        if kind == TEST and node[1] == nodes.PREDICATE:
            return conditions.holds(self._parsed.turn, *node[2])
        if kind == TEST:
            return self._passes(node[1], node[2])
        return self.starts(node, self._parsed.everywhere) != 0

    def captures(self, node: Node) -> list[str]:
        """The captures of a pattern that matches: the first alternative wins, and the leftmost."""
        kind = node[0]
        if kind == ANY:
            return self.captures(next(filter(self.holds, node[1:])))
        if kind == ALL:
            return [text for child in node[1:] for text in self.captures(child)]
        found: list[str] = []
        ends = self._parsed.everywhere
        self._take(node, _lowest(self.starts(node, ends)), ends, found)
        return found

    def starts(self, node: Node, ends: int) -> int:
        """The places from which the pattern can match up to one of `ends`."""
        kind, parsed = node[0], self._parsed
        self._spend(1)
        if kind == WORD:
            return ends >> 1 & parsed.places.get(node[1], 0)
        if kind == ROW:
            for child in node[:0:-1]:
                if not (ends := self.starts(child, ends)):
                    break
            return ends
        if kind in (GAP, STAR):
            return _up_to_highest(ends)
        if kind == REST:
            return parsed.everywhere if ends >> len(parsed.words) else 0
        if kind in (NOT, TEST):
            return ends if self.holds(node) else 0
        found = 0
        if kind == ANY:
            for child in node[1:]:
                found |= self.starts(child, ends)
        elif kind == ALL:
            for end in _each(ends):
                found |= self._starts_of_all(node, end)
        else:
            for length, places in self._phrases(node).items():
                found |= ends >> length & places
        return found

    def _passes(self, test: str, value: str) -> bool:
        if test == "current":
            return self._is_current
        if test == "last":
            return self._parsed.is_last
        grammar = self._parsed.grammar
        if test == "tense":
            return grammar.tense == value
        if value in ("question", "statement"):
            return grammar.is_question == (value == "question")
        return grammar.question_type == value

    def _phrases(self, node: Node) -> Phrases:
        kind, parsed = node[0], self._parsed
        if kind == SET:
            return parsed.sets.get(node[1], {})
        if kind == NUMBER:
            return parsed.number_phrases
        if kind == nodes.SUBJECT:
            return parsed.subject_phrases
        if kind == nodes.PART:
            return {1: parsed.part(node[1])}
        if kind == nodes.SYMBOL:
            return {0: parsed.symbol(node[1])}
        return {0: 1 if kind == nodes.START else 1 << len(parsed.words)}

    def _starts_of_all(self, node: Node, end: int) -> int:
        """Inside a sequence, AND stretches from the first of its parts to the last."""
        self._spend(5 * len(node))
        parts = [child for child in node[1:] if nodes.takes_words(child)]
        if not all(self.holds(child) for child in node[1:] if not nodes.takes_words(child)):
            return 0
        earlier = [self.starts(part, (2 << end) - 1) for part in parts]
        found = 0 if parts else 1 << end
        for last, part in enumerate(parts):
            self._spend(len(parts))
            choices = [*earlier[:last], self.starts(part, 1 << end), *earlier[last + 1 :]]
            latest_start = min(map(_up_to_highest, choices))
            for places in choices:
                found |= places & latest_start
        return found

    def _take(self, node: Node, start: int, ends: int, found: list[str]) -> int:
        """Follow a pattern that can get from `start` to one of `ends`. Return where it ends."""
        kind, parsed = node[0], self._parsed
        if kind == ROW:
            goals = [ends]
            for child in node[:1:-1]:
                goals.append(self.starts(child, goals[-1]))
            for child in node[1:]:
                start = self._take(child, start, goals.pop(), found)
            return start
        if kind == ANY:
            chosen = next(child for child in node[1:] if self.starts(child, ends) >> start & 1)
            return self._take(chosen, start, ends, found)
        if kind == ALL:
            end = next(end for end in _each(ends) if self._starts_of_all(node, end) >> start & 1)
            within = (2 << end) - 1
            for part in filter(nodes.takes_words, node[1:]):
                first = _lowest(self.starts(part, within) >> start << start)
                self._take(part, first, within, found)
            return end
        if kind in (GAP, STAR, REST):
            end = len(parsed.words) if kind == REST else _lowest(ends >> start << start)
            if kind != GAP:
                self._spend(len(parsed.words) >> 4)
                found.append(spelled(parsed.sentence, start, end))
            return end
        if kind in (WORD, NOT, TEST):
            return start + 1 if kind == WORD else start
        phrases = self._phrases(node).items()
        length = max(n for n, places in phrases if (ends >> n & places) >> start & 1)
        if kind == NUMBER:
            found.append(parsed.numbers[start, length])
        return start + length


def _lowest(places: int) -> int:
    return (places & -places).bit_length() - 1


def _up_to_highest(places: int) -> int:
    return (1 << places.bit_length()) - 1


def _each(places: int) -> Iterator[int]:
    while places:
        yield _lowest(places)
        places &= places - 1
