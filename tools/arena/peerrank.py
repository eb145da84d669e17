"""Walsh's PeerRank (2014), with each judge's accuracy measured against the known truth."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from .results import Player, Verdict

ALPHA = BETA = 0.1
_SETTLED = 1e-12
_MAX_STEPS = 5000


def peerrank(players: Sequence[Player], verdicts: Iterable[Verdict]) -> dict[str, float]:
    """A grade is the share of one judge's verdicts on a player that took it for a human."""
    calls: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for verdict in verdicts:
        for subject, as_human in verdict.calls().items():
            calls[subject, verdict.judge].append(as_human)

    truth = {player.id: float(player.kind == "human") for player in players}
    grades: dict[str, dict[str, float]] = {name: {} for name in truth}
    accuracy = dict.fromkeys(truth, 0.0)
    for (subject, judge), made in calls.items():
        grade = grades[subject][judge] = fmean(made)
        accuracy[judge] += (1 - abs(grade - truth[subject])) / len(players)

    means = {name: fmean(given.values()) if given else 0.0 for name, given in grades.items()}
    rank = means
    for _ in range(_MAX_STEPS):
        before, rank = rank, {}
        for name, given in grades.items():
            weight = sum(before[judge] for judge in given)
            weighted = sum(before[judge] * grade for judge, grade in given.items())
            # If every judge has rank zero, their grades are weighted equally.
            opinion = weighted / weight if weight else means[name]
            rank[name] = (1 - ALPHA - BETA) * before[name] + ALPHA * opinion + BETA * accuracy[name]
        if all(abs(rank[name] - before[name]) < _SETTLED for name in rank):
            break
    return rank
