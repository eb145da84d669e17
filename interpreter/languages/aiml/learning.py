"""Learned categories, laid over the bot's trie so that they compete by the usual priorities."""

import marshal
from collections.abc import Collection, Iterable
from typing import Any

from ....knowledge.clients.records import LearnedRule
from ...context import BotContext
from ...rule import learned_rule
from ...turn import Turn
from ..learned import Bookmark
from .nodes import cost, from_json
from .patterns import is_catch_all, read_pattern
from .trie import RULE, Trie, end_of

# Each holds a copy of the root, which has a key for every first word.
_CLIENTS_KEPT = 64


class _Overlay:
    """Learned categories over a trie that it never changes: it copies the nodes on their paths."""

    def __init__(self, base: Trie, rules: Iterable[LearnedRule] = ()) -> None:
        self.root = base
        self._owned: set[int] = set()
        # Its own categories, which outrank those of the base.
        self._taken: set[object] = set()
        self.add(rules)

    def add(self, rules: Iterable[LearnedRule], beneath: bool = False) -> None:
        """With `beneath`, the rules are new in the base, which the copied nodes have missed."""
        for learned in rules:
            if learned.language != "aiml" or (beneath and not self._owned):
                continue
            if not self._owned:
                self.root = self.root.copy()
                self._owned.add(id(self.root))
            written = learned.pattern, learned.that or "*", learned.topic or "*"
            segments = [read_pattern(part) for part in written]
            end = end_of(self.root, segments, self._owned)
            if beneath and end.get(RULE) in self._taken:
                continue
            template = from_json(learned.template)
            body: Any = cost(template), template
            self._taken.discard(end.get(RULE))
            end[RULE] = learned_rule(learned, is_catch_all(*segments), marshal.dumps(body))
            if not beneath:
                self._taken.add(end[RULE])


class _Own:
    """A client's overlay, and how much of its own and the shared rules that has taken in."""

    def __init__(self, base: Trie, shared_count: int) -> None:
        self.overlay = _Overlay(base)
        self.bookmark = Bookmark()
        self.shared_count = shared_count


class LearnedTries:
    def __init__(self, root: Trie) -> None:
        self._root = root
        self._shared = _Overlay(root)
        self._bookmark = Bookmark()
        self._list: list[LearnedRule] = []
        self._dropped: Collection[str] = ()
        self._by_client: dict[str, _Own] = {}

    def trie_for(self, turn: Turn) -> Trie:
        self._follow(turn.bot)
        trie = self._own_trie(turn) if turn.record.learned else self._shared.root
        if turn.learned:
            draft = turn.scratch.get("aiml learned")
            if draft is None or draft[0] is not turn.learned:
                turn.spend(200 + 30 * len(turn.learned))
                draft = turn.learned, _Overlay(trie, turn.learned).root
                turn.scratch["aiml learned"] = draft
            trie = draft[1]
        return trie

    def _follow(self, bot: BotContext) -> None:
        root, news = self._shared.root, self._bookmark.advance(bot.shared, replacing=True)
        if news is None:
            self._shared = _Overlay(self._root, bot.shared)
        elif news:
            self._shared.add(news)
        is_same = bot.shared is self._list and bot.dropped is self._dropped
        if not is_same or self._shared.root is not root:
            self._list, self._dropped = bot.shared, bot.dropped
            self._by_client.clear()

    def _own_trie(self, turn: Turn) -> Trie:
        shared, rules = turn.bot.shared, turn.record.learned
        own = self._by_client.pop(turn.client, None)
        news = own.bookmark.advance(rules, replacing=True) if own else None
        # Starting again is cheaper than catching up with many shared rules.
        if own is None or news is None or len(shared) - own.shared_count > len(rules):
            own, news = _Own(self._shared.root, len(shared)), rules
            own.bookmark.advance(rules)
        if own.shared_count < len(shared):
            own.overlay.add(shared[own.shared_count :], beneath=True)
            own.shared_count = len(shared)
        if news:
            own.overlay.add(rule for rule in news if rule.lesson not in self._dropped)
        if len(self._by_client) >= _CLIENTS_KEPT:
            del self._by_client[next(iter(self._by_client))]
        self._by_client[turn.client] = own
        return own.overlay.root
