"""Going round a circle of reductions: one of its rules gives way, for its sentence alone."""

from typing import NamedTuple

from ....normalize import Sentence
from ...rule import Rule
from ...turn import Turn
from .patterns import is_catch_all, read_pattern
from .tags.table import Aiml
from .trie import RULE, Trie, end_of


class _Step(NamedTuple):
    sentence: Sentence
    rule: Rule
    # Where the sentence is looked up.
    trie: Trie


def trie_without_circles(aiml: Aiml, root: Trie, turn: Turn, sentence: Sentence) -> Trie:
    """The trie to search for a sentence, in a turn whose earlier runs met circles."""
    if not any(said.key == sentence.key for circle in turn.circles for said, _ in circle):
        return root
    kept = turn.scratch.get("aiml detours")
    if kept is None or kept[0] is not root:
        kept = turn.scratch["aiml detours"] = root, _tries(aiml, root, turn)
    trie: Trie = kept[1].get(sentence.key, root)
    return trie


def _tries(aiml: Aiml, root: Trie, turn: Turn) -> dict[str, Trie]:
    """For each sentence whose rule gives way, a trie without that rule."""
    tries: dict[str, Trie] = {}
    for circle in turn.circles:
        turn.spend(100 * len(circle))
        steps = [
            _Step(said, rule, tries.get(said.key, root))
            for said, rule in circle
            if rule.language == "aiml"
        ]
        # One rule that reduces to itself is a plain runaway, which a catch-all would only hide.
        detour = _by_duplicate(aiml, steps) or _by_next_best(aiml, turn, steps, len(circle) > 1)
        if detour:
            tries[detour.sentence.key] = detour.trie
            turn.note(f"went round the circle of {', '.join(rule.ref for _, rule in circle):.300}")
    return tries


def _by_duplicate(aiml: Aiml, steps: list[_Step]) -> _Step | None:
    for step in steps:
        if step.rule.id:
            duplicate = aiml.tables.replaced().get(step.rule.id)
        else:  # A rule that a client taught lies over the bot's own.
            duplicate = _end(aiml.root.copy(), step.rule).get(RULE)
        if duplicate:
            trie = step.trie.copy()
            _end(trie, step.rule)[RULE] = duplicate
            return step._replace(trie=trie)
    return None


def _by_next_best(
    aiml: Aiml, turn: Turn, steps: list[_Step], takes_catch_alls: bool
) -> _Step | None:
    last_resort = None
    for step in steps:
        trie = step.trie.copy()
        _end(trie, step.rule).pop(RULE, None)
        if found := aiml.search(trie, turn, step.sentence)[0]:
            other = found if isinstance(found, Rule) else aiml.bot.brain.rule(found)
            if not is_catch_all(*_path(other)):
                return step._replace(trie=trie)
            last_resort = last_resort or step._replace(trie=trie)
    return last_resort if takes_catch_alls else None


def _path(rule: Rule) -> list[list[str]]:
    return [read_pattern(part) for part in (rule.pattern, rule.that, rule.topic)]


def _end(copied_root: Trie, rule: Rule) -> Trie:
    """The rule's node, as a copy that may be changed."""
    return end_of(copied_root, _path(rule), {id(copied_root)})
