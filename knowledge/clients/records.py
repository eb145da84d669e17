"""What a bot remembers of one client, and the change that one turn makes to it."""

from typing import Any

import msgspec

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


class Change(msgspec.Struct, omit_defaults=True, dict=True):
    """All that one successful turn does to a record."""

    turn: int
    # None if only predicates were set, with no turn.
    exchange: Exchange | None
    # How many exchanges the history holds afterwards.
    keep: int
    # In these two, None removes a key.
    predicates: dict[str, str | None] = {}
    state: dict[str, Any] = {}
    learned: list[LearnedRule] = []
    most_bytes = 0  # The record's, afterwards.


class ClientRecord(msgspec.Struct, omit_defaults=True, dict=True):
    turns: int = 0
    # The topic is the predicate `topic`.
    predicates: dict[str, str] = {}
    # Oldest first.
    history: list[Exchange] = []
    # Counters and queues: JSON under keys that start with the name of their language.
    state: dict[str, Any] = {}
    learned: list[LearnedRule] = []
    most_bytes = 0  # A bound on its size, or 0 if none is known. Never stored.

    def apply(self, change: Change) -> None:
        self.turns, self.most_bytes = change.turn, change.most_bytes
        history = self.history
        if change.exchange is not None:
            history.append(change.exchange)
        while len(history) > change.keep:
            del history[0]
        if change.predicates:
            _update(self.predicates, change.predicates)
        if change.state:
            _update(self.state, change.state)
        if change.learned:
            self._learn(change.learned)

    def _learn(self, rules: list[LearnedRule]) -> None:
        """A new rule is appended. A replacement makes a new list, which tells those who read it."""
        indexed, places = self.__dict__.get("_places", (None, {}))
        if indexed is not self.learned or len(places) != len(self.learned):
            self.learned = merge_learned(self.learned, [])
            places = {rule.key: place for place, rule in enumerate(self.learned)}
        for rule in rules:
            place = places.setdefault(rule.key, len(self.learned))
            if place < len(self.learned):
                self.learned = self.learned.copy()
            self.learned[place : place + 1] = [rule]
        self.__dict__["_places"] = self.learned, places


def _update(table: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value


def merge_learned(older: list[LearnedRule], newer: list[LearnedRule]) -> list[LearnedRule]:
    return list({rule.key: rule for rule in older + newer}.values())
