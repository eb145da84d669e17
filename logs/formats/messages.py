"""From everything that was said, to what clients typed, in the order that they typed it."""

import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from .entries import LogEntry, LogError, LogSource, Message
from .speakers import NOBODY, ROLES, SYSTEM_ROLES, choose_bot, is_known_bot, listed
from .times import evident_order, parse_time

# The messages that are looked at before any is passed on.
_SAMPLE = 2000
_MOST_SPEAKERS = 1000
# With no date, there is nothing to set the bot's clock by, and no flag that would help.
_TIME_OF_DAY = re.compile(r"\d\d?:")


def client_entries(said: Iterator[LogEntry | Message], source: LogSource) -> Iterator[LogEntry]:
    head = list(islice(said, _SAMPLE))
    sample = [message for message in head if isinstance(message, Message)]
    order = source.options.date_order or evident_order(message.stamp for message in sample)
    said = chain(head, said)
    if _is_newest_first(sample, order):
        source.choices.append("The newest message comes first, so it is played from the end")
        said, sample = _reversed(said), sample[::-1]
    bot = _BotFilter(sample, source)
    unread_time = ""
    for message in said:
        if isinstance(message, LogEntry):
            yield message
        elif not (message.speaker or message.from_bot) or bot.is_client(message):
            moment = parse_time(message.stamp, order) if message.stamp else None
            if moment is None and not (unread_time or _TIME_OF_DAY.match(message.stamp)):
                unread_time = message.stamp
            yield LogEntry(message.text, message.client or _client(message, source), moment)
    bot.report()
    if unread_time:
        source.remarks.append(
            f"times such as {unread_time[:40]!r} are left out: give --date-order, or "
            "write them as 2026-01-31 14:05"
        )


def _client(message: Message, source: LogSource) -> str:
    if message.speaker.casefold() in ROLES:
        return message.conversation or source.place
    return message.speaker or message.conversation


class _BotFilter:
    def __init__(self, sample: Sequence[Message], source: LogSource) -> None:
        self._source = source
        self._given = {name.strip().casefold() for name in source.options.bot_speaker}
        self._chosen, self._reason = ("", "") if self._given else choose_bot(sample, source)
        self._unseen = self._given - {NOBODY}
        self._bots: Counter[str] = Counter()
        self._clients: Counter[str] = Counter()

    def is_client(self, message: Message) -> bool:
        speaker = message.speaker.casefold()
        if self._given:
            is_bot = speaker in self._given
            self._unseen.discard(speaker)
        else:
            is_bot = is_known_bot(message) or message.speaker == self._chosen
        if not is_bot and speaker in SYSTEM_ROLES:
            self._source.untyped += 1
            return False
        counts = self._bots if is_bot else self._clients
        if len(counts) < _MOST_SPEAKERS or message.speaker in counts:
            counts[message.speaker or "bot"] += 1
        return not is_bot

    def report(self) -> None:
        if self._unseen:
            raise LogError(
                f"{self._source.place}: no speaker is called {min(self._unseen)!r}; "
                f"it has {listed(self._clients + self._bots) or 'no names of speakers'}"
            )
        if self._bots:
            reason = f" ({self._reason}); --bot-speaker names another" if self._reason else ""
            self._source.choices.append(f"The bot is {listed(self._bots)}{reason}")


def _is_newest_first(sample: Sequence[Message], order: str) -> bool:
    timed = [
        (moment, message)
        for message in sample
        if (message.client or message.speaker) and (moment := parse_time(message.stamp, order))
    ]
    if any(earlier < later for (earlier, _), (later, _) in pairwise(timed)):
        return False
    # Whole conversations may be listed newest first, with one time for each.
    times = {(message.client or message.speaker, moment) for moment, message in timed}
    return len(times) > len({who for who, _ in times})


def _reversed(said: Iterator[LogEntry | Message]) -> Iterator[LogEntry | Message]:
    with tempfile.TemporaryFile() as file:
        starts = []
        while batch := list(islice(said, _SAMPLE)):
            starts.append(file.tell())
            pickle.dump(batch, file)
        for start in reversed(starts):
            file.seek(start)
            yield from reversed(pickle.load(file))
