"""The store in Redis or Valkey, which several nodes share. It holds the lines that files would."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from ..clients.formats import NewerFormat, StoreError, mentions
from ..clients.lessons import Lesson, parse_lessons, taught_by
from ..clients.loaded import TAIL_BYTES, Key, LoadedRecord
from ..clients.store import Conflict, Store, Write
from ..errors import DinahError
from .dialog import RedisDialog
from .link import PAGE, Command, RedisLink, shard_of

# A record is compacted sooner than a file is, since Redis keeps it in memory.
_SLACK_BYTES = 8 * 1024

# Three KEYS for each write: its record, its shard's index and its shard's log. ARGV is the time,
# then four values for each write: the length and the tail that the record must still have, its new
# lines, and its log lines. A cluster's client may send a script twice, so a write that finds its
# own tail already there counts as stored.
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


class RedisBackend(Store):
    """A string for each record, and for each shard a sorted set of them by time of last write."""

    remote = True
    dialog: RedisDialog

    def __init__(self, url: str) -> None:
        self._link = link = RedisLink(url)
        self.dialog = RedisDialog(link)
        self._starts = [f"{shard}:client:".encode() for shard in link.shards]
        self._indexes = [f"{shard}:clients".encode() for shard in link.shards]
        self._lessons = f"{link.prefix}:lessons"
        self._last_lesson = b"0-0"

    def name(self, key: Key) -> bytes:
        return self._starts[shard_of(key[1])] + _encode(key)

    def _parse(self, key: Key, data: bytes) -> LoadedRecord:
        return LoadedRecord.parse(key, data, f"a record in {self._link.shown}")

    def read(self, key: Key) -> LoadedRecord | None:
        [data] = self._link.run(("GET", self.name(key)))
        return self._parse(key, data) if data else None

    def load(self, keys: list[Key]) -> list[LoadedRecord | DinahError]:
        found = self._link.attempt([("GET", self.name(key)) for key in keys])
        return [self._load(key, data) for key, data in zip(keys, found, strict=True)]

    def _load(self, key: Key, data: bytes | StoreError | None) -> LoadedRecord | DinahError:
        if isinstance(data, StoreError):
            return data
        try:
            loaded = self._parse(key, data or b"")
            if loaded.damaged and data:
                aside = self.name(key) + b":damaged"
                self._link.run(("SADD", aside, data))
                log.error("a damaged record was set aside", extra={"key": aside.decode()})
        except (NewerFormat, StoreError) as error:
            return error
        return loaded

    def commit(self, writes: Sequence[Write]) -> list[Conflict | StoreError | None]:
        """A write with nothing staged still checks that its record was not stale."""
        try:
            self._link.connect()
        except StoreError as error:
            return [error] * len(writes)
        # In a cluster a script may touch only one shard.
        groups: dict[int, list[Write]] = {}
        for write in writes:
            loaded = write.loaded
            overgrown = loaded.size > 2 * loaded.snapshot_size + _SLACK_BYTES
            if loaded.unsaved and (overgrown or loaded.damaged or loaded.torn):
                loaded.unsaved = loaded.snapshot()
            shard = shard_of(loaded.key[1]) if self._link.is_cluster else 0
            groups.setdefault(shard, []).append(write)
        replies = self._link.attempt([self._script(group) for group in groups.values()])
        errors: dict[LoadedRecord, Conflict | StoreError] = {}
        for group, stored in zip(groups.values(), replies, strict=True):
            for number, write in enumerate(group):
                if isinstance(stored, StoreError):
                    errors[write.loaded] = stored
                elif not stored[number]:
                    errors[write.loaded] = Conflict()
                elif write.loaded.unsaved:
                    write.loaded.mark_saved(write.loaded.unsaved)
        return [errors.get(write.loaded) for write in writes]

    def _script(self, writes: list[Write]) -> Command:
        keys: list[str | bytes] = []
        values: list[int | bytes] = []
        for write in writes:
            loaded, shard = write.loaded, shard_of(write.loaded.key[1])
            keys += self.name(loaded.key), self._indexes[shard], self.dialog.streams[shard]
            values += loaded.size, loaded.tail, loaded.unsaved, write.log_lines
        return "EVAL", _COMMIT, len(keys), *keys, time.time(), *values

    def replace(self, loaded: LoadedRecord) -> None:
        keys = self.name(loaded.key), self._indexes[shard_of(loaded.key[1])]
        self._link.run(("EVAL", _REPLACE, 2, *keys, loaded.snapshot(), loaded.time))

    def delete(self, key: Key) -> bool:
        keys = self._indexes[shard_of(key[1])], self.name(key), self.name(key) + b":damaged"
        return bool(self._link.run(("EVAL", _DELETE, 3, *keys))[0])

    def listing(self) -> Iterator[Key]:
        return (key for shard in range(len(self._indexes)) for key in self._listing(shard))

    def _listing(self, shard: int) -> Iterator[Key]:
        # A scan may give a name twice.
        seen = set()
        cursor = None
        while cursor != 0:
            scan = "ZSCAN", self._indexes[shard], cursor or 0, "COUNT", PAGE
            [(cursor, page)] = self._link.run(scan)
            for name, _ in page:
                if name not in seen:
                    seen.add(name)
                    yield msgspec.json.decode(name.removeprefix(self._starts[shard]), type=Key)

    def bots_of(self, client: str) -> list[str]:
        return [key[0] for key in self._listing(shard_of(client)) if key[1] == client]

    def expire(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        """Any node may remove any record, since a commit notices that it has gone."""
        for index in self._indexes:
            idle = "ZRANGEBYSCORE", index, "-inf", f"({before}", "LIMIT", 0, PAGE
            while names := self._link.run(idle)[0]:
                self._link.run(("EVAL", _EXPIRE, 1 + len(names), index, *names, before))
                yield True

    def new_lessons(self) -> list[Lesson]:
        entries = list(self._link.stream(self._lessons, self._last_lesson))
        if entries:
            self._last_lesson = entries[-1][0]
        return parse_lessons(line for _, line in entries)

    def add_lessons(self, lessons: Sequence[Lesson]) -> None:
        self._link.run(*(("XADD", self._lessons, "*", "line", _encode(each)) for each in lessons))

    def erase(self, client: str, bot: str | None, close_writers: Callable[[], None]) -> int:
        self._link.erase(self._lessons, taught_by(client, bot))
        return self._link.erase(self.dialog.streams[shard_of(client)], mentions(client, bot))

    def check(self) -> None:
        """A write, because a full or read-only server still answers a ping."""
        self._link.connect()
        shards = self._link.shards if self._link.is_cluster else self._link.shards[:1]
        self._link.run(*(("SET", f"{shard}:probe", 1, "PX", 1000) for shard in shards))

    def close(self) -> None:
        self._link.close()
