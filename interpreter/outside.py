"""How a turn asks for an answer that it would have to wait for."""

from collections.abc import Mapping
from typing import Literal

import msgspec


class Call(msgspec.Struct, frozen=True):
    # "service": `target` is its name, `arguments` the call's text.
    # "bot": `target` is another bot on this server, `arguments` the one query.
    # "command": `target` is a command that the operator listed, `arguments` what follows it.
    # "meaning": `target` is the path of the brain, `arguments` the texts to match.
    kind: Literal["service", "bot", "command", "meaning"]
    target: str
    arguments: tuple[str, ...]
    # Its place among the turn's calls, so that asking the same thing twice is two calls.
    number: int
    # For a service: its placeholders' values, or for a Python function, all the predicates.
    fields: tuple[tuple[str, str], ...] = ()


class Result(msgspec.Struct, frozen=True):
    text: str = ""
    predicates: dict[str, str | None] = {}
    # Why the call failed, if it did.
    error: str = ""


Answers = Mapping[Call, Result]


class NeedsAnswer(Exception):
    """The turn stopped, changing nothing. Fetch the answer and run the turn again with it."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.call = call
