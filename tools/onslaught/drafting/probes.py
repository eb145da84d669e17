"""Learning, by asking the bot, which sentences reach which answer and which reach none."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import msgspec

from ....interpreter.engine import Engine
from ....interpreter.languages.aiml.patterns import WILDCARDS
from ....interpreter.languages.language import ANY_WORDS
from ....interpreter.languages.registry import languages
from ....interpreter.outcome import Outcome
from ....interpreter.reply import TraceStep
from ....interpreter.request import TurnRequest
from ....knowledge.clients.records import ClientRecord
from ....knowledge.errors import InputTooLong
from ..findings import Findings
from ..player import UNTIMED
from ..replay import Replay
from ..rules import RuleName, entry_of, rules_of
from ..session import Session

Words = tuple[str, ...]

# Of each kind of input, the commonest are studied.
_MOST_STUDIED = 30_000
_BATCH = 1_000
# A reply this long is the same answer whichever rule gives it. "Yes." is not.
_TELLING_REPLY = 4


class Known(msgspec.Struct, array_like=True):
    """A sentence that a rule takes."""

    text: str
    words: Words
    # Equal for sentences that get the same answer.
    answer: Hashable
    reply: str
    # Whether other inputs could be sent to this text: its answer is real, and repeats none of it.
    is_target: bool
    # The least is the plainest way to ask for the answer.
    roundabout: tuple[bool, bool, int, int]
    rule: RuleName


class Miss(msgspec.Struct, array_like=True, frozen=True):
    """A sentence that fell back, after any reductions that only dropped words."""

    words: Words
    # How many of its first words the pattern that took it spells out. A rival must too.
    opening: int


class Studied(NamedTuple):
    known: list[Known]
    # Each with the inputs behind it.
    misses: dict[Miss, list[str]]
    # The keys of the inputs that a rule took somewhere in the log.
    taken: set[str]


def study(session: Session, found: Findings) -> Studied:
    """Ask the bot's rules, without meaning, their own patterns and the log's commonest inputs."""
    replay = session.replay()
    missed = Counter({item.text: item.count for item in found.unanswered})
    for answer in found.by_meaning:
        missed[answer.text] += answer.count
    counts = Counter(entry.text for entry in session.spool if replay.wants(entry))
    keys = {text: replay.engine.normalizer.whole(text).key for text in counts}
    balance: Counter[str] = Counter()
    for text, key in keys.items():
        balance[key] += counts[text] - missed[text]
    taken = Counter({text: count for text, count in counts.items() if balance[keys[text]] > 0})
    inputs = dict.fromkeys(_commonest(taken) + _commonest(missed))
    own = dict.fromkeys([*_own_sentences(replay.engine)], True)
    texts = [*own.items(), *((text, False) for text in inputs if text not in own)]
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    tasks = [(batch, len(batch)) for batch in batches]
    known: dict[Words, Known] = {}
    misses: dict[Miss, list[str]] = {}
    for results in session.workers.map("Studying the bot", partial(_ask, replay), tasks):
        for text, result in results:
            if isinstance(result, Known):
                known.setdefault(result.words, result)
            elif text in missed:
                misses.setdefault(result, []).append(text)
    known.pop((), None)
    return Studied(list(known.values()), misses, set(+balance))


def _commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda text: (-counts[text], text))[:_MOST_STUDIED]


def _own_sentences(engine: Engine) -> Iterator[str]:
    yield from (sample.text for sample in engine.brain.samples())
    for rule in rules_of(engine):
        if not rule.fallback:
            yield from languages()[rule.language].examples(rule)


def _ask(replay: Replay, texts: list[tuple[str, bool]]) -> list[tuple[str, Known | Miss]]:
    engine = replay.engine
    results: list[tuple[str, Known | Miss]] = []
    for text, is_own in texts:
        try:
            # One client for all, so that the same answer draws the same luck.
            outcome = engine.run(
                ClientRecord(),
                TurnRequest(text, "probe", now=UNTIMED, trace=True, by_meaning=False),
            )
        except InputTooLong:
            continue
        if outcome.change is None:
            continue
        if outcome.reply.fallback:
            results += ((text, miss) for miss in _misses(outcome))
        # A whole pattern that falls back still shows that its words have no other answer.
        is_whole = is_own and ANY_WORDS not in text
        is_taken = outcome.rules and (is_whole or not outcome.reply.fallback)
        if is_taken and (len(outcome.sentences) == 1 or is_whole):
            results.append((text, _known(text, is_own, outcome)))
    return results


def _known(text: str, is_own: bool, outcome: Outcome) -> Known:
    reply, rules = outcome.reply, outcome.rules
    spoken = [word for sentence in outcome.sentences for word in sentence.words]
    words = tuple(word for word in spoken if word != ANY_WORDS)
    is_whole = is_own and len(words) == len(spoken)
    is_target = bool(reply.text) and not reply.fallback and (is_whole or not _echoes(outcome))
    answer = 0 if len(reply.text.split()) >= _TELLING_REPLY else entry_of(rules[-1]), reply.text
    roundabout = len(words) < len(spoken), not is_own, len(rules), len(words)
    return Known(text, words, answer, reply.text, is_target, roundabout, RuleName.of(rules[0]))


def _echoes(outcome: Outcome) -> bool:
    """Whether words that a wildcard took turn up in the reply or the client's record."""
    remembered = outcome.change.predicates.values() if outcome.change else ()
    kept = " ".join([outcome.reply.text, *remembered]).upper()
    captures = " ".join(capture for step in outcome.reply.trace for capture in step.captures)
    return any(word in kept for word in captures.upper().split())


def _misses(outcome: Outcome) -> Iterator[Miss]:
    taken = {step.input for step in outcome.reply.trace if not step.depth}
    for sentence in outcome.sentences:
        if sentence.words and sentence.normalized not in taken:
            yield Miss(tuple(sentence.words), 0)
    chain: list[TraceStep] = []
    has_missed = False
    for rule, step in zip(outcome.rules, outcome.reply.trace, strict=False):
        chain[step.depth :] = [step]
        has_missed = has_missed and step.depth > 0
        if rule.fallback and not has_missed:
            has_missed = True
            # The last form that is still the client's words, not the bot's message to itself.
            typed = set(chain[0].input.split())
            last = next(each for each in reversed(chain) if typed.issuperset(each.input.split()))
            pattern = last.pattern.split() if last.language == "aiml" else []
            opening = len(list(takewhile(lambda word: word not in WILDCARDS, pattern)))
            if opening < len(words := tuple(last.input.split())):
                yield Miss(words, opening)
