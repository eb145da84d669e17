"""What a running contest remembers. These records are stored, so fields may only be added."""

from typing import Literal

import msgspec

from .results import Format, Kind, Player, Test

StepKind = Literal["chat", "topic", "constraints", "story", "pair", "answer"]


class Question(msgspec.Struct):
    text: str
    options: list[str]
    # The index of the right option.
    key: int


class GameMessage(msgspec.Struct, omit_defaults=True):
    kind: StepKind
    # The author's seat, or None for the organiser.
    seat: int | None
    text: str
    # When, on the game's clock, the other player may see it.
    due: float
    questions: list[Question] = []
    right: bool | None = None


class Thread(msgspec.Struct):
    """One conversation. The first seat opens it."""

    seats: tuple[int, int]
    messages: list[GameMessage] = []

    @property
    def moves(self) -> int:
        return sum(message.seat is not None for message in self.messages)

    def other(self, seat: int) -> int:
        return self.seats[self.seats[0] == seat]


class Seat(msgspec.Struct):
    player: str
    kind: Kind
    alias: str
    judges: bool
    # For a judge who has decided: "human" or "machine", or in one-to-two the alias picked.
    verdict: str | None = None
    reasons: list[str] = []
    # Why the player forfeited, if it did.
    forfeit: str = ""
    active_at: float = 0.0
    # For a witness: its replies' delays before they were levelled, and their sum afterwards.
    own_delays: list[float] = []
    total_delay: float = 0.0


class Game(msgspec.Struct):
    number: int
    round: int
    # Random. It seeds the game's random choices, and the client names given to its machines.
    key: str
    seats: list[Seat]
    threads: list[Thread]
    phase: Literal["planned", "playing", "deciding", "done", "void"] = "planned"
    # Seconds of play. It stands still while the server is down.
    clock: float = 0.0
    listed_topics: int = 0

    @property
    def is_live(self) -> bool:
        return self.phase in ("playing", "deciding")


class Entrant(msgspec.Struct):
    token: str
    status: Literal["invited", "joined", "left"] = "invited"


class ContestState(msgspec.Struct):
    organiser_token: str
    test: Test
    format: Format
    players: list[Player]
    entrants: dict[str, Entrant] = {}
    stage: Literal["lobby", "round", "break", "over"] = "lobby"
    round: int = 0
    published: bool = False
    # By how many seconds people's latest messages overran the pace, for each task.
    overruns: dict[str, list[float]] = {}
    # The people whom the planned games leave out.
    absent: list[str] = []
