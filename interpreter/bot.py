"""The library's bot."""

import os
from typing import TYPE_CHECKING

from ..knowledge.sources.files import BotSpec
from .engine import Engine
from .local import LocalTurns
from .reply import Reply

if TYPE_CHECKING:
    from ..knowledge.store import FileStore


class Bot:
    """A bot that answers in this process. Make one with `Bot.load`."""

    def __init__(self, turns: LocalTurns) -> None:
        self._turns = turns

    @classmethod
    def load(
        cls, bot: BotSpec = None, seed: int | None = None, store: "FileStore | None" = None
    ) -> "Bot":
        """Load a folder, a file, a zip, or a bundled bot by name. Raises BotError.

        The same seed gives the same conversation. Without a store, clients are remembered only
        as long as this object lives.
        """
        return cls(LocalTurns(Engine.load(bot, any_seed() if seed is None else seed), store))

    @property
    def name(self) -> str:
        return self._turns.engine.name

    def respond(self, text: str, client: str = "local", trace: bool = False) -> Reply:
        """Answer one input. Raises InputTooLong, and then changes nothing."""
        return self._turns.take(text, client, trace).reply


def any_seed() -> int:
    return int.from_bytes(os.urandom(4))
