"""What clients taught: `learn_column` rules ("columns"), and gossip that `search()` finds."""

import sqlite3
from functools import cached_property

from ....knowledge.clients.records import LearnedRule
from ....normalize import Normalizer
from ...rule import Rule, learned_rule
from ...turn import Turn
from ..literals import is_word_character
from .keywords import write_index

_CLIENTS_KEPT = 16

# The count of literal letters, the place in order of learning, and the column.
Column = tuple[int, int, LearnedRule]


class Taught:
    """One list of lessons, ready to be searched."""

    def __init__(self, rules: list[LearnedRule], normalizer: Normalizer) -> None:
        self.rules = rules
        self.texts = [rule for rule in rules if rule.language in ("classic", "gossip")]
        self._normalizer = normalizer
        self._by_first_word: dict[str, list[Column]] = {}
        for place, rule in enumerate(self.texts):
            if rule.language == "classic":
                column = sum(map(is_word_character, rule.pattern)), place, rule
                self._by_first_word.setdefault(rule.pattern.partition(" ")[0], []).append(column)

    def column(self, turn: Turn, words: list[str]) -> Column | None:
        """The best column whose words appear consecutively in `words`."""
        text = f" {' '.join(words)} "
        candidates = [column for word in set(words) for column in self._by_first_word.get(word, ())]
        turn.spend(len(words) + (len(candidates) * (64 + len(text)) >> 9))
        return max((c for c in candidates if f" {c[2].pattern} " in text), default=None)

    @cached_property
    def index(self) -> sqlite3.Connection:
        db = sqlite3.connect(":memory:", check_same_thread=False)
        words = self._normalizer.words
        write_index(
            db,
            (
                (at, rule.pattern * (rule.language == "classic"), " ".join(words(rule.shown)))
                for at, rule in enumerate(self.texts)
            ),
        )
        return db


class Lessons:
    def __init__(self, normalizer: Normalizer) -> None:
        self._normalizer = normalizer
        self._shared = Taught([], normalizer)
        self._own: dict[str, Taught] = {}

    def of(self, turn: Turn) -> list[Taught]:
        """What applies to the turn's client: its own lessons, and then everyone's."""
        if turn.bot.shared is not self._shared.rules:
            self._shared = Taught(turn.bot.shared, self._normalizer)
        if not (turn.learned or turn.record.learned):
            return [self._shared] if self._shared.texts else []
        rules = turn.own_rules()
        # Charged even when cached, so that a replay uses the same budget.
        turn.spend(3 * len(rules))
        own = self._own.pop(turn.client, None)
        if own is None or own.rules != rules:
            own = Taught(rules, self._normalizer)
        if len(self._own) >= _CLIENTS_KEPT:
            del self._own[next(iter(self._own))]
        self._own[turn.client] = own
        return [taught for taught in (own, self._shared) if taught.texts]


def as_rule(learned: LearnedRule) -> Rule:
    pattern = learned.pattern if learned.language == "classic" else "(gossip)"
    return learned_rule(LearnedRule("classic", pattern, learned.template, learned.shown))
