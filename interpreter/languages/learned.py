"""Following a list of learned rules, so that one more rule costs no more than the first."""

from itertools import compress
from operator import ne

from ...knowledge.clients.records import LearnedRule


class Bookmark:
    """How far a list has been read. Such a list may be appended to, but not changed."""

    def __init__(self) -> None:
        self._rules: list[LearnedRule] = []
        self.count = 0

    def advance(
        self, rules: list[LearnedRule], replacing: bool = False
    ) -> list[LearnedRule] | None:
        """The rules that are new since the last call, or None if an earlier one has gone.

        With `replacing`, a rule that has taken the place of one with its key counts as new.
        """
        earlier, count = self._rules, self.count
        self._rules, self.count = rules, len(rules)
        if rules is earlier:
            return rules[count:]
        if len(rules) < count:
            return None
        changed = list(compress(range(count), map(ne, earlier, rules)))
        if changed and not (replacing and all(earlier[n].key == rules[n].key for n in changed)):
            return None
        return [rules[n] for n in changed] + rules[count:]
