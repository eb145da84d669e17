"""Telling which speaker is the bot, in the same way for every format."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from .entries import LogError, LogSource, Message
from .times import parse_time

BOT_ROLES = frozenset(
    "bot assistant program chatbot agent robot ai model gpt computer out outgoing outbound".split()
)
CLIENT_ROLES = frozenset(
    "user human client customer visitor guest you me judge in incoming inbound".split()
)
# Neither the bot nor a client.
SYSTEM_ROLES = frozenset(("system", "tool"))
ROLES = BOT_ROLES | CLIENT_ROLES | SYSTEM_ROLES
NOBODY = "none"

# On Discord, only bots have kept a number after their name.
_BOT_NAME = re.compile(r"bot(?![a-z])|\bbot(?=[\d_])|assistant|#\d{4}$", re.IGNORECASE)
_SENTENCE_ENDS = tuple(".?!。？！")
# The lead, in the weights of `_signs`, that one speaker needs over every other.
_CLEAR_LEAD, _CERTAIN_LEAD = 2, 4
_QUICK_SECONDS, _SLOW_SECONDS = 15, 60
_SPEAKERS_NAMED = 8

# Each reason to think that a speaker is the bot, and its weight.
Signs = dict[str, int]


def choose_bot(sample: Sequence[Message], source: LogSource) -> tuple[str, str]:
    """The speaker to leave out besides those known by their role or mark, and why. Or neither."""
    spoken = [one for one in sample if one.speaker and one.speaker.casefold() not in SYSTEM_ROLES]
    speakers = Counter(message.speaker for message in spoken)
    named = [speaker for speaker in speakers if speaker.casefold() not in CLIENT_ROLES]
    if len(speakers) < 2 or not named or any(map(is_known_bot, spoken)):
        return "", ""
    # A column of clients is likelier to hold no bot than a column of speakers is.
    only_clients = all(message.client == message.speaker for message in spoken)
    if len(named) == 1 and not only_clients:
        return named[0], "the other speaker is the client"
    signs = _signs(spoken)
    scores = Counter({speaker: sum(found.values()) for speaker, found in signs.items()})
    (best, score), (_, second), *_ = [*scores.most_common(2), ("", 0), ("", 0)]
    if score - second >= (_CERTAIN_LEAD if only_clients else _CLEAR_LEAD):
        return best, f"it {', '.join(signs[best])}"
    advice = f"Give --bot-speaker NAME, or --bot-speaker {NOBODY} if all are clients"
    if signs and not only_clients:
        raise LogError(
            f"{source.place}: cannot tell which speaker is the bot: {listed(speakers)}. {advice}"
        )
    if score - second >= _CLEAR_LEAD or not only_clients:
        source.remarks.append(f"every speaker is taken as a client: {listed(speakers)}. {advice}")
    return "", ""


def is_known_bot(message: Message) -> bool:
    return message.from_bot or message.speaker.casefold() in BOT_ROLES


def listed(speakers: Counter[str]) -> str:
    names = [repr(name[:40]) for name, _ in speakers.most_common(_SPEAKERS_NAMED)]
    return ", ".join(names) + (", …" if len(speakers) > len(names) else "")


def _signs(spoken: Sequence[Message]) -> dict[str, Signs]:
    """For each speaker who could be the bot: one who is named like one, or who often answers."""
    answers: Counter[str] = Counter()
    turns = Counter([spoken[0].speaker])
    delays: dict[str, list[float]] = defaultdict(list)
    for before, message in pairwise(spoken):
        if message.speaker != before.speaker:
            answers[message.speaker] += 1
            turns[message.speaker] += 1
            start, end = _seconds(before.stamp), _seconds(message.stamp)
            if start is not None and end is not None and end >= start:
                delays[message.speaker].append(min(end - start, _SLOW_SECONDS))
    total = turns.total()
    shares = {speaker: answers[speaker] / (total - count) for speaker, count in turns.items()}
    most, next_most = sorted(shares.values(), reverse=True)[:2]

    def signs_of(speaker: str) -> Signs:
        signs = {"is named like one": 3} if _BOT_NAME.search(speaker) else {}
        others = [delay for name, theirs in delays.items() if name != speaker for delay in theirs]
        own = delays.get(speaker)
        if own and others and fmean(own) < min(_QUICK_SECONDS, fmean(others) / 2 - 1):
            signs["answers at once"] = 2
        if shares[speaker] == most > next_most:
            # Of two speakers who take turns, one has the last word by chance.
            is_hub = len(turns) > 2 and answers[speaker] > 2 and most > 1.5 * next_most
            signs["answers most often"] = 2 if is_hub else 1
        ends: tuple[list[bool], list[bool]] = [], []
        for message in spoken:
            ends[message.speaker == speaker].append(message.text.endswith(_SENTENCE_ENDS))
        if fmean(ends[True]) > fmean(ends[False]) + 0.25:
            signs["ends its sentences"] = 1
        return signs

    return {
        speaker: signs_of(speaker)
        for speaker, _ in turns.most_common(_SPEAKERS_NAMED)
        if (shares[speaker] >= 0.25 and (answers[speaker] > 1 or len(turns) == 2))
        or _BOT_NAME.search(speaker)
    }


def _seconds(stamp: str) -> float | None:
    """Only the gaps between times matter here, so any date will do."""
    times = parse_time(stamp, "day-first"), parse_time(stamp, "month-first")
    return times[0] or times[1] or (parse_time(f"2000-01-01 {stamp}") if stamp else None)
