"""What a replay found. `dinah onslaught --json` prints this structure."""

from collections.abc import Mapping
from functools import partial

import msgspec

from ...interpreter.languages.forms.tally import FormTally, tally_forms
from .by_meaning import Confirmation, MeaningAnswer
from .changes import ChangeGroup
from .drafting.drafts import Drafted
from .groups import MOST_GROUPS, Group, Unanswered, group_unanswered, rank_unanswered
from .replay import Replay
from .rules import RuleName, entry_of, rules_of
from .spool import Spool
from .tally import CostlyTurn, Tally
from .timeline import Timeline
from .workers import Workers

_SHARE_BANDS = 10


class RuleCount(RuleName, frozen=True):
    count: int
    direct: int
    reduced: int
    fallback: bool


class FileCount(msgspec.Struct):
    file: str
    rules: int = 0
    # How many of its rules fired.
    fired: int = 0
    count: int = 0
    direct: int = 0
    reduced: int = 0


class Matching(msgspec.Struct):
    words: int
    by_words: int
    by_wildcards: int
    # Inputs of which words matched under 10%, under 20%, and so on; the last is all of the input.
    shares: list[int]


class TimelinePeriod(msgspec.Struct):
    start: int
    label: str
    inputs: int
    fallbacks: int


class Findings(msgspec.Struct, kw_only=True):
    bot: str
    seed: int
    inputs: int
    fallbacks: int
    fallback_rate: float
    # Raised by programs. They are replayed, but are not inputs.
    events: int
    changed: int
    # None unless another bot was compared.
    old_fallbacks: int | None
    damaged: int = 0
    too_long: int
    out_of_budget: int
    warnings: list[str] = []
    matching: Matching
    rules: list[RuleCount]
    files: list[FileCount]
    unanswered: list[Unanswered]
    groups: list[Group]
    # For the groups, their nearest rules and the drafts: "meaning", or "spelling" alone.
    compared_by: dict[str, str]
    by_meaning: list[MeaningAnswer]
    confirmed: list[Confirmation]
    forms: list[FormTally]
    changes: list[ChangeGroup]
    slowest: list[CostlyTurn]
    deepest: list[CostlyTurn]
    timed: bool
    # The length of each period of the timeline: seconds if timed, else inputs.
    period: int
    timeline: list[TimelinePeriod]
    drafted: Drafted | None = None
    never_fired: list[RuleName]

    @property
    def comparison(self) -> str:
        parts = (f"{part} by {how}" for part, how in self.compared_by.items())
        return ", ".join(parts).replace("nearest", "nearest rules").capitalize()


def investigate(
    replay: Replay, spool: Spool, workers: Workers, most_groups: int = MOST_GROUPS
) -> Findings:
    timeline = Timeline.of(spool)
    tally = replay.run(spool, partial(Tally, timeline), workers)
    totals, inputs = tally.totals, sum(tally.matched.values())
    rules = rules_of(replay.engine)

    fired, never_fired = [], []
    used = {entry_of(rule) for rule in rules if rule.id in tally.fired}
    files = {rule.file: FileCount(rule.file) for rule in rules}
    for rule in rules:
        file = files[rule.file]
        file.rules += 1
        if count := tally.fired.get(rule.id):
            direct = tally.direct[rule.id]
            counts = {"count": count, "direct": direct, "reduced": count - direct}
            fired.append(RuleCount.of(rule, fallback=rule.fallback, **counts))
            file.fired += 1
            file.count += count
            file.direct += direct
            file.reduced += count - direct
        elif entry_of(rule) not in used:
            never_fired.append(RuleName.of(rule))

    unanswered = rank_unanswered(tally.unanswered)
    groups, compared_by = group_unanswered(unanswered, replay.engine, most_groups)
    return Findings(
        bot=replay.engine.name,
        seed=replay.seed,
        inputs=inputs,
        fallbacks=totals["fallbacks"],
        fallback_rate=totals["fallbacks"] / (inputs or 1),
        events=totals["events"],
        changed=tally.changes.turns.total(),
        old_fallbacks=tally.changes.old_fallbacks if replay.old_brain else None,
        too_long=totals["too_long"],
        out_of_budget=totals["out_of_budget"],
        matching=_matching(tally.matched),
        rules=sorted(fired, key=lambda rule: (-rule.count, rule.file, rule.line)),
        files=sorted(files.values(), key=lambda file: (-file.count, file.file)),
        unanswered=unanswered,
        groups=groups,
        compared_by=compared_by,
        by_meaning=tally.by_meaning.answers(),
        confirmed=tally.by_meaning.confirmations(),
        forms=tally_forms(tally.forms),
        changes=tally.changes.groups(),
        slowest=tally.slowest.best(),
        deepest=tally.deepest.best(),
        timed=timeline.timed,
        period=timeline.width,
        timeline=[
            TimelinePeriod(
                timeline.start(period),
                timeline.label(period),
                count,
                tally.period_fallbacks[period],
            )
            for period, count in sorted(tally.period_inputs.items())
        ],
        never_fired=never_fired,
    )


def _matching(matched: Mapping[tuple[int, int], int]) -> Matching:
    found = Matching(0, 0, 0, [0] * (_SHARE_BANDS + 1))
    for (words, spelled), count in matched.items():
        found.words += words * count
        found.by_words += spelled * count
        found.by_wildcards += (words - spelled) * count
        found.shares[spelled * _SHARE_BANDS // (words or 1)] += count
    return found
