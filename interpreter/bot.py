"""The library's bot."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any

from ..knowledge.errors import DinahError
from ..knowledge.sources.files import BotSpec
from .engine import Engine
from .local import LocalTurns
from .outside import Call, Result
from .predicates import Value, as_text
from .reply import Reply
from .request import TurnRequest
from .rule import EVENT_NAME
from .saves import read_save, write_save

if TYPE_CHECKING:
    from ..knowledge.store import FileStore
    from .functions import Function


class Bot:
    """A bot that answers in this process. Make one with `Bot.load`."""

    def __init__(self, turns: LocalTurns) -> None:
        self._turns = turns

    @classmethod
    def load(
        cls,
        bot: BotSpec = None,
        seed: int | None = None,
        store: "FileStore | None" = None,
        services: "Mapping[str, Function] | None" = None,
    ) -> "Bot":
        """Load a folder, a file, a zip, or a bundled bot by name. Raises BotError.

        The same seed gives the same conversation. Without a store, clients are remembered only
        as long as this object lives.
        """
        engine = Engine.load(bot, any_seed() if seed is None else seed)
        if not services:
            return cls(LocalTurns(engine, store))
        from .functions import call_function

        engine.functions = functions = dict(services)
        for name, function in functions.items():
            if not callable(function):
                raise DinahError(f"the service {name!r} is not a function")

        def fetch(call: Call) -> Result:
            if call.target not in functions:
                return Result(error="the library calls only the functions that it is given")
            return call_function(functions[call.target], call)

        return cls(LocalTurns(engine, store, fetch))

    @property
    def name(self) -> str:
        return self._turns.engine.name

    def respond(
        self,
        text: str,
        client: str = "local",
        trace: bool = False,
        *,
        predicates: Mapping[str, Value] | None = None,
        now: datetime | None = None,
    ) -> Reply:
        """Answer one input. If it raises, as for an input that is too long, nothing changes."""
        return self._take(TurnRequest(text, client, trace=trace), predicates, now)

    def event(
        self,
        name: str,
        client: str = "local",
        trace: bool = False,
        *,
        predicates: Mapping[str, Value] | None = None,
        now: datetime | None = None,
    ) -> Reply:
        """Let the bot speak first. The text is empty if no rule takes the event."""
        if name and not EVENT_NAME.fullmatch(name):
            raise DinahError(f"an event's name is one word of up to 100 characters: {name!r:.60}")
        return self._take(TurnRequest("", client, trace=trace, event=name), predicates, now)

    def set_predicates(self, client: str, predicates: Mapping[str, Value]) -> None:
        """With no turn, so that the history and `<that>` stay. None unsets."""
        self.event("", client, predicates=predicates)

    def predicates(self, client: str = "local") -> dict[str, str]:
        return self._turns.engine.predicates_of(self._turns.record(client))

    def snapshot(self) -> dict[str, Any]:
        """All that the bot remembers of every client, as plain JSON data."""
        return write_save(self._turns.snapshot())

    def restore(self, save: Mapping[str, Any]) -> None:
        """Go back to a snapshot. Clients met since are gone."""
        self._turns.restore(read_save(save))

    def _take(
        self, request: TurnRequest, predicates: Mapping[str, Value] | None, now: datetime | None
    ) -> Reply:
        if predicates is not None:
            request.predicates = as_text(predicates)
        if now is not None:
            request.now = now.replace(tzinfo=now.tzinfo or self._turns.engine.zone).timestamp()
        return self._turns.take(request).reply


def any_seed() -> int:
    return int.from_bytes(os.urandom(4))
