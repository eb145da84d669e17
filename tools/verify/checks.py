"""Running conversation tests and sample inputs."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from ...interpreter.brain.compiled import Sample
from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...interpreter.request import TurnRequest
from ...interpreter.rule import Rule
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError, InputTooLong
from ..onslaught.player import UNTIMED
from ..onslaught.rules import RuleName, rules_of
from .conversation import Conversation
from .script import ConversationTest, ExpectedTurn, one_line
from .shadows import has_fired, named, shadow_of, why_not

CLIENT = "test"
# The workbench's file. Of duplicate rules the last wins, and files load in order of name.
CORRECTIONS = "zz-workbench.aiml"
_SUSPECTS = 50


class CheckFailure(msgspec.Struct):
    file: str
    line: int
    test: str
    input: str
    problem: str
    reply: str = ""
    # Which rule answered, and why the expected one did not.
    reason: str = ""
    shadowed_by: RuleName | None = None


def check_conversation(engine: Engine, test: ConversationTest) -> CheckFailure | None:
    """Stops at the first wrong turn: those after it would mean little."""
    conversation = Conversation(engine, CLIENT)
    for step in test.steps:
        try:
            outcome = conversation.run(step)
        except DinahError as error:
            return CheckFailure(test.file, step.line, test.name, step.shown[:80], str(error))
        for problem in conversation.unmet(step, outcome):
            failure = CheckFailure(test.file, step.line, test.name, step.shown, problem)
            return _diagnosed(failure, engine, [], conversation.record, outcome)
        for problem, suspects in _problems(engine, step, outcome):
            failure = CheckFailure(test.file, step.line, test.name, step.shown, problem)
            suspects = [] if step.event else suspects
            return _diagnosed(failure, engine, suspects, conversation.record, outcome)
        conversation.keep(outcome)
    return None


def check_samples(engine: Engine) -> Iterator[CheckFailure | None]:
    """A sample is not checked once the workbench has corrected its rule, or that very input."""
    places = {(rule.file, rule.line): rule for rule in reversed(rules_of(engine))}
    own = (problem for problem in engine.problems() if problem.file == CORRECTIONS)
    replaced = {problem.message.partition(" replaces the rule at ")[2] for problem in own}
    for sample in engine.brain.samples():
        failure = check_sample(engine, sample, places.get((sample.file, sample.line)))
        is_excused = (
            failure
            and sample.file != CORRECTIONS
            and (f"{sample.file}:{sample.line}" in replaced or _is_corrected(engine, failure))
        )
        if not is_excused:
            yield failure


def _is_corrected(engine: Engine, failure: CheckFailure) -> bool:
    if not ((winner := failure.shadowed_by) and winner.file == CORRECTIONS):
        return False
    return winner.pattern.replace("$", "") == engine.normalizer.whole(failure.input).key


def check_sample(engine: Engine, sample: Sample, rule: Rule | None) -> CheckFailure | None:
    failure = CheckFailure(
        sample.file, sample.line, "sample input", sample.text, "its rule did not fire"
    )
    record = engine.responders[rule.language].record_for(rule) if rule else ClientRecord()
    try:
        outcome = engine.run(record, TurnRequest(sample.text, CLIENT, now=UNTIMED, trace=True))
    except InputTooLong as error:
        return msgspec.structs.replace(failure, input=sample.text[:80], problem=str(error))
    if rule is None:
        failure.problem = (
            "its rule is not in the bot: it is a duplicate, or `dinah lint` rejects it"
        )
        if outcome.rules and not outcome.rules[0].fallback:
            failure.shadowed_by = RuleName.of(outcome.rules[0])
    elif outcome.change is None:
        failure.problem = outcome.notes[-1]
    elif has_fired(rule, outcome):
        return None
    return _diagnosed(failure, engine, [rule] if rule else [], record, outcome)


def _problems(
    engine: Engine, step: ExpectedTurn, outcome: Outcome
) -> Iterator[tuple[str, list[Rule]]]:
    """Each unmet expectation, with the rules that could have met it."""
    reply = one_line(outcome.reply.text)
    if outcome.change is None and outcome.reply.fallback and not step.fallback:
        yield outcome.notes[-1], []
    for name in step.rules:
        rules = [rule for rule in rules_of(engine) if _is_named(rule, name, engine)]
        if not rules:
            yield f"the bot has no rule {name}", []
        if not any(has_fired(rule, outcome) for rule in rules):
            yield f"expected the rule {name}", rules
    if step.replies and reply not in step.replies:
        wanted = " or ".join(f'"{text}"' for text in step.replies)
        yield f"expected {wanted}", _rules_saying(engine, step.replies)
    for phrase in step.phrases:
        if phrase.casefold() not in reply.casefold():
            yield f'expected a reply that contains "{phrase}"', _rules_saying(engine, [phrase])
    expects_more = step.rules or step.replies or step.phrases
    checks_fallback = step.fallback is not None or not expects_more
    if checks_fallback and outcome.reply.fallback != bool(step.fallback):
        yield "expected a fallback" if step.fallback else "expected an answer, not a fallback", []


def _is_named(rule: Rule, name: str, engine: Engine) -> bool:
    if rule.language == "faq" and rule.pattern == engine.normalizer.whole(name).key:
        return True
    return name == rule.ref or name.casefold() == one_line(rule.pattern).casefold()


def _rules_saying(engine: Engine, texts: list[str]) -> list[Rule]:
    needles = [text.encode() for text in texts if text]
    rules = (rule for rule in rules_of(engine) if any(n in rule.packed_body for n in needles))
    return list(islice(rules, _SUSPECTS))


def _diagnosed(
    failure: CheckFailure,
    engine: Engine,
    suspects: list[Rule],
    record: ClientRecord,
    outcome: Outcome,
) -> CheckFailure:
    failure.reply = outcome.reply.text
    failure.reason = f"{named(outcome.rules[0]) if outcome.rules else 'No rule'} answered."
    silent = [rule for rule in suspects if not has_fired(rule, outcome)]
    for rule in silent:
        winner = shadow_of(engine, rule, record, failure.input, outcome)
        if winner or len(suspects) == 1:
            failure.shadowed_by = RuleName.of(winner) if winner else None
            failure.reason = why_not(engine, rule, record, failure.input, outcome)
            break
    if calls := [note for note in outcome.notes if note.startswith("service ")]:
        failure.reason += f" The {calls[-1]}."
    return failure
