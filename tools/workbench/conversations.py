"""The conversations of a log, for browsing."""

import msgspec

from ...interpreter.engine import Engine
from ..onslaught.changes import is_answered
from ..onslaught.replay import ReplayedTurn


class Summary(msgspec.Struct):
    client: str
    opening: str
    # Where in the log its last turn stands.
    position: int = 0
    turns: int = 0
    fallbacks: int = 0
    # Whether it holds the text that was searched for.
    is_found: bool = False


class Conversations:
    """Observes a replay."""

    def __init__(self, search: str) -> None:
        self._search = search.casefold()
        self._clients: dict[str, Summary] = {}

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None:
        if client := turn.entry.client:
            summary = self._clients.setdefault(client, Summary(client, turn.entry.text))
            summary.position = turn.positions[-1]
            summary.turns += 1
            summary.fallbacks += not is_answered(turn.outcome)
            summary.is_found |= self._search in f"{client} {turn.entry.text}".casefold()

    def merge(self, other: "Conversations") -> None:
        self._clients |= {key: found for key, found in other._clients.items() if found.is_found}

    def latest_first(self) -> list[Summary]:
        return sorted(self._clients.values(), key=lambda summary: -summary.position)
