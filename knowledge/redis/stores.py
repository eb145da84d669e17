"""Client records and lessons in Redis or Valkey, holding the same lines as their files would."""

import logging
from collections.abc import Callable, Iterator

import msgspec

from ..clients.formats import NewerFormat, StoreError
from ..clients.lessons import Lesson, parse_lessons
from ..clients.memory import Key, Memory, Stored
from ..errors import DinahError
from .link import PAGE, RedisLink, shard_of

# A record's length and these last bytes, which hold the time of its last write, are its version.
TAIL_BYTES = 32

_REPLACE = "redis.call('SET', KEYS[1], ARGV[1]) redis.call('ZADD', KEYS[2], ARGV[2], KEYS[1])"
_DELETE = "redis.call('ZREM', KEYS[1], KEYS[2]) return redis.call('DEL', KEYS[2], KEYS[3])"
_EXPIRE = """
for i = 2, #KEYS do
  if tonumber(redis.call('ZSCORE', KEYS[1], KEYS[i]) or 0) < tonumber(ARGV[1]) then
    redis.call('ZREM', KEYS[1], KEYS[i])
    redis.call('DEL', KEYS[i])
  end
end
"""
_encode = msgspec.json.Encoder().encode

log = logging.getLogger("dinah.store")


class RedisClients:
    """A string for each record, and for each shard a sorted set of them by time of last write."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._starts = [f"{shard}:client:".encode() for shard in link.shards]
        self.indexes = [f"{shard}:clients".encode() for shard in link.shards]

    def name(self, key: Key) -> bytes:
        return self._starts[shard_of(key[1])] + _encode(key)

    def _parse(self, key: Key, data: bytes) -> Memory:
        memory = Memory.parse(key, data, f"a record in {self._link.shown}")
        memory.tail = data[-TAIL_BYTES:]
        return memory

    def read(self, key: Key) -> Memory | None:
        [data] = self._link.run(("GET", self.name(key)))
        return self._parse(key, data) if data else None

    def load(self, keys: list[Key]) -> list[Memory | DinahError]:
        found = self._link.attempt([("GET", self.name(key)) for key in keys])
        return [self._load(key, data) for key, data in zip(keys, found, strict=True)]

    def _load(self, key: Key, data: bytes | StoreError | None) -> Memory | DinahError:
        if isinstance(data, StoreError):
            return data
        try:
            memory = self._parse(key, data or b"")
            if memory.damaged and data:
                aside = self.name(key) + b":damaged"
                self._link.run(("SADD", aside, data))
                log.error("a damaged record was set aside", extra={"key": aside.decode()})
        except (NewerFormat, StoreError) as error:
            return error
        return memory

    def replace(self, memory: Memory) -> None:
        keys = self.name(memory.key), self.indexes[shard_of(memory.key[1])]
        self._link.run(("EVAL", _REPLACE, 2, *keys, memory.snapshot(), memory.time))

    def delete(self, key: Key) -> bool:
        keys = self.indexes[shard_of(key[1])], self.name(key), self.name(key) + b":damaged"
        return bool(self._link.run(("EVAL", _DELETE, 3, *keys))[0])

    def listing(self) -> Iterator[Stored]:
        for shard in range(len(self.indexes)):
            yield from self._listing(shard)

    def _listing(self, shard: int) -> Iterator[Stored]:
        # A scan may give a name twice.
        seen = set()
        cursor = None
        while cursor != 0:
            scan = "ZSCAN", self.indexes[shard], cursor or 0, "COUNT", PAGE
            [(cursor, page)] = self._link.run(scan)
            for name, time in page:
                if name not in seen:
                    seen.add(name)
                    key = msgspec.json.decode(name.removeprefix(self._starts[shard]), type=Key)
                    yield Stored(key, time)

    def bots_of(self, client: str) -> list[str]:
        return [key[0] for key, _ in self._listing(shard_of(client)) if key[1] == client]

    def expire(self, before: float) -> Iterator[bool]:
        for index in self.indexes:
            idle = "ZRANGEBYSCORE", index, "-inf", f"({before}", "LIMIT", 0, PAGE
            while names := self._link.run(idle)[0]:
                self._link.run(("EVAL", _EXPIRE, 1 + len(names), index, *names, before))
                yield True


class RedisLessons:
    """One stream."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._key = f"{link.prefix}:lessons"
        self._seen = b"0-0"

    def news(self) -> list[Lesson]:
        entries = list(self._link.stream(self._key, self._seen))
        if entries:
            self._seen = entries[-1][0]
        return parse_lessons(line for _, line in entries)

    def append(self, lessons: list[Lesson]) -> None:
        self._link.run(*(("XADD", self._key, "*", "line", _encode(each)) for each in lessons))

    def erase(self, unwanted: Callable[[bytes], bool], close_writers: Callable[[], None]) -> None:
        self._link.erase(self._key, unwanted)
