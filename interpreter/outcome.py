"""All that a turn produced, for whoever keeps and logs it."""

import msgspec

from ..knowledge.clients.records import Change, LearnedRule
from ..normalize import Sentence
from .reply import Reply
from .rule import Rule


class Outcome(msgspec.Struct):
    reply: Reply
    # None if the turn passed a limit. Its reply is then the safe one.
    change: Change | None
    # The turn's number in the client's record, from 1.
    turn: int
    sentences: list[Sentence]
    # Outermost first.
    rules: list[Rule]
    notes: list[str]
    steps: int
    depth: int

    @property
    def normalized(self) -> list[str]:
        return [" ".join(sentence.words) for sentence in self.sentences]

    @property
    def lessons(self) -> list[LearnedRule]:
        """What the turn offers to every client."""
        learned = self.change.learned if self.change else []
        return [rule for rule in learned if rule.lesson] if learned else []
