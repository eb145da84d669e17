"""Why a rule did not fire."""

from ...interpreter.engine import Engine
from ...interpreter.languages.registry import languages
from ...interpreter.meaning.stage import DID_YOU_MEAN
from ...interpreter.outcome import Outcome
from ...interpreter.rule import Rule
from ...knowledge.clients.records import ClientRecord
from ..onslaught.rules import RuleName, entry_of


def named(rule: Rule) -> str:
    return '"Did you mean"' if rule is DID_YOU_MEAN else str(RuleName.of(rule))


def has_fired(rule: Rule, outcome: Outcome) -> bool:
    return any(entry_of(fired) == entry_of(rule) for fired in outcome.rules)


def shadow_of(
    engine: Engine, rule: Rule, record: ClientRecord, text: str, outcome: Outcome
) -> Rule | None:
    """The rule that took a sentence, typed or reduced, which this one matches too.

    `outcome` is the traced turn that followed from `record` and `text`.
    """
    for winner, step in zip(outcome.rules, outcome.reply.trace, strict=False):
        if winner.fallback and not (
            winner.id and languages()[winner.language].catch_alls_can_outrank
        ):
            continue
        is_whole = not step.depth and len(outcome.sentences) == 1
        if engine.mismatch(rule, record, text if is_whole else step.input) is None:
            return winner
    return None


def why_not(engine: Engine, rule: Rule, record: ClientRecord, text: str, outcome: Outcome) -> str:
    if has_fired(rule, outcome):
        return f"{named(rule)} did fire."
    if winner := shadow_of(engine, rule, record, text, outcome):
        return f"{named(rule)} matches, but is shadowed by {named(winner)}."
    instead = named(outcome.rules[0]) if outcome.rules else "No rule"
    return f"{named(rule)}: {engine.explain(rule, record, text)} {instead} answered."
