"""The results file: who played, and what each judge decided."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from ...knowledge.errors import DinahError
from ...knowledge.sources.problems import did_you_mean
from .documents import VERSION, FieldError, convert, parse_json, read_text, refuse_newer_version

Kind = Literal["human", "machine"]
Format = Literal["one-to-one", "one-to-two"]
Test = Literal["turing", "inverted", "meta", "reverse", "winograd", "lovelace"]
Team = str | int | None

TEST_NAMES: dict[Test, str] = {
    "turing": "Turing test",
    "inverted": "inverted Turing test",
    "meta": "meta-Turing test",
    "reverse": "reverse Turing test",
    "winograd": "meta-Winograd challenge",
    "lovelace": "meta-Lovelace test",
}


class Player(msgspec.Struct, frozen=True, omit_defaults=True):
    id: Annotated[str, msgspec.Meta(min_length=1)]
    kind: Kind
    team: Team = None

    def sides_with(self, other: "Player") -> bool:
        teamed = self.team not in (None, "") and str(self.team) == str(other.team)
        return self.id == other.id or (teamed and other.team is not None)


class SingleVerdict(msgspec.Struct, frozen=True):
    judge: str
    subject: str
    says: Kind

    def calls(self) -> dict[str, bool]:
        """For each player judged, whether it was taken for a human."""
        return {self.subject: self.says == "human"}


class PairVerdict(msgspec.Struct, frozen=True):
    judge: str
    human: str
    machine: str
    picked: str

    def calls(self) -> dict[str, bool]:
        return {player: player == self.picked for player in (self.human, self.machine)}


Verdict = SingleVerdict | PairVerdict


class AnswerMark(msgspec.Struct, frozen=True):
    """Whether a player got one question of a Winograd pair right."""

    setter: str
    answerer: str
    right: bool


class Said(msgspec.Struct, frozen=True):
    # Empty for the organiser.
    by: str
    text: str


class GameTranscript(msgspec.Struct, omit_defaults=True):
    round: int
    players: list[str]
    conversations: list[list[Said]]
    # Verdicts, a machine judge's reasons and forfeits, in words.
    notes: list[str] = []
    forfeited_by: list[str] = []


class Results(msgspec.Struct, kw_only=True):
    version: int = VERSION
    title: str = ""
    test: Test = "meta"
    # The contest was still going on.
    provisional: bool = False
    format: Format
    players: list[Player]
    # Verdicts, whose shape depends on the format.
    verdicts: list[Any]
    answers: list[AnswerMark] = []
    games: list[GameTranscript] = []


def read_results(path: Path) -> Results:
    document = parse_json(path, read_text(path))
    if not isinstance(document, dict):
        raise DinahError(f"{path}: expected an object with format, players and verdicts")
    refuse_newer_version(path, document.get("version"))
    try:
        return check_results(document)
    except FieldError as error:
        raise DinahError(f"{path}: {error}") from error


def check_results(document: dict[str, Any]) -> Results:
    results = convert(document, Results)
    require_distinct((f"players[{n}].id", player.id) for n, player in enumerate(results.players))
    for number, entry in enumerate(document["players"]):
        # Other fields are allowed, but a misspelt team would silently change the scores.
        for key in entry.keys() - set(Player.__struct_fields__):
            if "team" not in entry and sorted(key.lower().removesuffix("s")) == sorted("team"):
                raise FieldError(f"players[{number}].{key}", "did you mean team?")
    kinds = {player.id: player.kind for player in results.players}
    results.verdicts = [
        _check_verdict(entry, f"verdicts[{number}]", results.format, kinds)
        for number, entry in enumerate(results.verdicts)
    ]
    for number, answer in enumerate(results.answers):
        _require_players(answer, ("setter", "answerer"), f"answers[{number}]", kinds)
    return results


def require_distinct(ids: Iterable[tuple[str, str]]) -> None:
    first: dict[str, str] = {}
    for field, name in ids:
        if first.setdefault(name, field) != field:
            raise FieldError(field, f"duplicate id {name!r}, already used at {first[name]}")


def _check_verdict(entry: Any, field: str, format: Format, kinds: dict[str, Kind]) -> Verdict:
    if format == "one-to-one":
        single = convert(entry, SingleVerdict, field)
        _require_players(single, ("judge", "subject"), field, kinds)
        return single
    pair = convert(entry, PairVerdict, field)
    _require_players(pair, ("judge", "human", "machine", "picked"), field, kinds)
    for role, name in (("human", pair.human), ("machine", pair.machine)):
        if kinds[name] != role:
            raise FieldError(f"{field}.{role}", f"{name!r} is a {kinds[name]}, not a {role}")
    if pair.picked not in (pair.human, pair.machine):
        problem = f"expected {pair.human!r} or {pair.machine!r}, got {pair.picked!r}"
        raise FieldError(f"{field}.picked", problem)
    return pair


def _require_players(
    entry: object, roles: Iterable[str], field: str, kinds: dict[str, Kind]
) -> None:
    for role in roles:
        name = getattr(entry, role)
        if name not in kinds:
            hint = did_you_mean(name, list(kinds), "{!r}")
            raise FieldError(f"{field}.{role}", f"{name[:80]!r} is not among the players{hint}")
