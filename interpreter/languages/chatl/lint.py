"""Faults that show only once all of a bot's scripts have been read."""

import re
from collections.abc import Callable, Iterator

from ....knowledge.sources.problems import Severity, did_you_mean
from ...turn import SERVICE_ERROR
from .commands import topic_name
from .conditions import NAME, conditions_in
from .nodes import ALWAYS, CAPTURE, GRUNT, REST, Node, Template
from .script import ChatlScript, ScriptRule

# For each set's name, the file and line of a use.
SetUses = dict[str, tuple[str, int]]
Report = Callable[[str, int, Severity, str, str], None]

# Suggestions compare every pair of names, so a script full of faults gets only its first few.
_MOST_SUGGESTIONS = 50
_DOLLAR_NAME = re.compile(rf"\$({NAME})")


def each_rule(rules: list[ScriptRule]) -> Iterator[ScriptRule]:
    for rule in rules:
        yield rule
        yield from each_rule(rule.follow_ups)


def check_script(script: ChatlScript, undeclared: SetUses, report: Report) -> None:
    rules = list(each_rule([rule for topic in script.topics.values() for rule in topic.rules]))
    _check_topic_commands(script, rules, report)
    _check_dollar_names(rules, report)
    _check_service_names(script, rules, report)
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


def _check_dollar_names(rules: list[ScriptRule], report: Report) -> None:
    """In a reply, $gold is text. Where the script has such a predicate, that is likely a slip."""
    known = {SERVICE_ERROR}
    for rule in rules:
        known.update(_named_by(rule, "set", "unset", "get"))
        for test in (rule.pattern, *(each[1] for each in rule.commands if each[0] == "if")):
            known.update(name for name, *_ in conditions_in(test))
    for rule in (rule for rule in rules if "$" in rule.written_reply):
        for name in sorted(known.intersection(_DOLLAR_NAME.findall(" ".join(_texts(rule.reply))))):
            message = f"${name} is only text here: write ^get({name}) or ^set({name} value)"
            report(rule.file, rule.line.number, "warning", message, "predicate")


def _check_service_names(script: ChatlScript, rules: list[ScriptRule], report: Report) -> None:
    """One that bot.toml lacks may be a Python function, so only a likely typo is reported."""
    for rule in rules:
        for name in _named_by(rule, "service"):
            if name not in script.services and (hint := did_you_mean(name, script.services)):
                message = f"bot.toml has no service {name:.60}{hint}"
                report(rule.file, rule.line.number, "warning", message, "service")


def _named_by(rule: ScriptRule, *commands: str) -> Iterator[str]:
    for command, name, *_ in rule.commands:
        if command in commands and len(name) == 1 and isinstance(name[0], str):
            yield name[0].strip()


def _texts(template: Template) -> Iterator[str]:
    for piece in template:
        if isinstance(piece, str):
            yield piece
        elif piece[0] != CAPTURE:
            for argument in piece[2 if piece[0] == "if" else 1 :]:
                yield from _texts(argument)


def _check_topic_commands(script: ChatlScript, rules: list[ScriptRule], report: Report) -> None:
    entered = {GRUNT}
    is_any_entered = False
    faults = 0
    for rule in rules:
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
        has_way_in = topic.members or any(rule.event for rule in topic.rules)
        if topic.rules and not (has_way_in or name in entered or is_any_entered):
            message = f"{name} is never entered: it has no keywords, and no ^topic names it"
            report(topic.file, topic.line, "warning", message, "unreachable")


def _check_hidden_rules(rules: list[ScriptRule], report: Report) -> None:
    certain: dict[tuple[str, Node], ScriptRule] = {}
    for rule in rules:
        _check_hidden_rules(rule.follow_ups, report)
        label = f"e: {rule.event}" if rule.event else rule.line.label
        if label == "g":
            continue
        kinds = [label] if rule.event else [label, "u"]
        rivals = [(kind, p) for kind in kinds for p in (rule.pattern, ALWAYS, (REST,))]
        if first := next(filter(None, map(certain.get, rivals)), None):
            message = f"never answers: {first.file}:{first.line.number} always answers before it"
            report(rule.file, rule.line.number, "warning", message, "unreachable")
        elif _always_answers(rule):
            certain[label, rule.pattern] = rule


def _always_answers(rule: ScriptRule) -> bool:
    if any(each[0] in ("fail", "calc", "define", "topic", "service") for each in rule.commands):
        return False
    return bool(rule.event) or any(isinstance(piece, str) and piece.strip() for piece in rule.reply)
