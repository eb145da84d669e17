"""What the notations share: compiling a script, running it, and a client's state."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec

from ....knowledge.sources.problems import did_you_mean
from ....normalize import Sentence
from ...brain.builder import BrainBuilder
from ...rule import Rule
from ...turn import Turn

Option = TypeVar("Option")

# A queue that grew for ever would fill the client's record. Past this, the oldest are forgotten.
_QUEUE_CHARACTERS = 10_000
_HINTS = 100


class ScriptWriter:
    """Adds one script's rules, greeting and problems to the brain."""

    def __init__(self, file: str, builder: BrainBuilder) -> None:
        self.file = file
        self._builder = builder

    def error(self, line: int, message: str) -> None:
        self._builder.report(self.file, line, "error", message, "script")

    def warn(self, line: int, message: str, kind: str = "script") -> None:
        self._builder.report(self.file, line, "warning", message, kind)

    def hint(self, word: str, known: Iterable[str]) -> str:
        """A suggestion. Each one compares every known word, so only the first faults get one."""
        return did_you_mean(word, list(known)) if len(self._builder.problems) < _HINTS else ""

    def add_rule(self, line: int, pattern: str, *, catch_all: bool = False) -> int:
        return self._builder.add_rule("eliza", self.file, line, pattern, None, catch_all=catch_all)

    def greet(self, greeting: str) -> None:
        """A greeting in the settings wins, and otherwise the first script's."""
        if not self._builder.settings.greeting:
            self._builder.settings = msgspec.structs.replace(
                self._builder.settings, greeting=greeting
            )


class ElizaScript(ABC):
    def __init__(self, file: str, stock_replies: str) -> None:
        self.file = file
        # The alphabet of its replies for when nothing matches. Empty if there are none.
        self.alphabet = alphabet_of(stock_replies)
        self._queue_key = f"eliza {file} memories"

    @abstractmethod
    def answer(self, turn: Turn, sentence: Sentence, text: str, specific: bool) -> str | None:
        """The reply to `text`, which is the sentence as typed.

        With `specific`, None in place of a stock reply, and the turn is left unchanged.
        """

    @abstractmethod
    def explain(self, turn: Turn, rule: Rule, text: str) -> str | None: ...

    def lint(self) -> Iterable[tuple[int, str]]:
        """The ids of rules with faults that are too slow to look for at every compile."""
        return ()

    def rotate(self, turn: Turn, counter: str, options: Sequence[Option]) -> Option:
        """The next option in rotation. Counters are named by pattern, to survive script edits."""
        if len(options) == 1:
            return options[0]
        key = f"eliza {self.file} {counter}"
        place: int = turn.get_state(key, 0) % len(options)
        turn.set_state(key, (place + 1) % len(options))
        return options[place]

    def remember(self, turn: Turn, memory: str) -> None:
        queue = [*turn.get_state(self._queue_key, ()), memory]
        turn.spend(len(queue) >> 3)
        excess = sum(map(len, queue)) + len(queue) - _QUEUE_CHARACTERS
        while excess > 0:
            excess -= len(queue.pop(0)) + 1
        turn.set_state(self._queue_key, queue)

    def recall(self, turn: Turn) -> str | None:
        queue: list[str] = turn.get_state(self._queue_key, [])
        if not queue:
            return None
        turn.set_state(self._queue_key, queue[1:] or None)
        return queue[0]


def alphabet_of(text: str) -> str:
    """The writing system of most of a text's first letters, such as LATIN."""
    if text.isascii():
        return "LATIN" if text else ""
    names = (unicodedata.name(letter, "") for letter in text[:200] if letter.isalpha())
    counts = Counter(name.partition(" ")[0] for name in names)
    return max(counts, key=counts.__getitem__, default="OTHER")


def show_swaps(swaps: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{word} → {other}" for word, other in dict.fromkeys(swaps))
