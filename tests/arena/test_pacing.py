"""Timing must not tell a machine from a person."""

from random import Random
from statistics import fmean, median, quantiles

import msgspec
import pytest

from dinah.tools.arena.contest import Contest, Pace
from dinah.tools.arena.game import Play, new_game
from dinah.tools.arena.pacing import Pacer

MACHINES = [{"id": "m", "bot": "x"}]
CONTEST = msgspec.convert(
    {"people": ["ann", "ben"], "machines": MACHINES, "format": "one-to-two", "exchanges": 6},
    Contest,
)


@pytest.mark.parametrize("slowest", [3, 60])
def test_machines_come_to_have_the_same_spread_of_delays_as_people(slowest):
    pacer, random = Pacer(Pace(), {}), Random(1)
    people, machines = [], []
    for _ in range(2000):
        people.append(pacer.delay("human", "chat", "x" * 30, random.uniform(1, slowest), random))
        machines.append(pacer.delay("machine", "chat", "x" * 30, 0.01, random))
    assert quantiles(machines) == pytest.approx(quantiles(people), rel=0.15)


def waits_in_a_game(pacer, random, seconds, lengths):
    """How long the judge waited for each of the machine's replies, and of the person's."""
    game = new_game(CONTEST, 1, 1, tuple(CONTEST.players), list("abc"), random)
    game.key, game.phase = str(random.random()), "playing"
    play = Play(CONTEST, game, pacer)
    roles = ["judge", *(seat.kind for seat in game.seats[1:])]

    def next_move(thread):
        began = thread.messages[-1].due if thread.messages else 0
        seat = thread.seats[thread.moves % 2]
        return began + seconds[roles[seat]] * random.lognormvariate(0, 0.5), seat

    moves = dict(enumerate(map(next_move, game.threads)))
    while moves:
        number = min(moves, key=moves.get)
        (game.clock, seat), thread = moves.pop(number), game.threads[number]
        play.move(seat, thread, "x" * round(lengths[roles[seat]] * random.uniform(0.5, 1.5)))
        if thread.moves < 2 * CONTEST.exchanges:
            moves[number] = next_move(thread)
    waits = {}
    for role, thread in zip(roles[1:], game.threads, strict=True):
        dues = [message.due for message in thread.messages]
        waits[role] = [reply - asked for asked, reply in zip(dues[::2], dues[1::2], strict=True)]
    return waits["machine"], waits["human"]


@pytest.mark.parametrize("first_round", [True, False])
@pytest.mark.parametrize("judge", [2, 60])
@pytest.mark.parametrize(
    ("person", "machine", "machine_s_length"),
    [(5, 0.1, 30), (30, 0.1, 30), (8, 0.1, 200), (8, 30, 30)],
    ids=["quick person", "slow person", "wordy machine", "slow machine"],
)
def test_the_slower_witness_is_the_machine_in_about_half_of_200_games(
    first_round, judge, person, machine, machine_s_length
):
    seconds = {"judge": judge, "human": person, "machine": machine}
    lengths = {"judge": 30, "human": 30, "machine": machine_s_length}
    random, overruns = Random(1), {}
    games = [
        waits_in_a_game(Pacer(Pace(), {} if first_round else overruns), random, seconds, lengths)
        for _ in range(200)
    ]
    for average, leeway in ((fmean, 20), (median, 30)):
        slower = sum(average(its) > average(theirs) for its, theirs in games)
        assert slower == pytest.approx(100, abs=leeway)
