"""The conversations of a log, for browsing."""

import msgspec

from ...interpreter.engine import Engine
from ..admin.text import holds
from ..onslaught.changes import is_answered
from ..onslaught.replay import ReplayedTurn


class Summary(msgspec.Struct):
    client: str
    opening: str
    # Of its last turn.
    position: int = 0
    time: float | None = None
    turns: int = 0
    fallbacks: int = 0


class Conversations:
    """Observes a replay."""

    def __init__(self) -> None:
        self._clients: dict[str, Summary] = {}
        # Inputs, logged replies and replayed ones.
        self._said: dict[str, set[str]] = {}

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None:
        entry = turn.entry
        if client := entry.client:
            summary = self._clients.setdefault(client, Summary(client, entry.text))
            summary.opening = summary.opening or entry.text
            summary.position, summary.time = turn.positions[-1], entry.time
            summary.turns += 1
            summary.fallbacks += not is_answered(turn.outcome)
            reply = turn.outcome.reply.text if turn.outcome else ""
            self._said.setdefault(client, set()).update((entry.text, entry.reply or "", reply))

    def merge(self, other: "Conversations") -> None:
        self._clients |= other._clients
        self._said |= other._said

    def holding(self, text: str) -> list[Summary]:
        """The latest first."""
        found = (each for key, each in self._clients.items() if holds(text, key, *self._said[key]))
        return sorted(found, key=lambda summary: (-(summary.time or 0), -summary.position))
