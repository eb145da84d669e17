"""Streams of lines: reading them, and writing them anew.

XDEL and XTRIM only flag an entry, whose bytes stay in memory and in snapshots as long as any of
its neighbours. To be rid of one, its stream is copied without it.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from ..clients.formats import StoreError
from .link import PAGE, Command, RedisLink

# An id and a line.
Entry = tuple[bytes, bytes]

# A rewrite that is silent for this long has died, and loses its lock and its copy.
_LEASE_MILLISECONDS = 30_000
_PATIENCE_SECONDS = 300

# In each script KEYS are the stream, its copy and the copy's lock, and ARGV[1] names the holder.
# A full Redis lets a script that began by deleting go on to write, so each begins that way.
_LOCK = f"""
if redis.call('EXISTS', KEYS[3]) == 1 then return 0 end
redis.call('DEL', KEYS[2])
redis.call('SET', KEYS[3], ARGV[1], 'PX', {_LEASE_MILLISECONDS})
return 1
"""
_UNLOCK = "if redis.call('GET', KEYS[3]) == ARGV[1] then redis.call('DEL', KEYS[2], KEYS[3]) end"
# ARGV[2] is the length that the copy must have. A failover or an eviction may have cut it short.
_RESUME = """
if redis.call('GET', KEYS[3]) ~= ARGV[1] or redis.call('XLEN', KEYS[2]) ~= tonumber(ARGV[2]) then
  return redis.error_reply('ERR the rewriting of a stream was interrupted')
end
redis.call('DEL', KEYS[3])
"""
_ADD = f"""{_RESUME}
redis.call('SET', KEYS[3], ARGV[1], 'PX', {_LEASE_MILLISECONDS})
for i = 3, #ARGV, 2 do redis.call('XADD', KEYS[2], ARGV[i], 'line', ARGV[i + 1]) end
redis.call('PEXPIRE', KEYS[2], {_LEASE_MILLISECONDS})
"""
# What was added meanwhile, after the id in ARGV[3], is carried over.
_SWAP = f"""{_RESUME}
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], '(' .. ARGV[3], '+')) do
  redis.call('XADD', KEYS[2], entry[1], unpack(entry[2]))
end
redis.call('DEL', KEYS[1])
if redis.call('EXISTS', KEYS[2]) == 1 then
  redis.call('RENAME', KEYS[2], KEYS[1])
  redis.call('PERSIST', KEYS[1])
end
"""


def page_after(key: str, after: bytes, last: bytes = b"+") -> Command:
    return "XRANGE", key, b"(" + after, last, "COUNT", PAGE


def entries_of(page: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Entry]:
    return [(entry, fields.get(b"line", b"?")) for entry, fields in page]


def read(link: RedisLink, key: str, after: bytes = b"0-0", last: bytes = b"+") -> Iterator[Entry]:
    while True:
        [page] = link.run(page_after(key, after, last))
        yield from entries_of(page)
        if len(page) < PAGE:
            return
        after = page[-1][0]


def last_ids(link: RedisLink, *keys: str) -> list[bytes]:
    ends = link.run(*(("XREVRANGE", key, "+", "-", "COUNT", 1) for key in keys))
    return [end[0][0] if end else b"0-0" for end in ends]


def edit(link: RedisLink, key: str, edited: Callable[[bytes], bytes] = bytes) -> None:
    """Rewrite a stream with each line edited, and without those that become empty."""

    def kept(last: bytes) -> Iterator[Entry]:
        return ((entry, edited(line)) for entry, line in read(link, key, last=last))

    rewrite(link, key, kept)


def rewrite(link: RedisLink, key: str, replacement: Callable[[bytes], Iterator[Entry]]) -> None:
    """Replace the entries up to the last id, which `replacement` is given. Writers go on."""
    # A key with no hash tag shares its slot with the keys that have it as their tag.
    stem = key if "{" in key else f"{{{key}}}"
    holder = secrets.token_hex(8)

    def script(source: str, *values: bytes | int) -> object:
        return link.run(("EVAL", source, 3, key, f"{stem}:copy", f"{stem}:lock", holder, *values))[
            0
        ]

    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not script(_LOCK):
        if time.monotonic() > deadline:
            raise StoreError(f"another process is still rewriting {key}")
        time.sleep(0.05)
    try:
        [last] = last_ids(link, key)
        entries, length = replacement(last), 0
        while page := list(islice(entries, PAGE)):
            kept = [entry for entry in page if entry[1]]
            script(_ADD, length, *chain.from_iterable(kept))
            length += len(kept)
        script(_SWAP, length, last)
    finally:
        with suppress(StoreError):
            script(_UNLOCK)
