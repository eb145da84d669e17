"""The dialog log in Redis or Valkey: a stream for each shard of clients, an entry a turn."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count

import msgspec

from ..knowledge.redis.link import SHARDS, RedisLink, shard_of, stream_page
from .dialog import DialogReader, by_time, mentions
from .record import DialogRecord

# An entry's id is the store's clock, and its record holds the clock of the node that wrote it.
_CLOCK_SLACK_SECONDS = 3600
# An old line gets an id of its own time if it can, so that retention sees its true age.
_APPEND = """
if type(redis.pcall('XADD', KEYS[1], ARGV[1], 'line', ARGV[2])) == 'table' then
  redis.call('XADD', KEYS[1], '*', 'line', ARGV[2])
end
"""


def _milliseconds(moment: float) -> int:
    return max(1, int(moment * 1000))


class RedisDialog:
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self.streams = [f"{shard}:dialog" for shard in link.shards]
        self._latest = [0] * SHARDS
        self._numbers = count()

    def append(self, records: list[DialogRecord]) -> None:
        """For lines from elsewhere. A turn's own line is written with its record."""
        commands = []
        for record in records:
            shard = shard_of(record.client)
            self._latest[shard] = max(self._latest[shard], _milliseconds(record.time))
            entry = f"{self._latest[shard]}-{next(self._numbers)}"
            line = msgspec.json.encode(record)
            commands.append(("EVAL", _APPEND, 1, self.streams[shard], entry, line))
        self._link.run(*commands)

    def read(self, since: float = 0) -> DialogReader:
        after = b"%d-0" % (_milliseconds(since - _CLOCK_SLACK_SECONDS) - 1)

        def read_all(reader: DialogReader) -> Iterator[DialogRecord]:
            shards = [
                reader.parse((line for _, line in self._link.stream(key, after)), self._link.shown)
                for key in self.streams
            ]
            return (record for record in heapq.merge(*shards, key=by_time) if record.time >= since)

        return DialogReader(read_all)

    def follow(self) -> DialogReader:
        ends = self._link.run(*(("XREVRANGE", key, "+", "-", "COUNT", 1) for key in self.streams))
        seen = {
            key: end[0][0] if end else b"0-0" for key, end in zip(self.streams, ends, strict=True)
        }

        def new_lines() -> Iterator[bytes]:
            pages = self._link.run(*(stream_page(key, after) for key, after in seen.items()))
            for key, page in zip(self.streams, pages, strict=True):
                if page:
                    for entry, line in self._link.stream(key, seen[key]):
                        seen[key] = entry
                        yield line

        return DialogReader(
            lambda reader: sorted(reader.parse(new_lines(), self._link.shown), key=by_time)
        )

    def lacks(self, record: DialogRecord) -> bool:
        """Never, since one script stores a turn and logs it."""
        return False

    def erase(self, client: str, bot: str | None, close_writers: Callable[[], None]) -> int:
        return self._link.erase(self.streams[shard_of(client)], mentions(client, bot))

    def expire(self, before: float) -> None:
        self._link.run(*(("XTRIM", key, "MINID", _milliseconds(before)) for key in self.streams))
