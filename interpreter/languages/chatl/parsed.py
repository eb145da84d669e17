"""All that patterns can ask about a sentence.

A set of places is an int: bit i stands for word i, or for the boundary just before it.
"""

from collections.abc import Iterator
from functools import cached_property

from ....knowledge.english.numerals import is_numeral, read_number
from ....normalize import Sentence
from ....normalize.spelling import word_spans
from ...turn import Turn
from .grammar import Grammar
from .nodes import HAS_NUMBER
from .topics import Library, Member, Word

# For each length in words, the places where a phrase of that length starts.
Phrases = dict[int, int]

_STEPS_PER_WORD = 12
# After these, "one" is a pronoun and not a number.
_BEFORE_PRONOUN_ONE = frozenset("NO ANY SOME EVERY EACH WHICH THIS THAT THE ANOTHER OTHER".split())


class ParsedSentence:
    def __init__(self, sentence: Sentence, library: Library, turn: Turn) -> None:
        self.sentence = sentence
        self.words = words = sentence.words
        self.turn = turn
        self.spend = turn.spend
        self.spend(10 + _STEPS_PER_WORD * len(words))
        self.is_last = turn.position == len(turn.sentences) - 1
        self.everywhere = (2 << len(words)) - 1
        known = [library.word(word) for word in words]
        self._entries = [word.entry for word in known]
        self.grammar = Grammar(words, self._entries, sentence.mark)
        self.places: dict[str, int] = {}
        for place, word in enumerate(known):
            for key in word.keys:
                self.places[key] = self.places.get(key, 0) | 1 << place
        self.sets: dict[str, Phrases] = {}
        keywords: dict[tuple[int, str], set[str]] = {}
        for start, length, member in self._members(known, library):
            self.spend(1 + len(member.sets) + len(member.topics))
            for name in member.sets:
                phrases = self.sets.setdefault(name, {})
                phrases[length] = phrases.get(length, 0) | 1 << start
            for topic in member.topics:
                # Two forms of one word are one keyword.
                keyword = member.keys if length > 1 else known[start].entry.bases[-1]
                keywords.setdefault(topic, set()).add(keyword)
        ranked = sorted(keywords, key=lambda topic: (-len(keywords[topic]), topic))
        # The topics that have a keyword here, most keywords first.
        self.named_topics = [name for _, name in ranked]
        self.keys = [*self.places, *self.sets]
        if any(word.is_numeral for word in known):
            self.keys.append(HAS_NUMBER)
        self._parts: dict[str, int] = {}
        self._symbols: dict[str, int] = {}

    def _members(self, known: list[Word], library: Library) -> Iterator[tuple[int, int, Member]]:
        """The start, length and member for each word or phrase that a set or topic lists."""
        for start, word in enumerate(known):
            members, length = word.members, 1
            while members:
                longer = []
                for member in members:
                    yield start, length, member
                    if member.starts_phrase and start + length < len(known):
                        self.spend(_STEPS_PER_WORD)
                        keys = known[start + length].keys
                        longer += [library.member(f"{member.keys} {key}") for key in keys]
                members, length = list(filter(None, longer)), length + 1

    def part(self, name: str) -> int:
        """Where a word can be this part of speech."""
        if name not in self._parts:
            self.spend(len(self.words))
            self._parts[name] = sum(
                1 << place
                for place, entry in enumerate(self._entries)
                if name in entry.parts or (name == "noun" and self._is_name(place))
            )
        return self._parts[name]

    def _is_name(self, place: int) -> bool:
        if place == 0 or self._entries[place].is_known:
            return False
        return self.sentence.text[self._spans[2 * place]].isupper()

    def symbol(self, symbol: str) -> int:
        """The boundaries at which this stands between the words."""
        if symbol not in self._symbols:
            self.spend(len(self.words))
            gaps = enumerate(self._gaps)
            self._symbols[symbol] = sum(1 << place for place, gap in gaps if symbol in gap)
        return self._symbols[symbol]

    @cached_property
    def _spans(self) -> list[int]:
        return word_spans(self.sentence)

    @cached_property
    def _gaps(self) -> list[str]:
        """The text before each word and after the last, with signs such as the + of C++."""
        text, spans = self.sentence.text, self._spans
        gaps, end = [], 0
        for start, stop in zip(spans[::2], spans[1::2], strict=True):
            gaps.append(text[end : start + (not text[start].isalnum())])
            end = start + len(text[start:stop].rstrip("+#%"))
        return [*gaps, text[end:] + self.sentence.mark]

    @cached_property
    def numbers(self) -> dict[tuple[int, int], str]:
        """The digits of each number, by its first word and its length."""
        self.spend(2 * len(self.words))
        numbers = {}
        place, last_end = 0, -1
        while place < len(self.words):
            before = self.words[place - 1] if place else ""
            digits, end = read_number(self.words, place) or ("", place + 1)
            is_pronoun = digits == "1" and self.words[place] == "ONE"
            if digits and not (is_pronoun and before in _BEFORE_PRONOUN_ONE):
                self.spend(20 * (end - place))
                # A minus that follows a number subtracts, and does not make the next one negative.
                if before in ("MINUS", "NEGATIVE") and last_end != place - 1:
                    numbers[place - 1, end - place + 1] = f"-{digits}"
                elif self._has_minus_sign(place, is_after_number=last_end == place):
                    digits = f"-{digits}"
                numbers[place, end - place] = digits
                last_end = end
            place = end
        return numbers

    def _has_minus_sign(self, place: int, is_after_number: bool) -> bool:
        if not is_numeral(self.words[place]) or {"-", "−"}.isdisjoint(self.sentence.text):
            return False
        gap = self._gaps[place].replace("−", "-")
        if is_after_number:
            return gap.endswith("-") and len(gap.strip()) > 1
        return gap.endswith("-") and (len(gap) > 1 or place == 0)

    @cached_property
    def number_phrases(self) -> Phrases:
        phrases: Phrases = {}
        for place, length in self.numbers:
            phrases[length] = phrases.get(length, 0) | 1 << place
        return phrases

    @cached_property
    def subject_phrases(self) -> Phrases:
        """The subject's noun, with or without the words that lead up to it."""
        start, end, _ = self.grammar.clause
        return {end - place: 1 << place for place in range(start, end)}
