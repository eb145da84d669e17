"""Faults that show only once all of a bot's scripts have been read."""

from collections.abc import Callable, Iterator

from ....knowledge.sources.problems import Severity, did_you_mean
from .commands import topic_name
from .nodes import ALWAYS, GRUNT, REST, Node
from .script import ChatlScript, ScriptRule

# For each set's name, the file and line of a use.
SetUses = dict[str, tuple[str, int]]
Report = Callable[[str, int, Severity, str, str], None]

# Suggestions compare every pair of names, so a script full of faults gets only its first few.
_MOST_SUGGESTIONS = 50


def each_rule(rules: list[ScriptRule]) -> Iterator[ScriptRule]:
    for rule in rules:
        yield rule
        yield from each_rule(rule.follow_ups)


def check_script(script: ChatlScript, undeclared: SetUses, report: Report) -> None:
    _check_topic_commands(script, report)
    for topic in script.topics.values():
        _check_hidden_rules(topic.rules, report)
    _check_set_names(script, undeclared, report)


def _check_set_names(script: ChatlScript, undeclared: SetUses, report: Report) -> None:
    """An undeclared set is allowed, so only one that looks like a typo is reported."""
    from difflib import get_close_matches

    declared = [*script.sets, *script.topics]
    for name, (file, line) in list(undeclared.items())[:_MOST_SUGGESTIONS]:
        for close in get_close_matches(name[:100], declared, n=1, cutoff=0.82):
            message = f"{name.lower()} is not declared; did you mean {close.lower()}?"
            report(file, line, "warning", message, "set")


def _check_topic_commands(script: ChatlScript, report: Report) -> None:
    entered = {GRUNT}
    is_any_entered = False
    faults = 0
    for rule in each_rule([rule for topic in script.topics.values() for rule in topic.rules]):
        for _, argument in (command for command in rule.commands if command[0] == "topic"):
            if len(argument) > 1 or not isinstance(argument[0], str):
                is_any_entered = True
                continue
            entered.add(name := topic_name(argument[0]))
            if name not in script.topics:
                faults += 1
                hint = did_you_mean(name, list(script.topics) if faults < _MOST_SUGGESTIONS else [])
                message = f"there is no topic {argument[0].strip():.60}{hint}"
                report(rule.file, rule.line.number, "error", message, "topic")
    for name, topic in script.topics.items():
        if topic.rules and not (topic.members or name in entered or is_any_entered):
            message = f"{name} is never entered: it has no keywords, and no ^topic names it"
            report(topic.file, topic.line, "warning", message, "unreachable")


def _check_hidden_rules(rules: list[ScriptRule], report: Report) -> None:
    certain: dict[tuple[str, Node], ScriptRule] = {}
    for rule in rules:
        _check_hidden_rules(rule.follow_ups, report)
        label = rule.line.label
        if label == "g":
            continue
        rivals = [(kind, p) for kind in (label, "u") for p in (rule.pattern, ALWAYS, (REST,))]
        if first := next(filter(None, map(certain.get, rivals)), None):
            message = f"never answers: {first.file}:{first.line.number} always answers before it"
            report(rule.file, rule.line.number, "warning", message, "unreachable")
        elif _always_answers(rule):
            certain[label, rule.pattern] = rule


def _always_answers(rule: ScriptRule) -> bool:
    can_fail = any(command[0] in ("fail", "calc", "define", "topic") for command in rule.commands)
    return not can_fail and any(isinstance(piece, str) and piece.strip() for piece in rule.reply)
