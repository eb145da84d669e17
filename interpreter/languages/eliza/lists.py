"""Reading the nested lists that Weizenbaum's scripts are written in."""

import re
from typing import NamedTuple

from .script import ScriptWriter

_TOKEN = re.compile(r"[()=]|[^\s()=]+")
# A script needs four levels.
_DEEPEST = 20


class List(NamedTuple):
    line: int
    items: "list[List | str]"


class _Token(NamedTuple):
    line: int
    text: str
    starts_line: bool


class BadScript(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def read_lists(text: str, writer: ScriptWriter) -> list[List]:
    """The outermost lists. Unbalanced brackets skip only the rule that they are in."""
    tokens = [
        _Token(number, found[0], found.start() == 0)
        for number, line in enumerate(text.split("\n"), 1)
        for found in _TOKEN.finditer(line.partition(";")[0])
    ]
    try:
        return _nest(tokens)
    except BadScript:
        pass
    # Go by the layout instead: a rule starts with a bracket in the first column, and a word.
    starts = [
        at
        for at, token in enumerate(tokens[:-1])
        if token.starts_line and token.text == "(" and tokens[at + 1].text != "("
    ]
    lists = []
    for start, stop in zip([0, *starts], [*starts, len(tokens)], strict=True):
        try:
            lists += _nest(tokens[start:stop])
        except BadScript as error:
            writer.error(error.line, f"{error} (the rule is skipped)")
            if start == 0:
                lists.append(List(error.line, []))  # In place of the greeting.
    return lists


def _nest(tokens: list[_Token]) -> list[List]:
    outermost: list[List] = []
    stack: list[List] = []
    for line, text, _ in tokens:
        if text == "(":
            if len(stack) == _DEEPEST:
                raise BadScript(stack[0].line, f"brackets are nested more than {_DEEPEST} deep")
            opened = List(line, [])
            if stack:
                stack[-1].items.append(opened)
            else:
                outermost.append(opened)
            stack.append(opened)
        elif not stack:
            if text == ")":
                raise BadScript(line, "this ')' closes no '('")
            if text.upper() != "START":
                raise BadScript(line, f"{text[:40]!r} stands outside any rule")
        elif text == ")":
            stack.pop()
        else:
            stack[-1].items.append(text)
    if stack:
        raise BadScript(stack[0].line, "a '(' in the rule that starts here is never closed by ')'")
    return outermost


def write(items: "list[List | str]") -> str:
    return " ".join(item if isinstance(item, str) else f"({write(item.items)})" for item in items)
