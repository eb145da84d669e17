"""What clients taught: `learn_column` rules ("columns"), and gossip that `search()` finds."""

import sqlite3
from typing import Any

from ....knowledge.clients.records import LearnedRule
from ....normalize import Normalizer
from ...rule import Rule, learned_rule
from ...turn import Turn
from ..learned import Bookmark
from ..literals import is_word_character
from .keywords import write_index

_CLIENTS_KEPT = 16

# The count of literal letters, the place in order of learning, and the column.
Column = tuple[int, int, LearnedRule]


class Taught:
    """One list of lessons, ready to be searched."""

    def __init__(self, normalizer: Normalizer) -> None:
        self.texts: list[LearnedRule] = []
        self._normalizer = normalizer
        self._bookmark = Bookmark()
        # A trie of words. A node has the column that ends there under None.
        self._columns: dict[str | None, Any] = {}
        self._index: sqlite3.Connection | None = None
        self._indexed = 0

    def follow(self, rules: list[LearnedRule]) -> "Taught":
        """Itself with the rules that are new, or a new one if any has gone."""
        news = self._bookmark.advance(rules)
        if news is None:
            return Taught(self._normalizer).follow(rules)
        for rule in news:
            if rule.language == "classic":
                node = self._columns
                for word in rule.pattern.split(" "):
                    node = node.setdefault(word, {})
                node[None] = sum(map(is_word_character, rule.pattern)), len(self.texts), rule
            if rule.language in ("classic", "gossip"):
                self.texts.append(rule)
        return self

    def column(self, turn: Turn, words: list[str]) -> Column | None:
        """The best column whose words appear consecutively in `words`."""
        found: list[Column] = []
        nodes: list[dict[str | None, Any]] = []
        for word in words:
            nodes = [node[word] for node in (self._columns, *nodes) if word in node]
            found += [node[None] for node in nodes if None in node]
            turn.spend(1 + len(nodes))
        return max(found, default=None)

    @property
    def index(self) -> sqlite3.Connection:
        if self._index is None:
            self._index = sqlite3.connect(":memory:", check_same_thread=False)
            write_index(self._index, ())
        if self._indexed < len(self.texts):
            words = self._normalizer.words
            self._index.executemany(
                "INSERT INTO classic_words (rowid, heading, body) VALUES (?, ?, ?)",
                (
                    (at, rule.pattern * (rule.language == "classic"), " ".join(words(rule.shown)))
                    for at, rule in enumerate(self.texts[self._indexed :], self._indexed)
                ),
            )
            self._indexed = len(self.texts)
        return self._index


class Lessons:
    def __init__(self, normalizer: Normalizer) -> None:
        self._normalizer = normalizer
        self._shared = Taught(normalizer)
        self._own: dict[str, Taught] = {}

    def of(self, turn: Turn) -> list[Taught]:
        """What applies to the turn's client: its own lessons, and then everyone's."""
        self._shared = self._shared.follow(turn.bot.shared)
        if not (turn.learned or turn.record.learned):
            return [self._shared] if self._shared.texts else []
        rules = turn.own_rules() if turn.learned or turn.bot.dropped else turn.record.learned
        # Charged even when cached, so that a replay uses the same budget.
        turn.spend(3 * len(rules))
        own = (self._own.pop(turn.client, None) or Taught(self._normalizer)).follow(rules)
        if len(self._own) >= _CLIENTS_KEPT:
            del self._own[next(iter(self._own))]
        self._own[turn.client] = own
        return [taught for taught in (own, self._shared) if taught.texts]


def as_rule(learned: LearnedRule) -> Rule:
    pattern = learned.pattern if learned.language == "classic" else "(gossip)"
    return learned_rule(LearnedRule("classic", pattern, learned.template, learned.shown))
