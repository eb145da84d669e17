"""How a turn asks for an answer that it would have to wait for."""

from collections.abc import Mapping
from typing import Literal

import msgspec


class Call(msgspec.Struct, frozen=True):
    # "service": `target` is a key of the bot's `settings.services`, `arguments` the one query.
    # "bot": `target` is another bot on this server, `arguments` the one query.
    # "command": `target` is a command that the operator listed, `arguments` what follows it.
    # "meaning": `target` is the path of the brain, `arguments` the texts to match.
    kind: Literal["service", "bot", "command", "meaning"]
    target: str
    arguments: tuple[str, ...]
    # Its place among the turn's calls, so that asking the same thing twice is two calls.
    number: int


# None stands for a call that failed.
Answers = Mapping[Call, str | None]


class NeedsAnswer(Exception):
    """The turn stopped, changing nothing. Fetch the answer and run the turn again with it."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.call = call
