"""Weighing a transcript.

Each finding has a weight: above zero it points to a machine, below to a person. What a few
hand-written rules could get right, such as a sum, earns little credit.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from .probes import Probe, probe_in
from .reading import Choice, is_echo, mentions, read_choice, sentences, words

# High enough that one wrong answer does not make a player a machine.
MACHINE_ABOVE = 1.5
SURE_BEYOND = 4.0

# The weight of a right answer, and of a miss.
_WEIGHTS = {"sense": (-0.7, 1.0), "sum": (-0.2, 0.6), "recall": (-0.7, 1.5)}
_HABIT_WEIGHT = 1.0
_HABIT_CAP = 3
_STOCK_WORDS = 4
_STORY_WORDS = 12
_REASONS = 4


class Utterance(NamedTuple):
    mine: bool
    text: str


class Exchange(NamedTuple):
    question: str
    reply: str
    probe: Probe | None

    @property
    def choice(self) -> Choice:
        if not self.probe or not self.probe.right:
            return Choice.NONE
        if self.probe.wrong:
            return read_choice(self.probe.text, self.reply, self.probe.right, self.probe.wrong)
        found = any(mentions(self.reply, word) for word in self.probe.right)
        return Choice.RIGHT if found else Choice.NONE


class Finding(NamedTuple):
    weight: float
    text: str


class Assessment(NamedTuple):
    findings: list[Finding]

    @property
    def weight(self) -> float:
        return sum(finding.weight for finding in self.findings)

    @property
    def is_machine(self) -> bool:
        return self.weight > MACHINE_ABOVE

    @property
    def reasons(self) -> list[str]:
        strongest = sorted(self.findings, key=lambda finding: -abs(finding.weight))
        reasons = [finding.text for finding in strongest[:_REASONS]]
        if len(strongest) > _REASONS:
            reasons.append(f"(The strongest {_REASONS} of {len(strongest)} findings.)")
        return reasons or ["There was nothing to go on."]


def exchanges_of(transcript: Sequence[Utterance]) -> list[Exchange]:
    """Each of the judge's messages that got a reply."""
    exchanges = []
    asked: set[Probe] = set()
    for line, following in pairwise(transcript):
        if line.mine and not following.mine:
            probe = probe_in(line.text, asked)
            asked.update([probe] if probe else [])
            exchanges.append(Exchange(line.text, following.text, probe))
    return exchanges


def assess(transcript: Sequence[Utterance]) -> Assessment:
    exchanges = exchanges_of(transcript)
    # A second try replaces the first.
    latest = {exchange.probe: exchange for exchange in exchanges if exchange.probe}
    return Assessment(
        [
            *list(_echoes(exchanges))[:_HABIT_CAP],
            *list(_stock_replies(exchanges))[:_HABIT_CAP],
            *_answers(latest),
            *_winograd_pairs(latest),
            *_stories(latest),
        ]
    )


def _echoes(exchanges: list[Exchange]) -> Iterator[Finding]:
    for exchange in exchanges:
        if exchange.choice is Choice.NONE and is_echo(exchange.question, exchange.reply):
            yield Finding(_HABIT_WEIGHT, f"It echoed my words: “{exchange.reply}”")


def _stock_replies(exchanges: list[Exchange]) -> Iterator[Finding]:
    """A sentence that was used before, in place of an answer to something else."""
    seen: list[tuple[object, str]] = []
    for exchange in exchanges:
        occasion = exchange.probe or exchange.question
        long = (s for s in sentences(exchange.reply) if len(words(s)) >= _STOCK_WORDS)
        said = {" ".join(words(sentence)): sentence for sentence in long}
        for plain, sentence in said.items() if exchange.choice is Choice.NONE else ():
            if any(when != occasion and ratio(plain, old) >= 92 for when, old in seen):
                yield Finding(_HABIT_WEIGHT, f"It reused a stock reply: “{sentence}”")
                break
        seen += [(occasion, plain) for plain in said]


def _answers(latest: dict[Probe, Exchange]) -> Iterator[Finding]:
    for probe, exchange in latest.items():
        if probe.kind in _WEIGHTS:
            yield from _mark(probe, exchange.choice, *_WEIGHTS[probe.kind])


def _mark(probe: Probe, choice: Choice, credit: float, blame: float) -> Iterator[Finding]:
    recall = probe.kind == "recall"
    if choice is Choice.RIGHT:
        yield Finding(credit, f"It {'remembered' if recall else 'answered'} “{probe.text}”")
    elif choice is not Choice.UNCLEAR:
        yield Finding(blame, f"It {'had forgotten' if recall else 'missed'} “{probe.text}”")


def _winograd_pairs(latest: dict[Probe, Exchange]) -> Iterator[Finding]:
    pairs: dict[str, dict[Probe, Choice]] = defaultdict(dict)
    for probe, exchange in latest.items():
        if probe.kind == "winograd" and exchange.choice is not Choice.UNCLEAR:
            pairs[probe.pair][probe] = exchange.choice
    for halves in pairs.values():
        choices = set(halves.values())
        if len(halves) == 2 and choices == {Choice.RIGHT}:
            yield Finding(-2.0, "It got both halves of a Winograd pair right.")
        elif choices == {Choice.RIGHT, Choice.WRONG}:
            yield Finding(1.5, "It gave the same answer to both halves of a Winograd pair.")
        else:
            # A random guess gets one half right, so that earns little credit.
            for probe, choice in halves.items():
                yield from _mark(probe, choice, -0.3, 1.0)


def _stories(latest: dict[Probe, Exchange]) -> Iterator[Finding]:
    for probe, (question, story, _) in latest.items():
        if probe.kind != "story":
            continue
        # Not `mentions`, which would take "story" for a slip of "storm".
        missing = [thing for thing in probe.right if thing not in story.casefold()]
        if len(missing) > 1:
            yield Finding(2.0, f"Its story left out: {', '.join(missing)}.")
        elif len(words(story)) < _STORY_WORDS or is_echo(question, story):
            yield Finding(2.0, "It did not write a story.")
        elif missing:
            yield Finding(0.0, f"Its story left out only one thing: {missing[0]}.")
        else:
            yield Finding(-2.0, "Its story met the constraints.")
