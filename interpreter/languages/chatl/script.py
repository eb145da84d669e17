"""Reading a bot's CHAT-L files into sets, topics and rules, and reporting what is wrong."""

from dataclasses import dataclass, field

from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import Severity, did_you_mean
from ....normalize.words import normal_form
from ...brain.builder import BrainBuilder
from . import nodes
from .nodes import Node, ScriptError, Template
from .patterns import SET_NAME, PatternReader
from .reader import DECLARATIONS, FOLLOW_UPS, LABELS, LabelledLine, read_lines
from .templates import TemplateReader

_LABEL_LIST = "topic:, synonym:, s:, ?:, u:, g:, or a: to f:"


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
        if self._topic is None:
            raise ScriptError("a rule must come after a topic: line in its file")
        level = FOLLOW_UPS.index(line.label) + 1 if line.label in FOLLOW_UPS else 0
        if level >= len(self._levels):
            above = f"{FOLLOW_UPS[level - 2]}: line" if level > 1 else "responder or gambit"
            raise ScriptError(f"the follow-up {line.label}: has no {above} above it")
        follow_ups: list[ScriptRule] = []
        self._levels[level + 1 :] = [follow_ups]
        rule = self._read_rule(line)
        rule.follow_ups = follow_ups
        self._levels[level].append(rule)

    def _read_rule(self, line: LabelledLine) -> ScriptRule:
        written, pattern, reply = "", nodes.ALWAYS, line.text
        if line.label != "g":
            missing = f"{line.label}: must be followed by a pattern in parentheses"
            if not line.text.startswith("("):
                raise ScriptError(missing)
            _, written, reply = _split(line, missing)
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
        if not template:
            self._report(line, "warning", "the rule says nothing, so it never answers", "empty")
        return ScriptRule(self._file, line, written, pattern, reply, template, reader.commands)


def _split(line: LabelledLine, if_missing: str) -> tuple[str, str, str]:
    if "(" not in line.text:
        raise ScriptError(if_missing)
    parts = line.split()
    if parts is None:
        raise ScriptError("a parenthesis opens here and is never closed: a ) is missing")
    return parts
