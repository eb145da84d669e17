"""Unanswered inputs, grouped by likeness, each group with the rules nearest to it."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import msgspec

from ...interpreter.rule import Rule
from .rules import RuleName, literal_words

# The commonest are grouped; the long tail is only listed.
GROUPED_INPUTS = 30_000
_GROUPS_STARTED = 3_000
MOST_GROUPS = 1_000
NEAREST_RULES = 3
_ALIKE = 0.55
_NEAR = 0.35


class Unanswered(msgspec.Struct, gc=False):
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
    # Sorting is stable, so ties stay in alphabetical order.
    for key in sorted(sorted(counts, key="\0".join), key=counts.__getitem__, reverse=True):
        normalized, text = key
        found.setdefault(normalized or text, Unanswered(text, 0, normalized)).count += counts[key]
    return sorted(found.values(), key=attrgetter("count"), reverse=True)


def group_unanswered(
    unanswered: Sequence[Unanswered], rules: Sequence[Rule], most: int = MOST_GROUPS
) -> list[Group]:
    """The commonest input not yet in a group starts one, and takes all that are like it."""
    if not (unanswered and most):
        return []
    # Only now, so that processes that merely replay never load numpy.
    from .likeness import Index

    inputs = unanswered[:GROUPED_INPUTS]
    index = Index([item.words for item in inputs])
    grouped: set[int] = set()
    groups: list[Group] = []
    for number, item in enumerate(inputs):
        if number not in grouped and len(groups) < _GROUPS_STARTED:
            alike = (index.likeness(item.words) >= _ALIKE).nonzero()[0].tolist()
            numbers = sorted({number, *alike} - grouped)
            grouped.update(numbers)
            members = [inputs[each] for each in numbers]
            groups.append(Group(item.text, sum(member.count for member in members), members, []))
    groups = sorted(groups, key=lambda group: -group.count)[:most]

    rules = [rule for rule in rules if not rule.fallback]
    index = Index([literal_words(rule) for rule in rules])
    for group in groups:
        likeness = index.likeness(group.inputs[0].words)
        near = (likeness >= _NEAR).nonzero()[0]
        for number in near[(-likeness[near]).argsort(kind="stable")[:NEAREST_RULES]]:
            group.nearest.append(
                NearRule.of(rules[number], likeness=round(likeness.item(number), 2))
            )
    return groups
