"""Learned categories, laid over the bot's trie so that they compete by the usual priorities."""

import marshal
from collections.abc import Iterable
from typing import Any

from ....knowledge.clients.records import LearnedRule
from ...rule import learned_rule
from ...turn import Turn
from .nodes import cost, from_json
from .patterns import is_catch_all, read_pattern
from .trie import RULE, Trie, end_of

# Each holds a copy of the root, which has a key for every first word.
_CLIENTS_KEPT = 64


class LearnedTries:
    """The bot's trie is never changed: an overlay copies only the nodes on its own paths."""

    def __init__(self, root: Trie) -> None:
        self._root = self._shared_root = root
        self._shared: list[LearnedRule] | None = None
        self._by_client: dict[str, tuple[list[LearnedRule], Trie]] = {}

    def trie_for(self, turn: Turn) -> Trie:
        bot = turn.bot
        if bot.shared is not self._shared:
            self._shared = bot.shared
            self._shared_root = _overlay(self._root, bot.shared)
            self._by_client.clear()
        trie = self._shared_root
        if own := turn.record.learned:
            kept = self._by_client.pop(turn.client, None)
            if kept is None or not (kept[0] is own or kept[0] == own):
                kept = own, _overlay(trie, (r for r in own if r.lesson not in bot.dropped))
            if len(self._by_client) >= _CLIENTS_KEPT:
                del self._by_client[next(iter(self._by_client))]
            self._by_client[turn.client] = kept
            trie = kept[1]
        if turn.learned:
            draft = turn.scratch.get("aiml learned")
            if draft is None or draft[0] is not turn.learned:
                turn.spend(200 + 30 * len(turn.learned))
                draft = turn.scratch["aiml learned"] = turn.learned, _overlay(trie, turn.learned)
            trie = draft[1]
        return trie


def _overlay(base: Trie, rules: Iterable[LearnedRule]) -> Trie:
    categories = [rule for rule in rules if rule.language == "aiml"]
    if not categories:
        return base
    root = base.copy()
    owned = {id(root)}
    for learned in categories:
        written = learned.pattern, learned.that or "*", learned.topic or "*"
        segments = [read_pattern(part) for part in written]
        template = from_json(learned.template)
        body: Any = cost(template), template
        end_of(root, segments, owned)[RULE] = learned_rule(
            learned, is_catch_all(*segments), marshal.dumps(body)
        )
    return root
