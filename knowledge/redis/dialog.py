"""The dialog log in Redis or Valkey: a stream for each shard of clients, an entry a turn."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice

import msgspec

from ..clients.formats import UNREADABLE
from ..clients.store import DialogLog
from . import streams
from .link import PAGE, SHARDS, RedisLink, shard_of
from .streams import Entry

# An entry's id comes from Redis's clock and its line's time from a node's, so they may differ.
_CLOCK_SLACK_SECONDS = 3600
# Retention goes by ids. An old line gets one of its own time if it can, and else waits for `sort`.
_APPEND = """
if type(redis.pcall('XADD', KEYS[1], ARGV[1], 'line', ARGV[2])) == 'table' then
  redis.call('XADD', KEYS[1], '*', 'line', ARGV[2])
end
"""


def _milliseconds(moment: float) -> int:
    return max(1, int(moment * 1000))


class _Timed(msgspec.Struct):
    time: float


def _parts(entry: bytes) -> tuple[int, int]:
    milliseconds, _, number = entry.partition(b"-")
    return int(milliseconds), int(number)


def _overdue(entry: bytes, line: bytes) -> int:
    """The line's time in milliseconds if its id is much later than that, and otherwise 0."""
    try:
        own = _milliseconds(msgspec.json.decode(line, type=_Timed).time)
    except (*UNREADABLE, OverflowError):
        return 0
    return own if _parts(entry)[0] - own > 1000 * _CLOCK_SLACK_SECONDS else 0


class RedisDialog(DialogLog):
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self.streams = [f"{shard}:dialog" for shard in link.shards]
        self._latest = [0] * SHARDS
        self._numbers = count()

    def append(self, lines: list[tuple[str, float, bytes]]) -> None:
        commands = []
        for client, moment, line in lines:
            shard = shard_of(client)
            self._latest[shard] = max(self._latest[shard], _milliseconds(moment))
            entry = f"{self._latest[shard]}-{next(self._numbers)}"
            commands.append(("EVAL", _APPEND, 1, self.streams[shard], entry, line))
        self._link.run(*commands)

    def read(self, since: float) -> Iterator[list[Iterator[tuple[object, bytes]]]]:
        link, after = self._link, b"%d-0" % (_milliseconds(since - _CLOCK_SLACK_SECONDS) - 1)
        runs = [streams.read(link, key, after) for key in self.streams]
        yield [((link.shown, line) for _, line in run) for run in runs]

    def follow(self) -> Callable[[], Iterator[tuple[object, bytes, bool]]]:
        seen = dict(zip(self.streams, streams.last_ids(self._link, *self.streams), strict=True))

        def new_lines() -> Iterator[tuple[object, bytes, bool]]:
            pages = self._link.run(*(streams.page_after(key, after) for key, after in seen.items()))
            for key, page in zip(self.streams, pages, strict=True):
                if page:
                    for entry, line in streams.read(self._link, key, seen[key]):
                        seen[key] = entry
                        yield self._link.shown, line, False

        return new_lines

    def lacks(self, moment: float) -> bool:
        """Never, since one script stores a turn and logs it."""
        return False

    def sort(self) -> None:
        for key in self.streams:
            self._sort(key)

    def _sort(self, key: str) -> None:
        entries = streams.read(self._link, key)
        if late := {entry: own for entry, line in entries if (own := _overdue(entry, line))}:
            streams.rewrite(self._link, key, partial(self._in_order, key, late))
        # If Redis is full this fails, and the stream is only looked through again.
        self._link.attempt([("SET", f"{key}:sorted", 1)])

    def _in_order(self, key: str, late: dict[bytes, int], last: bytes) -> Iterator[Entry]:
        def moved() -> Iterator[tuple[tuple[int, int], bytes]]:
            oldest_first = iter(sorted(late, key=late.__getitem__))
            while some := list(islice(oldest_first, PAGE)):
                for page in self._link.run(*(("XRANGE", key, entry, entry) for entry in some)):
                    yield from (((late[e], 0), line) for e, line in streams.entries_of(page))

        entries = streams.read(self._link, key, last=last)
        stay = ((_parts(entry), line) for entry, line in entries if entry not in late)
        previous = 0, 0
        for wanted, line in heapq.merge(moved(), stay, key=lambda each: each[0]):
            previous = max(wanted, (previous[0], previous[1] + 1))
            yield b"%d-%d" % previous, line

    def expire(self, before: float) -> None:
        for key in self.streams:
            # An earlier release may have migrated lines into it, and not sorted them.
            if not self._link.run(("EXISTS", f"{key}:sorted"))[0]:
                self._sort(key)
            trim = "XTRIM", key, "MINID", _milliseconds(before)
            trimmed, left = self._link.run(trim, ("XLEN", key))
            # In a quiet stream, the neighbours of a trimmed entry would keep its bytes for long.
            if trimmed and 0 < left < PAGE:
                streams.edit(self._link, key)
