from collections import Counter
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.tools.arena.contest import Contest
from dinah.tools.arena.documents import FieldError
from dinah.tools.arena.game import new_game
from dinah.tools.arena.schedule import meetings, plan_rounds


def contest_of(people, machines, team=lambda n: None, **settings):
    table = {
        "people": [{"id": f"h{n}", "team": team(n)} for n in range(people)],
        "machines": [{"id": f"m{n}", "team": team(n), "bot": "x"} for n in range(machines)],
    }
    return msgspec.convert(table | settings, Contest)


@pytest.mark.parametrize(
    ("test", "format", "games"),
    [
        ("meta", "one-to-one", {"hh": 3, "hm": 6, "mm": 1}),
        ("turing", "one-to-one", {"hh": 3, "hm": 6}),
        ("reverse", "one-to-one", {"hh": 3, "hm": 6}),
        ("inverted", "one-to-one", {"hm": 6, "mm": 1}),
        ("meta", "one-to-two", {"hhm": 12, "mhm": 6}),
        ("turing", "one-to-two", {"hhm": 12}),
        ("inverted", "one-to-two", {"mhm": 6}),
    ],
)
def test_the_test_decides_who_meets(test, format, games):
    found = meetings(contest_of(3, 2, test=test, format=format))
    assert Counter("".join(player.id[0] for player in game) for game in found) == games


@given(st.integers(3, 6), st.integers(3, 5), st.sampled_from(["one-to-one", "one-to-two"]))
def test_every_game_is_played_once_outside_teams_with_nobody_in_two_places(
    people, machines, format
):
    contest = contest_of(people, machines, lambda n: "x" if n < 2 else None, format=format)
    rounds = plan_rounds(contest, Random(1))
    assert Counter(game for games in rounds for game in games) == Counter(meetings(contest))
    for games in rounds:
        assert all(sum(player.team == "x" for player in game) < 2 for game in games)
        seated = [player.id for game in games for player in game if player.kind == "human"]
        assert len(seated) == len(set(seated))


def test_in_a_big_class_everyone_plays_each_round_and_meets_machines_half_the_time():
    rounds = plan_rounds(contest_of(30, 8, rounds=6), Random(1))
    met = Counter(
        other.kind
        for games in rounds
        for game in games
        for player, other in (game, game[::-1])
        if player.kind == "human"
    )
    assert met.total() == 30 * 6
    assert 0.4 < met["machine"] / met.total() < 0.6


@pytest.mark.parametrize(("format", "seat"), [("one-to-one", 0), ("one-to-two", 1)])
def test_sides_are_random(format, seat):
    contest = contest_of(2, 1, format=format)
    meeting = next(game for game in meetings(contest) if game[-1].kind == "machine")
    aliases = list("abc")[: len(meeting)]
    games = [new_game(contest, 1, 1, meeting, aliases, Random(seed)) for seed in range(200)]
    assert 80 < sum(game.seats[seat].kind == "machine" for game in games) < 120


def test_an_impossible_or_endless_contest_is_refused():
    with pytest.raises(FieldError, match="people: no game is possible"):
        meetings(contest_of(2, 2, lambda n: "x"))
    with pytest.raises(FieldError, match="rounds: that would be over 5000 games"):
        meetings(contest_of(30, 12, format="one-to-two"))
