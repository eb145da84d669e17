"""Reading a script of regular expressions from TOML, and finding its faults."""

import math
import re
import string
import tomllib
import unicodedata
from itertools import pairwise
from typing import Any

import regex

from ....knowledge.sources.problems import did_you_mean
from ....normalize.words import only_text, tidy
from ..literals import count_literals, literal_text, split_pattern
from .regex_script import PHRASE_END, RegexRule, RegexRules, ReplyFrame
from .script import ScriptWriter

_SCRIPT_KEYS = ["greeting", "otherwise", "reflect", "rule"]
_RULE_KEYS = ["pattern", "replies", "rank", "memory"]
_RULE_HEADER = re.compile(r"\s*\[\[\s*rule\s*\]\]")
# `regex` writes counted repeats out, so nested ones could fill the memory.
_MOST_REPEATS = 10_000
_LONGEST_PATTERN = 10_000


class _BadValue(Exception):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def read_regex_script(text: str, writer: ScriptWriter) -> RegexRules:
    script = RegexRules(writer.file)
    lines = text.split("\n")
    try:
        table = tomllib.loads(text.replace("\xa0", " "))  # As pasted from a web page.
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else len(text.rstrip().split("\n"))
        hint = "; write patterns in 'single quotes'" if "'\\'" in str(error) else ""
        writer.error(line, f"not valid TOML: {error}{hint} (the script is skipped)")
        return script
    for key, value in table.items():
        line = _line_of(lines, key, 0, len(lines))
        try:
            _read_setting(script, key, value, line, writer)
        except _BadValue as error:
            writer.error(line, str(error))
    if isinstance(table.get("rule"), list):
        script.rules = _read_rules(table["rule"], lines, writer)
    return script


def _line_of(lines: list[str], key: str, start: int, stop: int) -> int:
    """The line that sets a key, found by searching because tomllib reports no positions."""
    sets_key = re.compile(rf"[\s\[{{\"']*{re.escape(key)}[\"']?\s*[=\].]").match
    return next((at for at in range(start, stop) if sets_key(lines[at])), start) + 1


def _read_setting(
    script: RegexRules, key: str, value: Any, line: int, writer: ScriptWriter
) -> None:
    if key == "greeting":
        writer.greet(_text(key, value))
    elif key == "otherwise":
        script.otherwise = _texts(key, value)
        script.otherwise_rule = writer.add_rule(line, "(otherwise)", catch_all=True)
    elif key == "reflect":
        if not isinstance(value, dict):
            raise _BadValue(key, "`reflect` must be a table of words")
        pairs = {_plain(tidy(word)).lower(): _text(word, other) for word, other in value.items()}
        script.reflect = {word: other for word, other in pairs.items() if word}
    elif key != "rule":
        raise _BadValue(key, f"a script has no {key!r:.60}{did_you_mean(key, _SCRIPT_KEYS)}")
    elif not isinstance(value, list):
        raise _BadValue(key, "each rule starts with [[rule]], in two pairs of brackets")


def _read_rules(tables: list[Any], lines: list[str], writer: ScriptWriter) -> list[RegexRule]:
    starts = [at for at, line in enumerate(lines) if _RULE_HEADER.match(line)]
    if len(starts) != len(tables):  # Inline tables.
        starts = [at for at, line in enumerate(lines) for _ in re.findall(r"\bpattern\s*=", line)]
    starts = [*starts, *[0] * len(tables)][: len(tables)]
    ranked: list[tuple[float, int, int, RegexRule]] = []
    for table, start, stop in zip(tables, starts, [*starts[1:], len(lines)], strict=False):
        try:
            rule = _read_rule(table)
        except _BadValue as error:
            writer.error(_line_of(lines, error.key, start, stop), f"{error} (the rule is skipped)")
            continue
        line = _line_of(lines, "pattern", start, stop)
        rule.id = writer.add_rule(line, rule.pattern, catch_all=rule.is_catch_all)
        ranked.append((-table.get("rank", 0), len(ranked), line, rule))
        if cause := _why_unmatchable(rule.pattern):
            writer.warn(line, f"it may never match: {cause}", "never fires")
    ranked.sort()
    winners: dict[str, int] = {}
    for *_, line, rule in ranked:
        if winners.setdefault(rule.pattern, line) != line:
            message = f"duplicate: the rule at line {winners[rule.pattern]} always answers first"
            writer.warn(line, message, "duplicate")
    return [rule for *_, rule in ranked]


def _read_rule(table: Any) -> RegexRule:
    if not isinstance(table, dict):
        raise _BadValue("rule", "a rule is a table with a `pattern` and `replies`")
    for key in table:
        if key in _SCRIPT_KEYS:
            raise _BadValue(key, f"`{key}` must come before the first [[rule]]")
        if key not in _RULE_KEYS:
            raise _BadValue(key, f"a rule has no {key!r:.60}{did_you_mean(key, _RULE_KEYS)}")
    for key in ("pattern", "replies"):
        if key not in table:
            raise _BadValue(key, f"the rule has no `{key}`")
    if type(table.get("rank", 0)) not in (int, float):
        raise _BadValue("rank", "`rank` must be a number")
    pattern = _plain(_text("pattern", table["pattern"]))
    if "\b" in table["pattern"]:
        raise _BadValue("pattern", r"""in "double quotes" \b is a backspace: use 'single' ones""")
    compiled = _compile(pattern)
    replies = [_frame("replies", text, compiled) for text in _texts("replies", table["replies"])]
    memory = None
    if "memory" in table:
        memory = _frame("memory", _text("memory", table["memory"]), compiled)
    return RegexRule(0, pattern, not count_literals(pattern), replies, memory)


def _compile(pattern: str) -> Any:
    if len(pattern) > _LONGEST_PATTERN:
        raise _BadValue("pattern", f"the pattern is longer than {_LONGEST_PATTERN} characters")
    counts = re.findall(r"\{\s*0*(\d{1,12})", re.sub(r"\\x\{\w*\}", "", pattern))
    if math.prod(max(1, int(count)) for count in counts) > _MOST_REPEATS:
        raise _BadValue("pattern", f"the counted repeats multiply to more than {_MOST_REPEATS}")
    try:
        return regex.compile(pattern)
    except Exception as error:  # Its parser lets errors of several other kinds through.
        raise _BadValue("pattern", f"bad pattern: {error}") from error


def _why_unmatchable(pattern: str) -> str | None:
    literal = literal_text(pattern)
    if literal != literal.lower() and "(?i" not in pattern:
        return "patterns are searched for in lower-case text"
    for (text, is_literal), (following, _) in pairwise([*split_pattern(pattern), ("", True)]):
        if is_literal and following not in ("?", "*") and (mark := PHRASE_END.search(text)):
            return f"the input is cut at {mark[0]!r}, so no phrase holds one"
    return None


def _frame(key: str, text: str, compiled: Any) -> ReplyFrame:
    """Not `str.format`, which would let a script read Python attributes."""
    try:
        fields = list(string.Formatter().parse(text))
    except ValueError as error:
        raise _BadValue(key, f"in {text!r:.60}: {error}; write {{{{ for a bracket") from error
    numbers = {str(number): number for number in range(compiled.groups)}
    numbers |= {name: number - 1 for name, number in compiled.groupindex.items()}
    pieces: list[str | int] = []
    for literal, name, form, conversion in fields:
        pieces.append(literal)
        if name is None:
            continue
        name = name or str(sum(isinstance(piece, int) for piece in pieces))
        if form or conversion or name not in numbers:
            groups = f"{compiled.groups} group{'s' * (compiled.groups != 1)}"
            message = f"{text!r:.60} uses {{{name:.20}}}, but the pattern has {groups}"
            raise _BadValue(key, f"{message}, and a gap is only a number from {{0}} or a name")
        pieces.append(numbers[name])
    return ReplyFrame(text, pieces)


def _plain(text: str) -> str:
    return text.replace("’", "'")


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _BadValue(key, f"`{key:.60}` must be text in quotes")
    return unicodedata.normalize("NFC", only_text(value))


def _texts(key: str, value: Any) -> list[str]:
    values = [value] if isinstance(value, str) else value
    if not (isinstance(values, list) and values and all(isinstance(v, str) for v in values)):
        raise _BadValue(key, f"`{key}` must be a list of one or more texts in quotes")
    return [_text(key, each) for each in values]
