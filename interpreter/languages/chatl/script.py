"""Reading a bot's CHAT-L files into sets, topics and rules, and reporting what is wrong."""

import re
from dataclasses import dataclass, field

from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import Severity, did_you_mean
from ....normalize.words import normal_form
from ...brain.builder import BrainBuilder
from ...rule import EVENT_NAME
from . import nodes
from .nodes import Node, ScriptError, Template
from .patterns import SET_NAME, PatternReader
from .reader import DECLARATIONS, EVENT, FOLLOW_UPS, LABELS, LabelledLine, read_lines
from .templates import TemplateReader

_LABEL_LIST = "topic:, synonym:, s:, ?:, u:, g:, or a: to f:"
_EVENT_PATTERN = re.compile(rf"\( ?({EVENT_NAME.pattern})(?: AND (.*\S))? ?\)")


@dataclass
class ScriptRule:
    file: str
    line: LabelledLine
    written_pattern: str
    pattern: Node
    written_reply: str
    reply: Template
    commands: list[Node]
    follow_ups: list["ScriptRule"] = field(default_factory=list)
    # In lower case. The pattern then holds only conditions.
    event: str = ""


@dataclass
class Declaration:
    """A synonym set or a topic."""

    file: str
    line: int
    members: list[Node] = field(default_factory=list)
    rules: list[ScriptRule] = field(default_factory=list)

    @property
    def is_general(self) -> bool:
        return (nodes.STAR,) in self.members


class ChatlScript:
    def __init__(self, builder: BrainBuilder) -> None:
        self._builder = builder
        self._most_depth = builder.settings.limits.template_depth
        self.services = list(builder.settings.services)
        self.sets: dict[str, Declaration] = {}
        self.topics: dict[str, Declaration] = {}
        self._file = ""
        self._topic: Declaration | None = None
        # The list that takes the next rule of each level. A broken rule's follow-ups are dropped.
        self._levels: list[list[ScriptRule]] = []

    def read(self, source: Source) -> None:
        self._file, self._topic, self._levels = source.name, None, []
        for line in read_lines(self._builder.text(source)):
            try:
                if line.label in DECLARATIONS:
                    self._declare(line)
                elif line.label in LABELS:
                    self._add_rule(line)
                else:
                    self._refuse(line)
            except ScriptError as error:
                self._report(line, "error", str(error), "syntax")

    def _report(self, line: LabelledLine, severity: Severity, message: str, kind: str) -> None:
        self._builder.report(self._file, line.number, severity, message, kind)

    def _refuse(self, line: LabelledLine) -> None:
        if line.label:
            self._levels = [*self._levels[:1], []] if self._levels else []
            raise ScriptError(f"there is no label {line.label}: (a line starts with {_LABEL_LIST})")
        if line.text:
            hint = did_you_mean(line.text.split()[0].lower(), ["topic:", "synonym:"])
            raise ScriptError(
                f"a line starts with {_LABEL_LIST}, or is indented to continue a reply{hint}"
            )
        self._report(line, "warning", "no rule follows this #! sample", "sample")

    def _pattern_reader(self, line: LabelledLine, text: str) -> PatternReader:
        def warn(message: str) -> None:
            self._report(line, "warning", message, "pattern")

        return PatternReader(text, self._builder.normalizer, warn)

    def _declare(self, line: LabelledLine) -> None:
        is_topic = line.label == "topic"
        declaration = Declaration(self._file, line.number)
        name = SET_NAME.match(line.text)
        if name:
            table = self.topics if is_topic else self.sets
            first = table.setdefault(normal_form(name[0]), declaration)
            if first is not declaration:
                message = f"{name[0]} is also declared at {first.file}:{first.line}: both count"
                self._report(line, "warning", message, "duplicate")
            declaration = first
        if is_topic:
            self._topic, self._levels = declaration, [declaration.rules]
        form = f"write it as {line.label}: ~name (words)"
        if not name:
            raise ScriptError(f"the {line.label} needs a name that starts with ~: {form}")
        if is_topic and name[0] == line.text:
            return
        before, listed, after = _split(line, f"the words must be in parentheses: {form}")
        if before != name[0] or after:
            raise ScriptError(f"{after or before[name.end() :].strip()!r:.60} is extra: {form}")
        members = self._pattern_reader(line, listed).members()
        if not is_topic and (nodes.STAR,) in members:
            raise ScriptError("a synonym set cannot hold *")
        declaration.members += members

    def _add_rule(self, line: LabelledLine) -> None:
        level = FOLLOW_UPS.index(line.label) + 1 if line.label in FOLLOW_UPS else 0
        is_event = line.label == EVENT and level >= len(self._levels)
        if is_event:
            level = 0
            if self._topic is None:
                outside = Declaration(self._file, line.number)
                self._levels = [self.topics.setdefault(nodes.NO_TOPIC, outside).rules]
        elif self._topic is None and not (level and self._levels):
            self._levels = []
            raise ScriptError("a rule must come after a topic: line in its file")
        elif line.label == EVENT:
            self._check_follow_up(line, self._levels[level - 1][-1:])
        if level >= len(self._levels):
            above = f"{FOLLOW_UPS[level - 2]}: line" if level > 1 else "responder or gambit"
            raise ScriptError(f"the follow-up {line.label}: has no {above} above it")
        follow_ups: list[ScriptRule] = []
        self._levels[level + 1 :] = [follow_ups]
        rule = self._read_rule(line, is_event)
        rule.follow_ups = follow_ups
        self._levels[level].append(rule)

    def _check_follow_up(self, line: LabelledLine, above: list[ScriptRule]) -> None:
        if not line.is_indented and any(rule.line.is_indented for rule in above):
            message = "this e: follows up the d: above: indent it, or if it is an event, move it"
            self._report(line, "warning", message, "event")

    def _read_event(self, line: LabelledLine, written: str) -> tuple[str, Node]:
        found = _EVENT_PATTERN.fullmatch(written)
        if found is None or not _needs_no_sentence(
            pattern := self._pattern_reader(line, f"({found[2] or ''})").pattern()
        ):
            raise ScriptError(
                "an event is e: (name) or e: (name AND $condition), "
                "and the follow-up e: has no d: line above it"
            )
        if line.samples:
            self._report(line, "warning", "no #! sample can raise an event", "sample")
            line.samples = []
        return found[1].lower(), pattern

    def _read_rule(self, line: LabelledLine, is_event: bool) -> ScriptRule:
        written, pattern, reply, event = "", nodes.ALWAYS, line.text, ""
        if line.label != "g":
            missing = f"{line.label}: must be followed by a pattern in parentheses"
            if not line.text.startswith("("):
                raise ScriptError(missing)
            _, written, reply = _split(line, missing)
            if is_event:
                event, pattern = self._read_event(line, written)
            else:
                pattern = self._pattern_reader(line, written).pattern()
            if reply.startswith(")"):
                raise ScriptError("the pattern has a ) that closes nothing")
        captures = nodes.most_captures(pattern)
        reader = TemplateReader(reply, captures, self._most_depth)
        template = reader.template()
        if reader.highest_capture > captures:
            message = (
                f"*{reader.highest_capture} is always empty, as the pattern captures {captures} "
                r"(write \* for an asterisk)"
            )
            self._report(line, "warning", message, "star")
        if not (template or event):
            self._report(line, "warning", "the rule says nothing, so it never answers", "empty")
        commands = reader.commands
        return ScriptRule(self._file, line, written, pattern, reply, template, commands, [], event)


def _needs_no_sentence(node: Node) -> bool:
    if node[0] in (nodes.ANY, nodes.ALL, nodes.ROW, nodes.NOT):
        return all(map(_needs_no_sentence, node[1:]))
    return node[0] == nodes.TEST and node[1] in (nodes.PREDICATE, "current")


def _split(line: LabelledLine, if_missing: str) -> tuple[str, str, str]:
    if "(" not in line.text:
        raise ScriptError(if_missing)
    parts = line.split()
    if parts is None:
        raise ScriptError("a parenthesis opens here and is never closed: a ) is missing")
    return parts
