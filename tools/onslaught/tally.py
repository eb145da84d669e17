"""Counting what a replay does."""

from collections import defaultdict
from functools import lru_cache

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.languages.forms.tally import FormCounts, count_events
from ...interpreter.outcome import Outcome
from ...interpreter.rule import Rule
from .by_meaning import ByMeaning
from .changes import Changes
from .player import direct_rules
from .replay import ReplayedTurn
from .rules import literal_words
from .timeline import Timeline

COSTLY_TURNS = 10


class CostlyTurn(msgspec.Struct):
    text: str
    steps: int
    depth: int
    # The rule that took the input, as "file:line".
    rule: str
    out_of_budget: bool


class Leaders:
    """The distinct inputs that score highest. Ties go by text, whatever the order of arrival."""

    def __init__(self) -> None:
        self.floor = 0
        self._turns: dict[str, tuple[int, CostlyTurn]] = {}

    def offer(self, score: int, turn: CostlyTurn) -> None:
        if turn.text not in self._turns or self._turns[turn.text][0] < score:
            self._turns[turn.text] = score, turn
        if len(self._turns) > 2 * COSTLY_TURNS:
            self._turns = {turn.text: self._turns[turn.text] for turn in self.best()}
            self.floor = min(score for score, _ in self._turns.values())

    def merge(self, other: "Leaders") -> None:
        for score, turn in other._turns.values():
            self.offer(score, turn)

    def best(self) -> list[CostlyTurn]:
        ranked = sorted(self._turns.values(), key=lambda pair: (-pair[0], pair[1].text))
        return [turn for _, turn in ranked[:COSTLY_TURNS]]


class Tally:
    """Observes a replay. Its tables are not Counters, which are twice as slow to add to."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.totals: defaultdict[str, int] = defaultdict(int)
        # By rule id: all firings, and those on the client's own sentence.
        self.fired: defaultdict[int, int] = defaultdict(int)
        self.direct: defaultdict[int, int] = defaultdict(int)
        # By normalized sentences and spelling.
        self.unanswered: defaultdict[tuple[str, str], int] = defaultdict(int)
        # Inputs, by their number of words and how many of those were matched by words.
        self.matched: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.period_inputs: defaultdict[int, int] = defaultdict(int)
        self.period_fallbacks: defaultdict[int, int] = defaultdict(int)
        self.forms: FormCounts = defaultdict(int)
        self.slowest = Leaders()
        self.deepest = Leaders()
        self.changes = Changes()
        self.by_meaning = ByMeaning()

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None:
        outcome, count, totals = turn.outcome, len(turn.positions), self.totals
        if old_engine:
            self.changes.see(turn, engine, old_engine)
        if outcome is None:
            totals["too_long"] += count
            return
        if outcome.form_events:
            count_events(self.forms, outcome.form_events, count)
        if turn.entry.event:
            totals["events"] += count
            for rule in outcome.rules:
                self.fired[rule.id] += count
            for rule in direct_rules(outcome):
                self.direct[rule.id] += count
            return
        if engine.meaning is not None:
            self.by_meaning.see(turn.entry, outcome, count, engine)

        # A word counts as matched if the pattern of any rule that fired spells it out.
        words = outcome.sentences[0].words
        if len(outcome.sentences) > 1:
            words = [word for sentence in outcome.sentences for word in sentence.words]
        left, fired = set(words), self.fired
        repeats = len(words) - len(left)
        for rule in outcome.rules:
            fired[rule.id] += count
            left -= _spelled_out(rule)
        unmatched = sum(map(left.__contains__, words)) if repeats else len(left)
        self.matched[len(words), len(words) - unmatched] += count
        for rule in direct_rules(outcome):
            self.direct[rule.id] += count

        periods = self.timeline.periods(turn)
        for period in periods:
            self.period_inputs[period] += 1
        if outcome.reply.fallback:
            totals["fallbacks"] += count
            self.unanswered[". ".join(outcome.normalized), turn.entry.text] += count
            for period in periods:
                self.period_fallbacks[period] += 1
        if outcome.change is None:
            totals["out_of_budget"] += count
        if outcome.steps >= self.slowest.floor:
            self.slowest.offer(outcome.steps, _costly(turn, outcome))
        if outcome.depth >= self.deepest.floor:
            self.deepest.offer(outcome.depth, _costly(turn, outcome))

    def merge(self, other: "Tally") -> None:
        for name, counts in vars(self).items():
            if isinstance(counts, defaultdict):
                for key, count in getattr(other, name).items():
                    counts[key] += count
        self.slowest.merge(other.slowest)
        self.deepest.merge(other.deepest)
        self.changes.merge(other.changes)
        self.by_meaning.merge(other.by_meaning)


@lru_cache(maxsize=50_000)
def _spelled_out(rule: Rule) -> frozenset[str]:
    return frozenset(literal_words(rule))


def _costly(turn: ReplayedTurn, outcome: Outcome) -> CostlyTurn:
    rule = outcome.rules[0].ref if outcome.rules else ""
    return CostlyTurn(turn.entry.text, outcome.steps, outcome.depth, rule, outcome.change is None)
