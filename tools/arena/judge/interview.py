"""Choosing the next question. It depends only on the transcript and a seed, so it is stateless."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from . import probes
from .evidence import SURE_BEYOND, Exchange, Utterance, assess, exchanges_of
from .probes import Probe
from .reading import Choice, content_words

# Enough to cover a fact, a Winograd pair and the fact's recall.
_FEWEST_EXCHANGES = 6
_MOST_EXCHANGES = 20
_SECOND_TRIES = 3

_NUDGES = ("Sorry, I did not follow that.", "Let me ask again.", "Just a word or two will do.")
_FOLLOW_UPS = ("You mentioned “{}”. Tell me more?", "Why “{}”, out of interest?")
_ON_TOPIC = ("What do you think about {}?", "What comes to mind when you think of {}?")


def next_question(transcript: Sequence[Utterance], seed: str, topic: str = "") -> str:
    exchanges = exchanges_of(transcript)
    random = Random(f"{seed}/{len(exchanges)}")
    asked = Counter(exchange.probe for exchange in exchanges if exchange.probe)
    if exchanges and (follow_up := _follow_up(exchanges[-1], asked, random)):
        return follow_up
    on_topic = [question.format(topic) for question in _ON_TOPIC]
    if topic and not any(e.question.endswith(tuple(on_topic)) for e in exchanges):
        return random.choice(on_topic)
    probe = next((probe for probe in _plan(seed) if probe not in asked), None)
    return (probe or random.choice(probes.TALK)).text


def is_sure(transcript: Sequence[Utterance]) -> bool:
    exchanges = len(exchanges_of(transcript))
    decisive = exchanges >= _FEWEST_EXCHANGES and abs(assess(transcript).weight) >= SURE_BEYOND
    return decisive or exchanges >= _MOST_EXCHANGES


def _follow_up(last: Exchange, asked: Counter[Probe], random: Random) -> str | None:
    if not last.probe:
        return None
    if last.probe.kind == "talk":
        fresh = set(content_words(last.reply)) - set(content_words(last.question))
        word = max(sorted(word for word in fresh if 3 < len(word) < 20), key=len, default=None)
        return word and random.choice(_FOLLOW_UPS).format(word)
    unanswered = last.probe.right and last.choice in (Choice.NONE, Choice.UNCLEAR)
    if unanswered and asked[last.probe] == 1 and asked.total() - len(asked) < _SECOND_TRIES:
        return f"{random.choice(_NUDGES)} {last.probe.text}"
    return None


def _plan(seed: str) -> list[Probe]:
    """Blocks of questions, with the most telling first, since a game may be short."""
    random = Random(seed)
    facts = [random.choice(group) for group in random.sample(probes.FACTS, len(probes.FACTS))]
    count = len(facts)
    sense = [random.choice(group) for group in random.sample(probes.SENSE, 2 * count)]
    pairs = [random.sample(pair, 2) for pair in random.sample(probes.WINOGRAD, count)]
    talk, sums = random.sample(probes.TALK, count), random.sample(probes.SUMS, count)
    return [
        probe
        for n, (fact, recall) in enumerate(facts)
        for probe in (fact, sense[n], *pairs[n], recall, talk[n], sense[count + n], sums[n])
    ]
