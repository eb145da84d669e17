"""The store in Redis or Valkey, which several nodes share. It holds the lines that files would."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import msgspec

from ..clients.erasure import Erasure
from ..clients.formats import UNREADABLE, NewerFormat, StoreError
from ..clients.lessons import Lesson, LessonNews, parse_lessons
from ..clients.loaded import TAIL_BYTES, Key, LoadedRecord
from ..clients.store import Conflict, Store, Write
from ..errors import DinahError
from . import streams
from .dialog import RedisDialog
from .link import PAGE, Command, RedisLink, SlotMoving, shard_of

# A record is compacted sooner than a file is, since Redis keeps it in memory.
_SLACK_BYTES = 8 * 1024
_DAMAGED = b":damaged"
# How long a shard whose slot was found moving is written a key at a time.
_MOVING_SECONDS = 10.0

# Three KEYS for each write: its record, its shard's index and its shard's log. ARGV is the time,
# then four values for each write: the length and the tail that the record must still have, its new
# lines, and its log lines. A cluster's client may send a script twice, so a write that finds its
# own tail already there counts as stored. With the record in place of the index, none is kept.
_COMMIT = f"""
local stored = {{}}
for n = 0, #KEYS / 3 - 1 do
  local record, lines = KEYS[3 * n + 1], ARGV[4 * n + 4]
  local tail = redis.call('GETRANGE', record, -{TAIL_BYTES}, -1)
  if tail == ARGV[4 * n + 3] and redis.call('STRLEN', record) == tonumber(ARGV[4 * n + 2]) then
    if lines ~= '' then
      redis.call(lines:sub(1, 4) == '{{"v"' and 'SET' or 'APPEND', record, lines)
      if KEYS[3 * n + 2] ~= record then redis.call('ZADD', KEYS[3 * n + 2], ARGV[1], record) end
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
# KEYS are an index, then each record and its damaged copies.
_EXPIRE = """
for i = 2, #KEYS, 2 do
  if tonumber(redis.call('ZSCORE', KEYS[1], KEYS[i]) or 0) < tonumber(ARGV[1]) then
    redis.call('ZREM', KEYS[1], KEYS[i])
    redis.call('DEL', KEYS[i], KEYS[i + 1])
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
        self._last_lesson: streams.Entry | None = None
        self._moving_until: dict[int, float] = {}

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
                self._link.run(("SADD", self.name(key) + _DAMAGED, data))
                # Not the client's key, since the server's log is beyond the reach of forgetting.
                keys = f"{self._link.shards[shard_of(key[1])]}:client:*{_DAMAGED.decode()}"
                log.error("a damaged record was set aside", extra={"among": keys})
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
        now = time.monotonic()
        usual = [shard for shard in groups if self._moving_until.get(shard, 0) < now]
        scripts = [self._script(groups[shard]) for shard in usual]
        replies = dict(zip(usual, self._link.attempt(scripts), strict=True))
        errors: dict[LoadedRecord, Conflict | StoreError] = {}
        for shard, group in groups.items():
            reply = replies.get(shard)
            if isinstance(reply, SlotMoving):
                self._moving_until[shard], reply = now + _MOVING_SECONDS, None
            for number, write in enumerate(group):
                if reply is None:
                    stored = self._commit_by_key(write)
                else:
                    stored = reply if isinstance(reply, StoreError) else reply[number]
                if isinstance(stored, StoreError):
                    errors[write.loaded] = stored
                elif not stored:
                    errors[write.loaded] = Conflict()
                elif write.loaded.unsaved:
                    write.loaded.mark_saved(write.loaded.unsaved)
        return [errors.get(write.loaded) for write in writes]

    def _commit_by_key(self, write: Write) -> int | StoreError:
        """While a slot moves, its keys are on two servers, and no script can reach them all."""
        loaded, shard = write.loaded, shard_of(write.loaded.key[1])
        name, now = self.name(loaded.key), time.time()
        values = now, loaded.size, loaded.tail, loaded.unsaved, b""
        try:
            [[stored]] = self._link.run(("EVAL", _COMMIT, 3, name, name, name, *values))
            if stored and loaded.unsaved:
                self._link.run(("ZADD", self._indexes[shard], now, name))
            for line in write.log_lines.splitlines() if stored else ():
                self._link.run(("XADD", self.dialog.streams[shard], "*", "line", line))
        except StoreError as error:
            return error
        return int(stored)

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
        name, index = self.name(key), self._indexes[shard_of(key[1])]
        return any(self._link.run(("DEL", name), ("DEL", name + _DAMAGED), ("ZREM", index, name)))

    def erase_records(self, erasure: Erasure) -> None:
        with erasure.removing("the records"):
            keys = {key for page in self._scan() for key in page if erasure.covers(*key)}
            for shard in set(map(shard_of, erasure.clients)):
                keys.update(key for key in self._indexed(shard) if erasure.covers(*key))
            for key in keys:
                erasure.records[key[1]] += self.delete(key)

    def _key_in(self, name: bytes) -> Key | None:
        with suppress(*UNREADABLE):
            pair = name.partition(b":client:")[2].removesuffix(_DAMAGED)
            return msgspec.json.decode(pair, type=Key)
        return None

    def _scan(self) -> Iterator[list[Key]]:
        """Whoever has a record or a damaged copy, since an index may have lost its entry."""
        for names in self._link.scan(f"{self._link.prefix}:{{*}}:client:*"):
            yield list(filter(None, map(self._key_in, names)))

    def _indexed(self, shard: int) -> Iterator[Key]:
        cursor = None
        while cursor != 0:
            scan = "ZSCAN", self._indexes[shard], cursor or 0, "COUNT", PAGE
            [(cursor, page)] = self._link.run(scan)
            yield from filter(None, (self._key_in(name) for name, _ in page))

    def _unindexed(self) -> Iterator[list[Key]]:
        for keys in self._scan():
            asked = (("ZSCORE", self._indexes[shard_of(key[1])], self.name(key)) for key in keys)
            scores = self._link.run(*asked)
            yield [key for key, score in zip(keys, scores, strict=True) if score is None]

    def listing(self) -> Iterator[Key]:
        # Sets, because a scan may give a name twice.
        for shard in range(len(self._indexes)):
            yield from set(self._indexed(shard))
        yield from set(chain.from_iterable(self._unindexed()))

    def bots_of(self, client: str) -> list[str]:
        for keys in (self._indexed(shard_of(client)), chain.from_iterable(self._scan())):
            if bots := {key[0] for key in keys if key[1] == client}:
                return list(bots)
        return []

    def expire(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        """Any node may remove any record, since a commit notices that it has gone."""
        for index in self._indexes:
            idle = "ZRANGEBYSCORE", index, "-inf", f"({before}", "LIMIT", 0, PAGE
            while names := self._link.run(idle)[0]:
                self._expire(index, names, before)
                yield True
        # One pump of each node is enough for a look at every key.
        for keys in self._unindexed() if owns("") else ():
            for key in keys:
                with suppress(NewerFormat):
                    if (self.read(key) or LoadedRecord(key)).time < before:
                        self._expire(self._indexes[shard_of(key[1])], [self.name(key)], before)
            yield True

    def _expire(self, index: bytes, names: list[bytes], before: float) -> None:
        keys = [each for name in names for each in (name, name + _DAMAGED)]
        self._link.run(("EVAL", _EXPIRE, 1 + len(keys), index, *keys, before))

    def new_lessons(self) -> LessonNews:
        """A failover loses the newest entries, so the last one read shows whether any has gone."""
        link, last, afresh = self._link, self._last_lesson, False
        if last:
            [page] = link.run(("XRANGE", self._lessons, last[0], "+", "COUNT", PAGE))
            entries = streams.entries_of(page)
            afresh = entries[:1] != [last]
        if afresh or not last:
            entries = list(streams.read(link, self._lessons))
        elif len(entries) == PAGE:
            entries += streams.read(link, self._lessons, entries[-1][0])
        news = LessonNews(
            parse_lessons(each[1] for each in entries if each != last or afresh), afresh
        )
        self._last_lesson = entries[-1] if entries else None
        return news

    def add_lessons(self, lessons: Sequence[Lesson]) -> None:
        self._link.run(*(("XADD", self._lessons, "*", "line", _encode(each)) for each in lessons))

    def erase_lines(self, erasure: Erasure, close_writers: Callable[[], None]) -> None:
        """Even a stream with none of their lines is rewritten: it may hold flagged ones."""
        edits = {self.dialog.streams[shard_of(c)]: erasure.edit_log_line for c in erasure.clients}
        for key, edit in (*edits.items(), (self._lessons, erasure.edit_lesson)):
            with erasure.removing(f"the lines in {key}"):
                streams.edit(self._link, key, edit)

    def check(self) -> None:
        """A write, because a full or read-only server still answers a ping."""
        self._link.connect()
        shards = self._link.shards if self._link.is_cluster else self._link.shards[:1]
        self._link.run(*(("SET", f"{shard}:probe", 1, "PX", 1000) for shard in shards))

    def warnings(self) -> list[str]:
        policies = set()
        # A user may be denied INFO.
        with suppress(StoreError):
            for memory in self._link.ask_primaries("INFO", "memory"):
                policies.add(memory.get("maxmemory_policy", ""))
        return [
            f"the store's maxmemory-policy is {policy}, so when it is full it will delete "
            "clients' records, lessons and the log: set it to noeviction"
            for policy in policies
            if policy.startswith("allkeys")
        ]

    def close(self) -> None:
        self._link.close()
