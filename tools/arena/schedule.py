"""Who meets whom, in rounds.

A round's games all start at once. Were a game to start as soon as its players were free, the
length of the wait would show whether the other is a person.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, product
from random import Random

from .contest import Contest
from .documents import FieldError
from .results import Player
from .state import Game

MAX_GAMES = 5000

# In one-to-two: the judge, the human, the machine.
Meeting = tuple[Player, ...]


def meetings(contest: Contest) -> list[Meeting]:
    """Every game that the contest allows."""
    players = contest.players
    candidates: list[Meeting]
    if contest.format == "one-to-one":
        candidates = [
            pair
            for pair in combinations(players, 2)
            if contest.test == "winograd" or any(contest.judges(player.kind) for player in pair)
        ]
    else:
        judges = [player for player in players if contest.judges(player.kind)]
        people = [player for player in players if player.kind == "human"]
        machines = [player for player in players if player.kind == "machine"]
        candidates = list(product(judges, people, machines))
    allowed = [
        meeting
        for meeting in candidates
        if not any(one.sides_with(other) for one, other in combinations(meeting, 2))
    ]
    if not allowed:
        raise FieldError("people", "no game is possible: add players, or split up the teams")
    games = min(len(allowed), (contest.rounds or len(allowed)) * len(contest.people))
    if games > MAX_GAMES:
        raise FieldError("rounds", f"that would be over {MAX_GAMES} games; set fewer rounds")
    return allowed


def plan_rounds(
    contest: Contest, random: Random, absent: Collection[str] = (), past: Sequence[Game] = ()
) -> list[list[Meeting]]:
    """The rounds after the `past` games. A person plays one game a round; a machine any number."""
    limit = contest.rounds and contest.rounds - (past[-1].round if past else 0)
    if limit == 0:
        return []
    players = contest.players
    over = {_meeting_of(game, players) for game in past}
    everything = [
        meeting
        for meeting in meetings(contest)
        if meeting not in over and not any(player.id in absent for player in meeting)
    ]
    random.shuffle(everything)
    waiting: dict[str, dict[Meeting, frozenset[str]]] = {}
    machines_only = []
    for meeting in everything:
        people = frozenset(player.id for player in meeting if player.kind == "human")
        for person in sorted(people):
            waiting.setdefault(person, {})[meeting] = people
        if not people:
            machines_only.append(meeting)

    rounds: list[list[Meeting]] = []
    played = Counter(role for meeting in over for role in _roles(meeting))
    while any(waiting.values()) and len(rounds) != limit:
        busy: set[str] = set()
        rounds.append([])
        for person in random.sample(list(waiting), len(waiting)):
            free = {game: its for game, its in waiting[person].items() if busy.isdisjoint(its)}
            if not free:
                continue
            meeting = _choose(free, played, contest.rounds is not None, random)
            rounds[-1].append(meeting)
            played.update(_roles(meeting))
            busy |= free[meeting]
            for name in free[meeting]:
                del waiting[name][meeting]

    if machines_only and not rounds:
        return [machines_only]
    for number, meeting in enumerate(machines_only):
        rounds[number % len(rounds)].append(meeting)
    return rounds


def _meeting_of(game: Game, players: list[Player]) -> Meeting:
    """In the order that `meetings` gives, whatever the sides."""
    seated = [seat.player for seat in game.seats]
    meeting = [player for player in players if player.id in seated]
    if len(meeting) > 2:
        meeting.sort(key=lambda player: player.id != seated[0])
    return tuple(meeting)


def _roles(meeting: Meeting) -> list[tuple[str, int]]:
    return [(player.id, seat if len(meeting) > 2 else 0) for seat, player in enumerate(meeting)]


def _choose(
    free: dict[Meeting, frozenset[str]],
    played: Counter[tuple[str, int]],
    limited: bool,
    random: Random,
) -> Meeting:
    """With limited rounds, a person meets people about as often as machines, whatever the pool."""
    sizes = Counter(map(len, free.values()))
    # A game of two people can be drawn by either of them.
    weights = [(1 if limited else count) / size for size, count in sizes.items()]
    (size,) = random.choices(list(sizes), weights)
    return min(
        (meeting for meeting, people in free.items() if len(people) == size),
        key=lambda meeting: sum(played[role] for role in _roles(meeting)),
    )
