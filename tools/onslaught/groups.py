"""Unanswered inputs, grouped by likeness, each group with the rules nearest to it."""

from collections.abc import Mapping, Sequence

import msgspec

from ...interpreter.brain import Rule
from .likeness import Index, Rarity
from .rules import RuleName, literal_words

# The commonest are grouped; the long tail is only listed.
GROUPED_INPUTS = 20_000
MOST_GROUPS = 1_000
NEAREST_RULES = 3
_ALIKE = 0.55
_NEAR = 0.4


class Unanswered(msgspec.Struct):
    # The commonest spelling.
    text: str
    count: int
    normalized: str

    @property
    def words(self) -> list[str]:
        return self.normalized.replace(". ", " ").split()


class NearRule(RuleName, frozen=True):
    likeness: float


class Group(msgspec.Struct):
    # The commonest input of the group.
    text: str
    count: int
    inputs: list[Unanswered]
    nearest: list[NearRule]


def rank_unanswered(counts: Mapping[tuple[str, str], int]) -> list[Unanswered]:
    """Spellings of the same words count as one input."""
    found: dict[str, Unanswered] = {}
    for (normalized, text), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        found.setdefault(normalized or text, Unanswered(text, 0, normalized)).count += count
    return sorted(found.values(), key=lambda item: (-item.count, item.normalized, item.text))


def group_unanswered(
    unanswered: Sequence[Unanswered], rules: Sequence[Rule], most: int = MOST_GROUPS
) -> list[Group]:
    """Each input, commonest first, joins the group whose first input it is most like."""
    inputs = unanswered[:GROUPED_INPUTS]
    leaders = Index(Rarity(item.words for item in inputs))
    groups: list[Group] = []
    for item in inputs:
        found = leaders.nearest(item.words, 1)
        if found and found[0][0] >= _ALIKE:
            groups[found[0][1]].count += item.count
            groups[found[0][1]].inputs.append(item)
        else:
            leaders.add(item.words)
            groups.append(Group(item.text, item.count, [item], []))
    groups = sorted(groups, key=lambda group: -group.count)[:most]
    if groups:
        _find_nearest(groups, [rule for rule in rules if not rule.fallback])
    return groups


def _find_nearest(groups: list[Group], rules: list[Rule]) -> None:
    patterns = [literal_words(rule.pattern) for rule in rules]
    index = Index(Rarity(patterns))
    for words in patterns:
        index.add(words)
    for group in groups:
        for likeness, number in index.nearest(group.inputs[0].words, NEAREST_RULES):
            if likeness >= _NEAR:
                group.nearest.append(NearRule.of(rules[number], likeness=round(likeness, 2)))
