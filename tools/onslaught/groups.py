"""Unanswered inputs, grouped by likeness, each group with the rules nearest to it."""

from collections.abc import Hashable, Mapping, Sequence
from operator import attrgetter

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.rule import event_in
from .rules import RuleName, entry_of, literal_words, rules_of, telling_words

# The commonest are grouped; the long tail is only listed.
GROUPED_INPUTS = 30_000
_GROUPS_STARTED = 3_000
MOST_GROUPS = 1_000
NEAREST_RULES = 3
_ALIKE = 0.55
_NEAR = 0.3
# Enough to find a few that differ among many wordings of the same.
_RULES_WEIGHED = 50
# Of more rules than this, only those that mostly use the log's words are worth indexing.
_RULES_INDEXED = 20_000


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
    unanswered: Sequence[Unanswered], engine: Engine, most: int = MOST_GROUPS
) -> tuple[list[Group], dict[str, str]]:
    """The groups, and how the inputs and the rules were compared.

    The commonest input not yet in a group starts one, and takes all that are like it.
    """
    if not (unanswered and most):
        return [], {}
    # Only now, so that processes that merely replay never load numpy.
    from .matchers import encoder_for, index_of, method_of

    inputs = unanswered[:GROUPED_INPUTS]
    index = index_of((_compared(item.words) for item in inputs), encoder_for(engine, len(inputs)))
    grouped: set[int] = set()
    groups: list[Group] = []
    for number, item in enumerate(inputs):
        if number not in grouped and len(groups) < _GROUPS_STARTED:
            alike = (index.likeness(_compared(item.words)) >= _ALIKE).nonzero()[0].tolist()
            numbers = sorted({number, *alike} - grouped)
            grouped.update(numbers)
            members = [inputs[each] for each in numbers]
            groups.append(Group(item.text, sum(member.count for member in members), members, []))
    groups = sorted(groups, key=lambda group: -group.count)[:most]

    near = NearRules(engine, [group.inputs[0].words for group in groups])
    for group in groups:
        group.nearest = near.to(group.inputs[0].words)
    return groups, {"groups": method_of(index.encoder), "nearest": method_of(near.index.encoder)}


class NearRules:
    def __init__(self, engine: Engine, sentences: list[list[str]]) -> None:
        """Only these sentences will be asked about."""
        from .matchers import encoder_for, index_of

        rules = {
            rule: telling_words(literal_words(rule))
            for rule in rules_of(engine)
            if not (rule.fallback or event_in(rule.pattern))
        }
        encoder = encoder_for(engine, len(rules))
        if len(rules) > _RULES_INDEXED:
            starts = {word[:4] for words in sentences for word in words}
            rules = {
                rule: words
                for rule, words in rules.items()
                if 2 * sum([word[:4] in starts for word in words]) > len(words)
            }
        self._rules = list(rules)
        self.index = index_of(map(_compared, rules.values() or [[]]), encoder)

    def to(self, words: list[str]) -> list[NearRule]:
        if not (words and self._rules):
            return []
        likeness = self.index.likeness(_compared(words))
        near = (likeness >= _NEAR).nonzero()[0]
        found: dict[Hashable, NearRule] = {}
        for number in near[(-likeness[near]).argsort(kind="stable")[:_RULES_WEIGHED]]:
            rule = self._rules[number]
            found.setdefault(
                entry_of(rule), NearRule.of(rule, likeness=round(likeness.item(number), 2))
            )
            if len(found) == NEAREST_RULES:
                break
        return list(found.values())


def _compared(words: Sequence[str]) -> str:
    """Never empty, since an index needs something to hold."""
    return " ".join(telling_words(words)).lower() or "?"
