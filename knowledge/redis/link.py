"""A connection to Redis or Valkey that outlasts failovers, and the names of Dinah's keys."""

import threading
import time
import zlib
from binascii import crc_hqx
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from ..clients.formats import StoreError, public_url
from ..errors import DinahError
from .address import Address, host_and_port

Command = Sequence[str | bytes | int | float]

SHARDS = 16
PAGE = 500
_REOPEN_SECONDS = 1.0
_SENTINEL_SECONDS = 0.25
_SLOTS = 16384


class SlotMoving(StoreError):
    """A command was not run, because its keys are on their way between two servers."""


def _tag_for(shard: int) -> int:
    """A hash tag whose slot is in this shard's part of a cluster, so that shards spread evenly."""
    return next(n for n in count() if crc_hqx(b"%d" % n, 0) % _SLOTS * SHARDS // _SLOTS == shard)


def shard_of(client: str) -> int:
    return (zlib.crc32(client.encode()) * 2654435761 >> 16) % SHARDS


class RedisLink:
    """Connects when first used. Threads may share it."""

    def __init__(self, url: str) -> None:
        try:
            import redis  # noqa: F401
        except ImportError:
            raise DinahError(
                "--store needs the redis package: pip install 'dinah[redis]'"
            ) from None
        self._address = Address(url)
        self.prefix = self._address.prefix
        self.shown = public_url(url)
        self.shards = [f"{self.prefix}:{{{_tag_for(shard)}}}" for shard in range(SHARDS)]
        self.is_cluster = False
        # Where to connect: the URL's hosts, with the last that answered first, and a cluster's own.
        self._hosts = self._address.seeds
        self._primary = ""
        self._client: Any = None
        self._opened = 0.0
        self._ask_sentinel_at = float("inf")
        self._connecting = threading.Lock()

    def connect(self) -> Any:
        with self._connecting:
            if (client := self._client) is not None:
                if time.monotonic() > self._ask_sentinel_at:
                    self._ask_sentinel_at = float("inf")
                    threading.Thread(target=self._follow_sentinel, daemon=True).start()
                return client
            errors = []
            for host in self._hosts:
                try:
                    self._client = client = self._open(host)
                except _failures() as error:
                    errors.append(error)
                else:
                    self._opened = time.monotonic()
                    return client
        raise self._refusal(errors[0]) from errors[0]

    def _open(self, host: str) -> Any:
        if self._address.service:
            self._primary = self._address.primary(host)
            self._ask_sentinel_at = time.monotonic() + _SENTINEL_SECONDS
        client = self._address.open(self._primary or host)
        self.is_cluster = hasattr(client, "get_nodes")
        nodes = client.get_nodes() if self.is_cluster else []
        members = [host_and_port(node.host, node.port) for node in nodes]
        self._hosts = list(dict.fromkeys([host, *self._address.seeds, *members]))
        return client

    def _follow_sentinel(self) -> None:
        """A deposed primary goes on taking writes for some seconds, and then loses them."""
        for host in self._hosts:
            with suppress(*_failures()):
                if self._address.primary(host) != self._primary:
                    self._client = None
                self._hosts = list(dict.fromkeys([host, *self._hosts]))
                break
        self._ask_sentinel_at = time.monotonic() + _SENTINEL_SECONDS

    def attempt(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip to each server concerned. Each result may be a StoreError."""
        results = self._send(commands)
        if not any(isinstance(each, Exception) for each in results):
            return results
        if refused := [n for n, each in enumerate(results) if _is_from_replica(each)]:
            # They were not run, and the address may lead to a new primary by now.
            self._client = None
            for n, result in zip(refused, self._send([commands[n] for n in refused]), strict=True):
                results[n] = result
        elif time.monotonic() - self._opened > _REOPEN_SECONDS:
            # Start afresh, rather than trust connections to servers that may have changed roles.
            self._client = None
        return [self._refusal(each) if isinstance(each, Exception) else each for each in results]

    def _send(self, commands: Sequence[Command]) -> list[Any]:
        try:
            pipeline = self.connect().pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            return list(pipeline.execute(raise_on_error=False))
        except _failures() as error:
            return [error] * len(commands)

    def run(self, *commands: Command) -> list[Any]:
        results = self.attempt(commands)
        for result in results:
            if isinstance(result, StoreError):
                raise result
        return results

    def ask_primaries(self, *command: str) -> Iterator[Any]:
        for server in self._primaries():
            yield self._ask(server, *command)

    def scan(self, pattern: str) -> Iterator[list[bytes]]:
        """The names of the keys that match, a few at a time. One may come twice."""
        for server in self._primaries():
            cursor = None
            while cursor != 0:
                scan = "SCAN", cursor or 0, "MATCH", pattern, "COUNT", 4 * PAGE
                cursor, names = self._ask(server, *scan)
                yield names

    def _primaries(self) -> list[Any]:
        client = self.connect()
        if not self.is_cluster:
            return [client]
        return [client.get_redis_connection(node) for node in client.get_primaries()]

    def _ask(self, server: Any, *command: object) -> Any:
        try:
            return server.execute_command(*command)
        except _failures() as error:
            raise self._refusal(error) from error

    def _refusal(self, error: BaseException) -> StoreError:
        if isinstance(error, StoreError):
            return error
        # redis-py quotes the failed command, which holds what clients said: cut that out.
        cause = str(error).rpartition("of pipeline caused error: ")[2][:200]
        # A cluster's client says this when it has only been sent from server to server.
        kind = SlotMoving if "TTL exhausted" in cause else StoreError
        return kind(
            f"the store at {self.shown} cannot be used: {cause}", "the store cannot be used"
        )

    def close(self) -> None:
        """Close it only when no thread is using it."""
        client, self._client = self._client, None
        if client is not None:
            client.close()


def _is_from_replica(result: object) -> bool:
    from redis.exceptions import ReadOnlyError

    # Redis 6 wraps the error that a script met in one of its own.
    return isinstance(result, ReadOnlyError) or (
        isinstance(result, Exception) and "-READONLY" in str(result)[-200:]
    )


def _failures() -> tuple[type[Exception], ...]:
    from redis.exceptions import RedisClusterException, RedisError

    # A bad option in the URL gives one of the last two.
    return StoreError, RedisError, RedisClusterException, OSError, ValueError, TypeError
