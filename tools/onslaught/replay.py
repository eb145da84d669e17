"""The replay: one bot or two answer every entry of a spool, and an observer sees each turn."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, Self, TypeVar

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...logs.formats import LogEntry
from .player import ReplayedBot, open_engine
from .spool import Spool, read_shard
from .workers import Workers


@dataclass(slots=True)
class ReplayedTurn:
    entry: LogEntry
    # Where in the log the entry stands.
    positions: list[int]
    # None: the input is past the bot's limit, so a server would refuse it.
    outcome: Outcome | None
    # What the old bot did, if there is one.
    before: Outcome | None = None
    # Earlier turns left the two bots with different memories of this client.
    diverged: bool = False


class Observer(Protocol):
    """Sees the turns of one shard, a client's in order, and is then merged with the others."""

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None: ...

    def merge(self, other: Self) -> None: ...


AnyObserver = TypeVar("AnyObserver", bound=Observer)

# Bounds the memory that one much-repeated line can take.
_POSITIONS_HELD = 1024


@dataclass(frozen=True)
class Replay:
    brain: Path
    seed: int = 0
    old_brain: Path | None = None
    # Leave out the dialog log's turns with other bots.
    only_bot: str = ""

    @property
    def engine(self) -> Engine:
        return open_engine(self.brain, self.seed)

    @property
    def old_engine(self) -> Engine | None:
        return open_engine(self.old_brain, self.seed) if self.old_brain else None

    def followed_by(self, brain: Path) -> "Replay":
        """A replay that compares another bot with this one."""
        return replace(self, brain=brain, old_brain=self.brain)

    def wants(self, entry: LogEntry) -> bool:
        return not self.only_bot or entry.bot in ("", self.only_bot)

    def run(
        self,
        spool: Spool,
        new_observer: Callable[[], AnyObserver],
        workers: Workers,
        title: str = "Replaying",
    ) -> AnyObserver:
        for brain in filter(None, (self.brain, self.old_brain)):
            open_engine(brain, self.seed)
        whole = new_observer()
        for part in workers.map(title, partial(self._run_shard, new_observer), spool.shards()):
            whole.merge(part)
        return whole

    def _run_shard(self, new_observer: Callable[[], AnyObserver], shard: Path) -> AnyObserver:
        observer, engine, old_engine = new_observer(), self.engine, self.old_engine
        player = ReplayedBot(engine)
        old_player = ReplayedBot(old_engine) if old_engine else None

        def play(entry: LogEntry, positions: list[int]) -> None:
            turn = ReplayedTurn(entry, positions, None)
            if old_player:
                turn.diverged = player.record(entry) != old_player.record(entry)
                turn.before = old_player.play(entry)
            turn.outcome = player.play(entry)
            # These only build the client's memory: nobody saw a reply to them.
            if not (entry.retold or entry.event == ""):
                observer.see(turn, engine, old_engine)

        # A line with no client and no time is the same turn wherever it stands: play it once.
        lone: defaultdict[str, list[int]] = defaultdict(list)
        for position, entry in read_shard(shard):
            if entry.client or entry.time is not None:
                if self.wants(entry):
                    play(entry, [position])
            else:
                lone[entry.text].append(position)
                if len(lone[entry.text]) == _POSITIONS_HELD:
                    play(entry, lone.pop(entry.text))
        for text, positions in lone.items():
            play(LogEntry(text), positions)
        return observer
