"""What a bot remembers of one client, and the change that one turn makes to it."""

from typing import Any, ClassVar

import msgspec

from .merging import apply_change

# What the client typed, and what the bot replied.
Exchange = tuple[str, str]


class LearnedRule(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something a client taught. What the client typed is held as text, never as source."""

    language: str
    # Learning the same language, pattern, that and topic again replaces the rule.
    pattern: str
    # JSON whose shape the language defines.
    template: Any
    # The template as a person would read it, for `dinah learned`.
    shown: str
    that: str = ""
    topic: str = ""
    # Set on a rule that is offered to every client, and names it there.
    lesson: str = ""

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.language, self.pattern, self.that, self.topic


class Change(msgspec.Struct, omit_defaults=True):
    """All that one successful turn does to a record."""

    turn: int
    exchange: Exchange
    # How many exchanges the history holds afterwards.
    keep: int
    predicates: dict[str, str] = {}
    # None removes a key.
    state: dict[str, Any] = {}
    learned: list[LearnedRule] = []


class ClientRecord(msgspec.Struct, omit_defaults=True, dict=True):
    # Not stored: a turn's number, and the bytes that are sure to be free after that turn.
    room: ClassVar[tuple[int, int]] = (-1, 0)

    turns: int = 0
    # The topic is the predicate `topic`.
    predicates: dict[str, str] = {}
    # Oldest first.
    history: list[Exchange] = []
    # Counters and queues: JSON under keys that start with the name of their language.
    state: dict[str, Any] = {}
    learned: list[LearnedRule] = []

    def apply(self, change: Change) -> None:
        apply_change(self, change)
