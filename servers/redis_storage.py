"""Storage in Redis or Valkey, which several nodes write to at once."""

import time
from collections.abc import Callable, Iterator

from ..knowledge.clients.formats import StoreError
from ..knowledge.clients.memory import Conflict, Memory
from ..knowledge.redis.link import Command, RedisLink, shard_of
from ..knowledge.redis.stores import TAIL_BYTES, RedisClients, RedisLessons
from ..logs.dialog import encode_records
from ..logs.record import DialogRecord
from ..logs.redis_dialog import RedisDialog

# Less than for a file, since it is memory.
_SLACK_BYTES = 8 * 1024

# For each write, the keys of its record, index and log; and the length and tail that the record
# must still have, its new lines, and the log's. A write that finds its own tail has been made
# already, by a script that a cluster's client sent again.
_COMMIT = f"""
local stored = {{}}
for n = 0, #KEYS / 3 - 1 do
  local record, lines = KEYS[3 * n + 1], ARGV[4 * n + 4]
  local tail = redis.call('GETRANGE', record, -{TAIL_BYTES}, -1)
  if tail == ARGV[4 * n + 3] and redis.call('STRLEN', record) == tonumber(ARGV[4 * n + 2]) then
    if lines ~= '' then
      redis.call(lines:sub(1, 4) == '{{"v"' and 'SET' or 'APPEND', record, lines)
      redis.call('ZADD', KEYS[3 * n + 2], ARGV[1], record)
    end
    local log, start = ARGV[4 * n + 5], 1
    while start < #log do
      local stop = log:find('\\n', start, true)
      redis.call('XADD', KEYS[3 * n + 3], '*', 'line', log:sub(start, stop - 1))
      start = stop + 1
    end
    stored[n + 1] = 1
  else
    stored[n + 1] = (lines ~= '' and tail == lines:sub(-{TAIL_BYTES})) and 1 or 0
  end
end
return stored
""".encode()


def _new_lines(memory: Memory) -> bytes:
    """The staged turns, or a snapshot to take the place of all that is stored."""
    overgrown = memory.size > 2 * memory.snapshot_size + _SLACK_BYTES
    if memory.unsaved and (overgrown or memory.damaged or memory.torn):
        return memory.snapshot()
    return memory.unsaved


def _settle(memory: Memory, lines: bytes) -> None:
    if lines.startswith(b'{"v"'):
        memory.size, memory.snapshot_size = 0, lines.index(b"\n") + 1
        memory.damaged = memory.torn = False
    if lines:
        memory.size += len(lines)
        memory.tail, memory.unsaved = lines[-TAIL_BYTES:], b""


class RedisStorage:
    remote = True

    def __init__(self, url: str) -> None:
        self._link = RedisLink(url)
        self.clients = RedisClients(self._link)
        self.lessons = RedisLessons(self._link)
        self.dialog = RedisDialog(self._link)

    def commit(
        self, writes: list[tuple[Memory, list[DialogRecord]]]
    ) -> list[Conflict | StoreError | None]:
        """A write with nothing staged still checks that its record was not stale."""
        try:
            self._link.connect()
        except StoreError as error:
            return [error] * len(writes)
        # In a cluster a script may touch only one shard.
        groups: dict[int, tuple[list[int], list[str | bytes], list[int | bytes]]] = {}
        new_lines = [_new_lines(memory) for memory, _ in writes]
        for place, (memory, records) in enumerate(writes):
            shard = shard_of(memory.key[1])
            places, keys, values = groups.setdefault(shard * self._link.is_cluster, ([], [], []))
            places.append(place)
            keys += self.clients.name(memory.key), self.clients.indexes[shard]
            keys.append(self.dialog.streams[shard])
            values += memory.size, memory.tail, new_lines[place], encode_records(records)
        scripts: list[Command] = [
            ("EVAL", _COMMIT, len(keys), *keys, time.time(), *values)
            for _, keys, values in groups.values()
        ]

        results: list[Conflict | StoreError | None] = [None] * len(writes)
        for (places, _, _), stored in zip(
            groups.values(), self._link.attempt(scripts), strict=True
        ):
            for number, place in enumerate(places):
                if isinstance(stored, StoreError):
                    results[place] = stored
                elif stored[number]:
                    _settle(writes[place][0], new_lines[place])
                else:
                    results[place] = Conflict()
        return results

    def check(self) -> None:
        """A write, because a full or read-only server still answers a ping."""
        self._link.connect()
        shards = self._link.shards if self._link.is_cluster else self._link.shards[:1]
        self._link.run(*(("SET", f"{shard}:probe", 1, "PX", 1000) for shard in shards))

    def expire_clients(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        return self.clients.expire(before)

    def close(self) -> None:
        self._link.close()
