"""The turns whose reply differs between two versions of a bot, and why."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...interpreter.rule import Rule
from ...logs.record import shown_input
from .replay import ReplayedTurn
from .rules import RuleName, rules_of

Kind = Literal["added", "removed", "edited", "earlier", "other"]
Effect = Literal["lost", "changed", "gained"]

_CAUSES: dict[Kind, str] = {
    "added": "a new rule answers",
    "removed": "a rule is gone",
    "edited": "a rule's template was edited",
    "earlier": "an earlier turn of the conversation went differently",
    "other": "a set, map, property, setting, example or the order of rules changed",
}
_EFFECTS: tuple[Effect, ...] = ("lost", "changed", "gained")


class Cause(msgspec.Struct, frozen=True):
    kind: Kind
    rule: RuleName | None = None


class ChangedTurn(msgspec.Struct, frozen=True):
    text: str
    old: str
    new: str
    # "lost": it had an answer and now falls back. "gained": the reverse.
    effect: Effect
    count: int = 0


class ChangeGroup(msgspec.Struct):
    kind: Kind
    cause: str
    rule: RuleName | None
    count: int
    turns: list[ChangedTurn]


class Changes:
    def __init__(self) -> None:
        self.turns: Counter[tuple[Cause, ChangedTurn]] = Counter()
        self.old_fallbacks = 0

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None:
        old, new = turn.before, turn.outcome
        if old and old.reply.fallback and not turn.entry.event:
            self.old_fallbacks += len(turn.positions)
        if old_engine and reply_changed(turn):
            was, now = is_answered(old), is_answered(new)
            effect: Effect = "changed" if was == now else "gained" if now else "lost"
            changed = ChangedTurn(
                shown_input(turn.entry.text, turn.entry.event), _text(old), _text(new), effect
            )
            self.turns[_cause(turn, engine, old_engine), changed] += len(turn.positions)

    def merge(self, other: "Changes") -> None:
        self.turns.update(other.turns)
        self.old_fallbacks += other.old_fallbacks

    def groups(self) -> list[ChangeGroup]:
        """The commonest cause first; within it, the answers that were lost."""
        by_cause: defaultdict[Cause, list[ChangedTurn]] = defaultdict(list)
        for (cause, turn), count in self.turns.items():
            by_cause[cause].append(msgspec.structs.replace(turn, count=count))
        groups = [
            ChangeGroup(
                cause.kind,
                _CAUSES[cause.kind],
                cause.rule,
                sum(turn.count for turn in turns),
                sorted(turns, key=lambda t: (_EFFECTS.index(t.effect), -t.count, t.text)),
            )
            for cause, turns in by_cause.items()
        ]
        return sorted(groups, key=lambda group: (-group.count, group.turns[0].text))


def is_answered(outcome: Outcome | None) -> bool:
    return outcome is not None and not outcome.reply.fallback


def reply_changed(turn: ReplayedTurn) -> bool:
    return _visible(turn.before) != _visible(turn.outcome)


def _visible(outcome: Outcome | None) -> object:
    if outcome is None:
        return None
    return outcome.reply.text, outcome.reply.html, outcome.reply.media, outcome.reply.actions


def _text(outcome: Outcome | None) -> str:
    return outcome.reply.text if outcome else "(refused as too long)"


def _identity(rule: Rule) -> tuple[str, ...]:
    """A rule stays the same rule when it moves to another line or file."""
    return rule.language, rule.pattern, rule.that, rule.topic


@lru_cache(maxsize=4)
def _identities(engine: Engine) -> frozenset[tuple[str, ...]]:
    return frozenset(map(_identity, rules_of(engine)))


def _cause(turn: ReplayedTurn, engine: Engine, old_engine: Engine) -> Cause:
    """Follow the two chains of rules to the first difference."""
    if turn.before is None or turn.outcome is None:
        return Cause("other")
    for old, new in zip_longest(turn.before.rules, turn.outcome.rules):
        if old and new and _identity(old) == _identity(new):
            if old.id and new.id and old.body != new.body:
                return Cause("edited", RuleName.of(new))
        elif new and new.id and _identity(new) not in _identities(old_engine):
            return Cause("added", RuleName.of(new))
        elif old and old.id and _identity(old) not in _identities(engine):
            return Cause("removed", RuleName.of(old))
        else:
            break
    return Cause("earlier" if turn.diverged else "other")
