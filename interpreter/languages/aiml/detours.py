"""Going round a circle of reductions: one of its rules gives way, for its sentence alone."""

from typing import Any, NamedTuple

from ....normalize import Sentence
from ...rule import Rule
from ...turn import Turn
from .patterns import is_catch_all, read_pattern
from .tags.table import Aiml
from .trie import RULE, Trie, end_of

# What answers in a rule's place, best first.
_DUPLICATE, _SPECIFIC, _CATCH_ALL = range(3)


class _Detour(NamedTuple):
    rank: int
    sentence: str
    trie: Trie


def trie_without_circles(aiml: Aiml, root: Trie, turn: Turn, sentence: Sentence) -> Trie:
    """The trie to search for a sentence, in a turn whose earlier runs met circles."""
    if not any(said.key == sentence.key for circle in turn.circles for said, _ in circle):
        return root
    tries: dict[str, Trie] = {}
    for circle in turn.circles:
        detours = [
            _detour(aiml, tries.get(said.key, root), turn, said, rule)
            for said, rule in circle
            if rule.language == "aiml"
        ]
        if best := min(filter(None, detours), key=lambda detour: detour.rank, default=None):
            tries[best.sentence] = best.trie
    return tries.get(sentence.key, root)


def _detour(aiml: Aiml, root: Trie, turn: Turn, sentence: Sentence, rule: Rule) -> _Detour | None:
    turn.spend(100)
    trie = root.copy()
    node = _end(trie, rule)
    # A rule that a client taught lies over the bot's own.
    duplicate = (
        turn.bot.brain.part("aiml replaced").get(rule.id)
        if rule.id
        else _end(aiml.root.copy(), rule).get(RULE)
    )
    if duplicate:
        node[RULE] = duplicate
        return _Detour(_DUPLICATE, sentence.key, trie)
    node.pop(RULE, None)
    found: Any = aiml.search(trie, turn, sentence)[0]
    if not found:
        return None
    other = found if isinstance(found, Rule) else aiml.bot.brain.rule(found)
    return _Detour(_CATCH_ALL if is_catch_all(*_path(other)) else _SPECIFIC, sentence.key, trie)


def _path(rule: Rule) -> list[list[str]]:
    return [read_pattern(part) for part in (rule.pattern, rule.that, rule.topic)]


def _end(copied_root: Trie, rule: Rule) -> Trie:
    """The rule's node, as a copy that may be changed."""
    return end_of(copied_root, _path(rule), {id(copied_root)})
