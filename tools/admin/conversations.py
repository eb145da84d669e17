"""Finding conversations in the dialog log, without holding the log in memory."""

import heapq
import math
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

import msgspec

from ...logs.dialog import DAY_SECONDS, DialogReader
from ...logs.record import DialogRecord
from .keys import is_key_of
from .text import holds

# A longer silence ends a conversation.
SILENCE_SECONDS = 30 * 60
# The log can only be read forwards, so recent conversations are sought in widening windows.
_WINDOWS = (DAY_SECONDS / 12, DAY_SECONDS, 8 * DAY_SECONDS, 64 * DAY_SECONDS, math.inf)


@dataclass(frozen=True)
class Filter:
    client: str | None = None
    bot: str | None = None
    since: float = 0
    until: float = math.inf
    text: str | None = None
    fallback: bool = False

    def covers(self, turn: DialogRecord) -> bool:
        """Whether the turn is part of a conversation that is being searched."""
        return (
            is_key_of(self.client, turn.client)
            and self.bot in (None, turn.bot)
            and self.since <= turn.time < self.until
        )

    def matches(self, turn: DialogRecord) -> bool:
        if self.fallback and not turn.fallback:
            return False
        return not self.text or holds(self.text, turn.input, turn.reply)


class LoggedConversation(msgspec.Struct):
    bot: str
    client: str
    start: float
    end: float
    # Of all its turns, whether or not they are shown.
    length: int = 0
    fallbacks: int = 0
    matches: int = 0
    turns: Collection[DialogRecord] = ()


@dataclass
class Found:
    # The most recently active comes last.
    conversations: Iterable[LoggedConversation]
    # Whether earlier conversations match too.
    more: bool
    damaged: int


def find_conversations(
    read: Callable[[float], DialogReader],
    wanted: Filter,
    last: int,
    most_turns: int | None = None,
    context: int = 0,
) -> Found:
    """The `last` conversations that match, each with its latest matches and their neighbours."""
    latest = min(time.time(), wanted.until)
    earliest = next((turn.time for turn in read(wanted.since)), math.inf)
    for window in _WINDOWS:
        since = latest - window if latest - window > earliest else wanted.since
        reader = read(since)
        matching = (each for each in outlines(reader, wanted) if each.matches)
        newest = heapq.nlargest(last + 1, matching, key=_recency)
        chosen, more = newest[:last][::-1], len(newest) > last
        # One that starts near the window's edge may have started before it.
        whole = all(each.start - since > SILENCE_SECONDS for each in chosen)
        if since == wanted.since or (more and whole):
            break
    if chosen:
        turns = filter(wanted.covers, read(min(each.start for each in chosen)))
        _fill(chosen, turns, wanted, most_turns, context)
    # A client may have been forgotten between the two readings.
    return Found([each for each in chosen if each.turns], more, reader.damaged)


def _recency(conversation: LoggedConversation) -> tuple[float, str, str]:
    return conversation.end, conversation.client, conversation.bot


def outlines(turns: Iterable[DialogRecord], wanted: Filter) -> Iterator[LoggedConversation]:
    """Every conversation, counted but with no turns."""
    going_on: OrderedDict[tuple[str, str], LoggedConversation] = OrderedDict()
    for turn in filter(wanted.covers, turns):
        key = turn.bot, turn.client
        outline = going_on.pop(key, None)
        if outline and turn.time - outline.end > SILENCE_SECONDS:
            yield outline
            outline = None
        if outline is None:
            outline = LoggedConversation(*key, turn.time, turn.time)
            # Twice the silence, so that a clock that is put back a little splits nothing.
            while going_on and turn.time - next(iter(going_on.values())).end > 2 * SILENCE_SECONDS:
                yield going_on.popitem(last=False)[1]
        going_on[key] = outline
        outline.start, outline.end = min(outline.start, turn.time), max(outline.end, turn.time)
        outline.length += 1
        outline.fallbacks += turn.fallback
        outline.matches += wanted.matches(turn)
    yield from going_on.values()


class Excerpt:
    """Keeps the matching turns of a conversation, and `context` turns on each side of them."""

    def __init__(
        self, conversation: LoggedConversation, most_turns: int | None, context: int
    ) -> None:
        self.conversation = conversation
        self.kept: deque[DialogRecord] = deque(maxlen=most_turns and most_turns + 2 * context)
        self._before: deque[DialogRecord] = deque(maxlen=context)
        self._context = context
        self._owed = 0

    def add(self, turn: DialogRecord, is_match: bool) -> None:
        if is_match:
            self.kept += (*self._before, turn)
            self._before.clear()
            self._owed = self._context
        elif self._owed:
            self.kept.append(turn)
            self._owed -= 1
        else:
            self._before.append(turn)


def _fill(
    conversations: list[LoggedConversation],
    turns: Iterable[DialogRecord],
    wanted: Filter,
    most_turns: int | None,
    context: int,
) -> None:
    excerpts = [Excerpt(each, most_turns, context) for each in conversations]
    by_key: dict[tuple[str, str], list[Excerpt]] = {}
    for excerpt in excerpts:
        key = excerpt.conversation.bot, excerpt.conversation.client
        by_key.setdefault(key, []).append(excerpt)
    for turn in turns:
        for excerpt in by_key.get((turn.bot, turn.client), ()):
            if excerpt.conversation.start <= turn.time <= excerpt.conversation.end:
                excerpt.add(turn, wanted.matches(turn))
                break
    for excerpt in excerpts:
        excerpt.conversation.turns = list(excerpt.kept)


def identity(turn: DialogRecord) -> tuple[float, str, str, int]:
    return turn.time, turn.bot, turn.client, turn.turn
