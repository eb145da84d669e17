"""The contest file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from ...knowledge.errors import DinahError
from .documents import (
    VERSION,
    FieldError,
    convert,
    parse_toml,
    read_text,
    refuse_newer_version,
    toml_line,
)
from .results import Format, Kind, Player, Team, Test, require_distinct

MAX_PLAYERS = 100
_DAY = 24 * 60 * 60

Name = Annotated[str, Meta(min_length=1, max_length=80)]
Seconds = Annotated[float, Meta(ge=0, le=_DAY)]
Span = Annotated[float, Meta(gt=0, le=_DAY)]


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Person(_Section, frozen=True):
    id: Name
    team: Team = None


class Machine(_Section, frozen=True):
    id: Name
    team: Team = None
    # A Dinah bot to load. With `aitp`, which of that server's bots to ask.
    bot: str = ""
    aitp: str = ""
    openai: str = ""
    model: str = ""
    persona: str = ""
    # The environment variable that holds the API key or AITP token.
    key_env: str = ""
    judge: Literal["builtin", "self"] | None = None
    timeout_seconds: Span = 60
    imitates_adult: bool = False

    @property
    def judges_itself(self) -> bool:
        return self.judge == "self" if self.judge else bool(self.openai)


class Topics(_Section, frozen=True):
    set_by: Literal["nobody", "organiser", "players"] = "nobody"
    subjects: list[Name] = []
    every_minutes: Span = 5


class Pace(_Section, frozen=True):
    think_seconds: Seconds = 4
    characters_per_second: Annotated[float, Meta(gt=0)] = 6
    break_seconds: Seconds = 10
    patience_seconds: Span = 300


class WinogradRules(_Section, frozen=True):
    words: list[Annotated[list[Name], Meta(min_length=1, max_length=4)]] = []
    pairs: Annotated[int, Meta(ge=1, le=20)] = 1


class Contest(_Section, frozen=True, kw_only=True):
    version: int = VERSION
    title: Annotated[str, Meta(max_length=200)] = "The imitation game"
    test: Test = "meta"
    format: Format = "one-to-one"
    minutes: Span | Literal["open"] = 30
    exchanges: Annotated[int, Meta(ge=1, le=500)] = 100
    rounds: Annotated[int, Meta(ge=1, le=1000)] | None = None
    threshold: Annotated[float, Meta(gt=0, le=1)] | Literal["strict"] = "strict"
    adults_only: bool = False
    seed: int | None = None
    people: Annotated[list[Name | Person], Meta(min_length=1)]
    machines: Annotated[list[Machine], Meta(min_length=1)]
    topics: Topics = Topics()
    pace: Pace = Pace()
    winograd: WinogradRules = WinogradRules()

    @property
    def players(self) -> list[Player]:
        people = (Person(entry) if isinstance(entry, str) else entry for entry in self.people)
        return [
            *(Player(person.id, "human", person.team) for person in people),
            *(Player(machine.id, "machine", machine.team) for machine in self.machines),
        ]

    @property
    def pass_mark(self) -> float:
        return 1.0 if self.threshold == "strict" else self.threshold

    @property
    def seconds(self) -> float | None:
        return None if self.minutes == "open" else self.minutes * 60

    @property
    def is_chat(self) -> bool:
        return self.test not in ("winograd", "lovelace")

    def judges(self, kind: Kind) -> bool:
        if self.test in ("turing", "reverse"):
            return kind == "human"
        if self.test == "inverted":
            return kind == "machine"
        return self.test != "winograd"


def read_contest(path: Path) -> Contest:
    table = parse_toml(path, read_text(path))
    refuse_newer_version(path, table.get("version"))
    with locating_errors(path):
        contest = convert(table, Contest)
        _check_players(contest)
        _check_rules(contest)
        for number, machine in enumerate(contest.machines):
            _check_machine(machine, f"machines[{number}]", contest.adults_only)
    return contest


@contextmanager
def locating_errors(path: Path) -> Iterator[None]:
    """Adds the contest file and the line to a FieldError."""
    try:
        yield
    except FieldError as error:
        line = toml_line(read_text(path), error.field)
        raise DinahError(f"{path}:{line}: {error}" if line else f"{path}: {error}") from error


def _check_players(contest: Contest) -> None:
    fields = [f"people[{number}]" for number in range(len(contest.people))]
    fields += [f"machines[{number}].id" for number in range(len(contest.machines))]
    if len(fields) > MAX_PLAYERS:
        raise FieldError("people", f"a contest takes at most {MAX_PLAYERS} people and machines")
    require_distinct(zip(fields, (player.id for player in contest.players), strict=True))


def _check_rules(contest: Contest) -> None:
    topics = contest.topics
    if not contest.is_chat and contest.format != "one-to-one":
        raise FieldError("format", f"the test {contest.test!r} is played one-to-one")
    if contest.test == "winograd" and not contest.winograd.words:
        raise FieldError("winograd.words", 'give words to use, such as [["kite", "tree"]]')
    if not contest.is_chat:
        return
    if topics.set_by == "players" and contest.minutes == "open":
        raise FieldError("topics.set_by", 'a game has no halves when minutes is "open"')
    if topics.set_by == "nobody" and topics.subjects:
        raise FieldError("topics.subjects", 'remove these, or use them with set_by = "organiser"')


def _check_machine(machine: Machine, field: str, adults_only: bool) -> None:
    if not (machine.bot or machine.aitp or machine.openai):
        raise FieldError(field, "give one of bot, aitp and openai")
    if machine.openai:
        if machine.bot or machine.aitp:
            raise FieldError(f"{field}.openai", "this cannot be combined with bot or aitp")
        if not machine.model:
            raise FieldError(f"{field}.model", "name the model that the endpoint should use")
    elif machine.model or machine.persona:
        setting = "model" if machine.model else "persona"
        raise FieldError(f"{field}.{setting}", "this goes only with openai")
    if adults_only and not machine.imitates_adult:
        problem = "with adults_only, set this to true to declare that the machine plays an adult"
        raise FieldError(f"{field}.imitates_adult", problem)
