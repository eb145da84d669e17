"""Finding the `+~function(arguments) +` statements in a template, and checking their calls."""

import re
from bisect import bisect_left
from collections.abc import Callable

from ....knowledge.sources.problems import did_you_mean
from .functions import CONSTANTS, FUNCTIONS
from .nodes import Node, Nodes
from .patterns import BadPattern, read_pattern

BLOCKS = {"ifeq": 2, "randomsent": 0, "randomeval": 0, "narration": 0, "elsneq": 0, "endai": 0}

# The plus that ends one statement may also begin the next.
_UNOPENED = re.compile(r"\s*+~(?=[A-Za-z_]\w*+\()")
_OPENING = re.compile(r"\+~(?=[A-Za-z_'])|\+\s++~(?=[A-Za-z_]\w*+\()")
_CLOSING = re.compile(r"\s*+(?:\+(?!~)|\Z)|\s*+(?=\+~)")
# A quotation mark that is not followed by what may follow an argument is an apostrophe.
_STRING = re.compile(r"\s*+'((?:[^']|'(?!\s*+[,)+]))*+)'")
_INTEGER = re.compile(r"\s*+([0-9]+)")
_NAME = re.compile(r"\s*+~?([A-Za-z_]\w*+)(\s*+\()?")
_SEPARATOR = re.compile(r"\s*+([,)])")

Warn = Callable[[int, str], None]


class BadTemplate(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class StatementReader:
    def __init__(self, text: str, first_line: int, deepest: int, warn: Warn) -> None:
        self._text = text
        self._first_line = first_line
        self._line_ends = [end.start() for end in re.finditer("\n", text)]
        self._deepest = deepest
        self._warn = warn
        self._at = 0

    def read(self) -> tuple[list[str], Nodes]:
        """The statements, and the texts before, between and after them. Raises BadTemplate."""
        text = self._text
        texts, statements = [], []
        while opening := _UNOPENED.match(text, self._at) or _OPENING.search(text, self._at):
            texts.append(text[self._at : opening.start()])
            self._at = opening.end()
            statements.append(self._expression(0))
            if not self._take(_CLOSING):
                self._warn(self._line(), "the statement does not end with '+'")
        return [*texts, text[self._at :]], statements

    def _line(self) -> int:
        return self._first_line + bisect_left(self._line_ends, self._at)

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        found = token.match(self._text, self._at)
        if found:
            self._at = found.end()
        return found

    def _expected(self, what: str) -> BadTemplate:
        ahead = self._text[self._at :].strip().partition("\n")[0][:30]
        if ahead.startswith("'"):
            return BadTemplate(self._line(), f"the string {ahead} is not closed")
        found = repr(ahead) if ahead else "the end of the paragraph"
        return BadTemplate(self._line(), f"expected {what}, found {found}")

    def _expression(self, depth: int) -> Node:
        if depth > self._deepest:
            raise BadTemplate(self._line(), f"calls are nested more than {self._deepest} deep")
        if constant := self._take(_STRING) or self._take(_INTEGER):
            return "string", constant[1].replace("''", "'").replace("\n", " ")
        if not (call := self._take(_NAME)):
            raise self._expected("a function, a number or a 'string'")
        name, line = call[1].lower(), self._line()
        if name not in FUNCTIONS and name not in BLOCKS:
            hint = did_you_mean(name, [*FUNCTIONS, *BLOCKS])
            kind = "function" if call[2] else "name"
            raise BadTemplate(line, f"unknown {kind} {call[1][:60]!r}{hint}")
        if not call[2] and name not in CONSTANTS:
            raise BadTemplate(line, f"{name} is a function: write {name}(...)")
        if name in BLOCKS and depth:
            raise BadTemplate(line, f"{name}() marks a block, and cannot be an argument")
        arguments = self._arguments(name, depth) if call[2] else []
        _check_count(name, len(arguments), line)
        if name == "star" and arguments[1][0] == "string":
            try:
                arguments[1] = "string", read_pattern(arguments[1][1])
            except BadPattern as error:
                raise BadTemplate(line, f"in star(): {error}") from error
        return "call", name, arguments, line

    def _arguments(self, name: str, depth: int) -> Nodes:
        arguments: Nodes = []
        separator = _SEPARATOR.match(self._text, self._at)
        if separator and separator[1] == ")":
            self._at = separator.end()
            return arguments
        while True:
            arguments.append(self._expression(depth + 1))
            if not (separator := self._take(_SEPARATOR)):
                raise self._expected(f"',' or the ')' of {name}(")
            if separator[1] == ")":
                return arguments


def _check_count(name: str, given: int, line: int) -> None:
    counts = (BLOCKS[name],) if name in BLOCKS else FUNCTIONS[name].counts
    if given not in counts:
        wanted = f"{' or '.join(map(str, counts))} argument{'s' * (counts != (1,))}"
        raise BadTemplate(line, f"{name}() takes {wanted}, not {given}")
