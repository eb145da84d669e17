"""The dialog log in Redis or Valkey: a stream for each shard of clients, an entry a turn."""

from collections.abc import Callable, Iterator
from itertools import count

from ..clients.store import DialogLog
from .link import SHARDS, RedisLink, shard_of, stream_page

# An entry's id comes from Redis's clock and its line's time from a node's, so they may differ.
_CLOCK_SLACK_SECONDS = 3600
# An old line gets an id of its own time if it can, so that retention sees its true age.
_APPEND = """
if type(redis.pcall('XADD', KEYS[1], ARGV[1], 'line', ARGV[2])) == 'table' then
  redis.call('XADD', KEYS[1], '*', 'line', ARGV[2])
end
"""


def _milliseconds(moment: float) -> int:
    return max(1, int(moment * 1000))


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
        yield [((link.shown, line) for _, line in link.stream(key, after)) for key in self.streams]

    def follow(self) -> Callable[[], Iterator[tuple[object, bytes, bool]]]:
        ends = self._link.run(*(("XREVRANGE", key, "+", "-", "COUNT", 1) for key in self.streams))
        seen = {
            key: end[0][0] if end else b"0-0" for key, end in zip(self.streams, ends, strict=True)
        }

        def new_lines() -> Iterator[tuple[object, bytes, bool]]:
            pages = self._link.run(*(stream_page(key, after) for key, after in seen.items()))
            for key, page in zip(self.streams, pages, strict=True):
                if page:
                    for entry, line in self._link.stream(key, seen[key]):
                        seen[key] = entry
                        yield self._link.shown, line, False

        return new_lines

    def lacks(self, moment: float) -> bool:
        """Never, since one script stores a turn and logs it."""
        return False

    def expire(self, before: float) -> None:
        self._link.run(*(("XTRIM", key, "MINID", _milliseconds(before)) for key in self.streams))
