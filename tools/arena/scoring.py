"""Who passed which test, by the rules of Walsh's "The Meta-Turing Test"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt

import msgspec

from .peerrank import peerrank
from .results import AnswerMark, Format, Player, Results, Test, Verdict

WINOGRAD_THRESHOLD = 0.9
SOUND_POOL = 12
_Z = 1.959963984540054


class Share(msgspec.Struct, frozen=True):
    count: int
    of: int
    share: float
    # Wilson's 95% score interval.
    interval: tuple[float, float]

    def reaches(self, threshold: float) -> bool:
        return self.of > 0 and self.share >= threshold


def share_of(outcomes: Iterable[bool]) -> Share:
    tally = Counter(outcomes)
    count, total = tally[True], tally.total()
    if not total:
        return Share(0, 0, 0.0, (0.0, 1.0))
    centre = count + _Z**2 / 2
    spread = _Z * sqrt(count * (total - count) / total + _Z**2 / 4)
    low, high = (round(abs(centre + side) / (total + _Z**2), 6) for side in (-spread, spread))
    return Share(count, total, count / total, (low, high))


class Winograd(msgspec.Struct):
    answered: Share
    people_on_its_questions: Share
    # Machines that fail the challenge and yet reached 90% on this player's questions.
    let_through: list[str]
    passes: bool


class Standing(msgspec.Struct, kw_only=True, omit_defaults=True):
    taken_for_human: float
    # The same share with its counts and interval.
    as_human: Share
    # Its own verdicts. In one-to-two every verdict is on both kinds, so the two are equal.
    right_on_humans: Share
    right_on_machines: Share
    # Wrong verdicts that those shares count as right, being on a machine that passes.
    excused: int
    forfeits: int
    winograd: Winograd | None = None


class MachineStanding(Standing, kw_only=True):
    passes_turing: bool
    passes_inverted: bool
    passes_meta: bool


class HumanStanding(Standing, kw_only=True):
    passes_reverse: bool


class Rank(msgspec.Struct):
    id: str
    score: float


class Scores(msgspec.Struct):
    format: Format
    test: Test
    threshold: float
    machines: dict[str, MachineStanding]
    humans: dict[str, HumanStanding]
    peerrank: list[Rank]
    # Verdicts and answers within a team.
    left_out: int
    warnings: list[str]
    provisional: bool


def score(results: Results, threshold: float = 1.0) -> Scores:
    players = {player.id: player for player in results.players}
    verdicts: list[Verdict] = [
        verdict
        for verdict in results.verdicts
        if not any(players[verdict.judge].sides_with(players[name]) for name in verdict.calls())
    ]
    answers = [a for a in results.answers if not players[a.setter].sides_with(players[a.answerer])]
    bar = threshold if results.format == "one-to-one" else 0.5

    received: dict[str, list[bool]] = {name: [] for name in players}
    for verdict in verdicts:
        if players[verdict.judge].kind == "human":
            for name, taken in verdict.calls().items():
                received[name].append(taken)
    as_human = {name: share_of(calls) for name, calls in received.items()}
    passing = {
        name for name in players if players[name].kind == "machine" and as_human[name].reaches(bar)
    }

    rights: dict[tuple[str, str], list[bool]] = defaultdict(list)
    excuses: Counter[str] = Counter()
    for verdict in verdicts:
        calls = verdict.calls()
        # Nobody is expected to spot a machine that people cannot.
        excused = not passing.isdisjoint(calls)
        for name, taken in calls.items():
            kind = players[name].kind
            rights[verdict.judge, kind].append(excused or taken == (kind == "human"))
            excuses[verdict.judge] += name in passing and taken

    winograd = _score_winograd(players, answers) if answers or results.test == "winograd" else {}
    forfeits = Counter(name for game in results.games for name in game.forfeited_by)
    machines, humans = {}, {}
    for name, player in players.items():
        on_humans, on_machines = share_of(rights[name, "human"]), share_of(rights[name, "machine"])
        standing = msgspec.structs.asdict(
            Standing(
                taken_for_human=as_human[name].share,
                as_human=as_human[name],
                right_on_humans=on_humans,
                right_on_machines=on_machines,
                excused=excuses[name],
                forfeits=forfeits[name],
                winograd=winograd.get(name),
            )
        )
        if player.kind == "human":
            as_machine = share_of(not taken for taken in received[name])
            humans[name] = HumanStanding(**standing, passes_reverse=as_machine.reaches(bar))
            continue
        judged = [share for share in (on_humans, on_machines) if share.of]
        judges_well = bool(judged) and all(share.reaches(threshold) for share in judged)
        machines[name] = MachineStanding(
            **standing,
            passes_turing=name in passing,
            passes_inverted=judges_well,
            passes_meta=name in passing and judges_well,
        )

    ranks = [Rank(name, round(x, 9)) for name, x in peerrank(results.players, verdicts).items()]
    return Scores(
        format=results.format,
        test=results.test,
        threshold=threshold,
        machines=machines,
        humans=humans,
        peerrank=sorted(ranks, key=lambda rank: (-rank.score, rank.id)),
        left_out=len(results.verdicts) - len(verdicts) + len(results.answers) - len(answers),
        warnings=pool_warnings(results.players) + _forfeit_warnings(results, forfeits),
        provisional=results.provisional,
    )


def _score_winograd(players: dict[str, Player], answers: list[AnswerMark]) -> dict[str, Winograd]:
    given: dict[str, list[bool]] = defaultdict(list)
    got: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        given[answer.answerer].append(answer.right)
        got[answer.setter][answer.answerer].append(answer.right)
    answered = {name: share_of(given[name]) for name in players}

    accurate = {name for name in players if answered[name].reaches(WINOGRAD_THRESHOLD)}
    standings = {}
    for setter in players:
        by_people: list[bool] = []
        let_through = []
        for name, rights in got[setter].items():
            if players[name].kind == "human":
                by_people += rights
            # One by one, not pooled: else replacing a weak machine could fail the setter.
            elif share_of(rights).reaches(WINOGRAD_THRESHOLD) and name not in accurate:
                let_through.append(name)
        people = share_of(by_people)
        passes = setter in accurate and people.reaches(WINOGRAD_THRESHOLD) and not let_through
        standings[setter] = Winograd(answered[setter], people, let_through, passes)
    return standings


def _forfeit_warnings(results: Results, forfeits: Counter[str]) -> list[str]:
    games = Counter(name for game in results.games for name in game.players)
    return [
        f"{player.id} forfeited {forfeits[player.id]} of its {games[player.id]} games."
        for player in results.players
        if player.kind == "machine" and forfeits[player.id]
    ]


def pool_warnings(players: Sequence[Player]) -> list[str]:
    kinds = Counter(player.kind for player in players)
    pool = f"people: {kinds['human']}, machines: {kinds['machine']}"
    warnings = []
    if kinds["human"] != kinds["machine"]:
        warnings.append(f"The pool is unequal ({pool}), so guessing the commoner kind pays.")
    if min(kinds["human"], kinds["machine"]) < SOUND_POOL:
        warnings.append(f"The pool has under a dozen of each ({pool}), so a pass says little.")
    return warnings
