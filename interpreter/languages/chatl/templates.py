"""Reading a reply: text, captures and commands."""

import re

from ....knowledge.sources.problems import did_you_mean
from ...markup.media import safe_url
from .commands import COMMANDS
from .conditions import read_condition
from .nodes import CAPTURE, Node, ScriptError, Template

_TOKEN = re.compile(r"\\[\\*^#|()]|\^[A-Za-z]+\(?|\*[0-9]{0,3}|[()|]|[^\\^*()|]+|.")
_ENDS_IN_OPERAND = re.compile(r"[\w)] ?$")
_ACTION_NAME = re.compile(r"[\w.-]+")
# The commands that have parts with | between, and how each is written.
_FORMS = {
    "random": "^random(a | b | c)",
    "if": "^if($condition | then | otherwise)",
    "button": "^button(text | what it sends)",
    "link": "^link(text | address)",
}


class TemplateReader:
    """Raises ScriptError."""

    def __init__(self, text: str, captures: int, most_depth: int) -> None:
        self._tokens = _TOKEN.findall(text)[::-1]
        self._captures = captures
        self._most_depth = most_depth
        # For lint: the highest capture that the reply uses, and each command in it.
        self.highest_capture = 0
        self.commands: list[Node] = []

    def template(self) -> Template:
        return self._arguments("", 0, in_sum=False)[0]

    def _arguments(self, command: str, depth: int, in_sum: bool) -> list[Template]:
        """Up to the parenthesis that closes the command."""
        arguments: list[list[str | Node]] = [[]]
        open_brackets = 0
        while self._tokens:
            token = self._tokens.pop()
            if command and not open_brackets and token == ")":
                break
            if command in _FORMS and not open_brackets and token == "|":
                arguments.append([])
                continue
            open_brackets += (token == "(") - (token == ")")
            pieces = arguments[-1]
            piece = self._piece(token, pieces, depth, in_sum)
            if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                pieces[-1] += piece
            else:
                pieces.append(piece)
        else:
            if command:
                raise ScriptError(f"^{command}( is never closed")
        return [tuple(pieces) for pieces in arguments]

    def _piece(self, token: str, before: list[str | Node], depth: int, in_sum: bool) -> str | Node:
        if token[0] == "*":
            number = int(token[1:] or 1)
            if in_sum and (token == "*" or _multiplies(before, number > self._captures)):
                return token
            if number == 0:
                raise ScriptError("captures are numbered from *1")
            self.highest_capture = max(self.highest_capture, number)
            return CAPTURE, number - 1
        if token[0] == "^" and token[-1] == "(":
            return self._command(token[1:-1].lower(), depth + 1, in_sum)
        if token[0] == "^" and token[1:].lower() in COMMANDS:
            raise ScriptError(f"{token} needs parentheses straight after it: {token}(...)")
        return token[1] if token[0] == "\\" and len(token) == 2 else token

    def _command(self, name: str, depth: int, in_sum: bool) -> Node:
        if name not in COMMANDS:
            hint = did_you_mean(name, list(COMMANDS), "^{}")
            raise ScriptError(f"there is no command ^{name:.60}{hint}")
        if depth > self._most_depth:
            raise ScriptError(f"commands are nested more than {self._most_depth} deep")
        in_sum = name == "calc" or (in_sum and name in ("random", "if"))
        parts = self._arguments(name, depth, in_sum)
        self.commands.append((name, *_checked(name, parts)))
        return self.commands[-1]


def _checked(name: str, parts: list[Template]) -> list[Template]:
    """A command's arguments, as its function takes them."""
    is_empty = len(parts) == 1 and _is_blank(parts[0])
    if name == "message" and not is_empty:
        raise ScriptError("^message() takes nothing between its parentheses")
    if is_empty and name not in ("fail", "message"):
        raise ScriptError(f"^{name}() needs something between its parentheses")
    if name in ("set", "service", "action"):
        parts = _name_and_value(parts[0])
    first, *others = parts
    start = first[0] if first and isinstance(first[0], str) else ""
    if name == "action" and not (len(first) == 1 and _ACTION_NAME.fullmatch(start)):
        raise ScriptError("^action starts with a name that is written out: ^action(give *1)")
    counts = (2, 3) if name == "if" else (1, 2)
    if name in ("if", "button", "link") and (_is_blank(first) or len(parts) not in counts):
        raise ScriptError(rf"write it as {_FORMS[name]}, and \| for a bar in the text")
    if name == "if":
        return [read_condition(start, len(first) > 1), first[1:], *[*others, ()][:2]]
    address = "".join(piece for piece in parts[-1][:1] if isinstance(piece, str)).strip()
    if name == "link" and address and not safe_url(address):
        raise ScriptError("a link's address must be relative, or http, https, mailto or tel")
    return parts


def _is_blank(template: Template) -> bool:
    return all(isinstance(piece, str) and piece.isspace() for piece in template)


def _multiplies(before: list[str | Node], is_no_capture: bool) -> bool:
    """Whether a * in ^calc is an operator: in 3*2, and in 3**2 if there is no capture *2."""
    last = next((p for p in reversed(before) if not (isinstance(p, str) and p.isspace())), "")
    if not isinstance(last, str):
        return True
    return bool(_ENDS_IN_OPERAND.search(last[-2:])) or (last[-1:] == "*" and is_no_capture)


def _name_and_value(argument: Template) -> list[Template]:
    """Splits an argument at the first space that the author wrote, never in a capture."""
    for place, piece in enumerate(argument):
        if isinstance(piece, str):
            name, space, value = (piece if place else piece.lstrip()).partition(" ")
            if space:
                return [(*argument[:place], name.rstrip(",")), (value, *argument[place + 1 :])]
    return [argument, ()]
