"""Choosing the few words, in order, that point to one answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from .guesses import stems
from .probes import Words

GAP = "^"

_LEAST_SUPPORT = 3
# Imagined sentences that a candidate starts with. They count for it only as far as its words
# belong to its answer, so that three lucky sightings of IS ^ FOR do not make a rule.
_DOUBT = 2.0
_CREDIT = 0.8
# What a rule must add to those before it, in sentences answered rightly.
_WORTH = 1.9
_WORDS_READ = 30
_SPAN_OF_THREE = 9
_LAST = 1_000

# Where a candidate matches a sentence, such that the least is the one that AIML finds first.
Order = tuple[int, ...]


@dataclass
class Example:
    words: Words
    # Negative if none is near.
    answer: int
    sureness: float
    unanswered: bool

    @property
    def weight(self) -> float:
        """An unsure guess still counts against a rule: it may belong to no answer at all."""
        return (1 + self.sureness) / 2


@dataclass
class Keywords:
    # Words, with GAP where others may come between them.
    tokens: Words
    answer: int
    confidence: float
    matches: list[tuple[int, Order]]


def choose_keywords(examples: Sequence[Example], precision: float) -> list[Keywords]:
    """The surest candidates first, each kept only if it improves on those kept so far.

    The matches of each are the examples for which it comes first.
    """
    candidates = sorted(
        _Evidence(examples).candidates(precision),
        key=lambda found: (-found.confidence, len(found.tokens), found.tokens),
    )
    chosen: dict[Words, Keywords] = {}
    held: dict[int, tuple[Order, float, Words]] = {}
    for candidate in candidates:
        won = {
            number: (order, _value(examples[number], candidate.answer), candidate.tokens)
            for number, order in candidate.matches
            if number not in held or order < held[number][0]
        }
        gain = sum(new[1] - (held[n][1] if n in held else 0) for n, new in won.items())
        if gain > _WORTH and candidate.tokens not in chosen:
            chosen[candidate.tokens] = candidate
            held |= won
    for rule in chosen.values():
        rule.matches = [match for match in rule.matches if held[match[0]][2] == rule.tokens]
    return list(chosen.values())


def _value(example: Example, answer: int) -> float:
    return example.sureness if example.answer == answer else -example.weight


class _Evidence:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._holders: defaultdict[str, set[int]] = defaultdict(set)
        self._by_answer: defaultdict[int, list[Example]] = defaultdict(list)
        for number, example in enumerate(examples):
            self._by_answer[example.answer].append(example)
            for word in example.words:
                self._holders[word].add(number)

    def candidates(self, precision: float) -> Iterator[Keywords]:
        for answer, members in self._by_answer.items():
            if (
                answer < 0
                or len(members) < _LEAST_SUPPORT
                or not any(item.unanswered for item in members)
            ):
                continue
            uses = Counter(word for item in members for word in set(item.words))
            support: Counter[Words] = Counter()
            wanted: set[Words] = set()
            for item in members:
                shapes = set(_shapes(item.words, uses))
                support.update(shapes)
                if item.unanswered:
                    wanted |= shapes
            for tokens in wanted:
                if support[tokens] >= _LEAST_SUPPORT and stems(tokens) - {GAP}:
                    found = self._weigh(tokens, answer, support[tokens], uses)
                    if found and found.confidence >= precision:
                        yield found

    def _weigh(
        self, tokens: Words, answer: int, support: int, uses: Counter[str]
    ) -> Keywords | None:
        words = [token for token in tokens if token != GAP]
        holders = set.intersection(*sorted((self._holders[word] for word in words), key=len))
        if len(holders) > 4 * support:
            return None
        matches = [
            (number, order)
            for number in sorted(holders)
            if (order := find_order(tokens, self._examples[number].words))
        ]
        matched = [self._examples[number] for number, _ in matches]
        foreign = 1.0
        for word in words:
            foreign *= 1 - uses[word] / (len(self._holders[word]) + 1)
        right = sum(item.sureness for item in matched if item.answer == answer)
        right += _DOUBT * _CREDIT * (1 - foreign)
        confidence = right / (sum(item.weight for item in matched) + _DOUBT)
        return Keywords(tokens, answer, confidence, matches)


def _shapes(words: Words, uses: Counter[str]) -> Iterator[Words]:
    """One word, two side by side, and two or three with gaps."""
    words = words[:_WORDS_READ]
    placed = [(place, word) for place, word in enumerate(words) if uses[word] >= _LEAST_SUPPORT]
    yield from ((word,) for _, word in placed)
    yield from pairwise(words)
    for (_, first), (_, second) in combinations(placed, 2):
        yield first, GAP, second
    for (start, first), (_, second), (end, third) in combinations(placed, 3):
        if end - start < _SPAN_OF_THREE:
            yield first, GAP, second, GAP, third


def find_order(tokens: Words, words: Words) -> Order | None:
    """AIML takes the earliest first word, then a word before a wildcard, then the shortest gap."""
    if len(tokens) == 2:
        return next(((i, 0) for i, pair in enumerate(pairwise(words)) if pair == tokens), None)
    order, place = [], -1
    try:
        for word in tokens[::2]:
            found = words.index(word, place + 1)
            order.append(found - place if place >= 0 else found)
            place = found
    except ValueError:
        return None
    return (*order, _LAST)
