"""A connection to Redis or Valkey, one server or a cluster, and the names of Dinah's keys."""

import re
import threading
import time
import zlib
from binascii import crc_hqx
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from ..clients.formats import StoreError, public_url
from ..errors import DinahError

Command = Sequence[str | bytes | int | float]

SHARDS = 16
PAGE = 500
_TIMEOUT_SECONDS = 3.0
_REOPEN_SECONDS = 1.0
_SLOTS = 16384
_SCHEMES = {
    "redis": "redis",
    "rediss": "rediss",
    "valkey": "redis",
    "valkeys": "rediss",
    "redis+cluster": "redis",
    "rediss+cluster": "rediss",
    "unix": "unix",
}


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
        try:
            parts = urlsplit(url)
            self._scheme = _SCHEMES[parts.scheme]
            user, at, hosts = parts.netloc.rpartition("@")
            self._seeds = hosts.split(",")
            for seed in self._seeds:
                _ = urlsplit(f"//{seed}").port
        except (ValueError, KeyError):
            raise DinahError("--store needs a URL such as redis://127.0.0.1:6379") from None
        options = dict(parse_qsl(parts.query))
        self.prefix = options.pop("prefix", "dinah")
        if not re.fullmatch(r"[\w.-]+", self.prefix):
            raise DinahError("the store's prefix may hold only letters, digits, '.', '_' and '-'")
        self.shown = public_url(url)
        self.shards = [f"{self.prefix}:{{{_tag_for(shard)}}}" for shard in range(SHARDS)]
        self.is_cluster = False
        self._user, self._rest = user + at, f"{parts.path}?{urlencode(options)}"
        self._members: list[str] = []
        self._client: Any = None
        self._opened = 0.0
        self._connecting = threading.Lock()

    def connect(self) -> Any:
        with self._connecting:
            if self._client is not None:
                return self._client
            errors = []
            for host in dict.fromkeys([*self._seeds, *self._members]):
                try:
                    self._client = self._open(f"{self._scheme}://{self._user}{host}{self._rest}")
                except _failures() as error:
                    errors.append(error)
                else:
                    self._opened = time.monotonic()
                    return self._client
        raise self._refusal(errors[0]) from errors[0]

    def _open(self, url: str) -> Any:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        # A write that is sent twice could be applied twice, so only a caller may retry.
        options: dict[str, Any] = {
            "protocol": 2,
            "retry": Retry(NoBackoff(), 0),
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
        }
        client: Any = redis.Redis.from_url(url, **options)
        if client.info("cluster").get("cluster_enabled"):
            client.close()
            client = redis.RedisCluster.from_url(url, **options)
            self.is_cluster = True
            self._members = [
                f"[{node.host}]:{node.port}" if ":" in node.host else f"{node.host}:{node.port}"
                for node in client.get_nodes()
            ]
        elif len(self._seeds) > 1:
            raise ValueError("several addresses are only for the servers of one cluster")
        return client

    def attempt(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip to each server concerned. Each result may be a StoreError."""
        try:
            pipeline = self.connect().pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            results: list[Any] = pipeline.execute(raise_on_error=False)
        except StoreError as error:
            return [error] * len(commands)
        except _failures() as error:
            results = [error] * len(commands)
        if not any(isinstance(each, Exception) for each in results):
            return results
        if self.is_cluster and time.monotonic() - self._opened > _REOPEN_SECONDS:
            # Start afresh, rather than trust the library's picture of a cluster that has changed.
            self._client = None
        return [self._refusal(each) if isinstance(each, Exception) else each for each in results]

    def run(self, *commands: Command) -> list[Any]:
        results = self.attempt(commands)
        for result in results:
            if isinstance(result, StoreError):
                raise result
        return results

    def stream(self, key: str, after: bytes = b"0-0") -> Iterator[tuple[bytes, bytes]]:
        """The id and line of each entry of a stream."""
        while True:
            [page] = self.run(stream_page(key, after))
            for after, fields in page:
                yield after, fields.get(b"line", b"?")
            if len(page) < PAGE:
                return

    def erase(self, key: str, unwanted: Callable[[bytes], bool]) -> int:
        """Remove entries from a stream, and count them."""
        ids = [entry for entry, line in self.stream(key) if unwanted(line)]
        for start in range(0, len(ids), PAGE):
            self.run(["XDEL", key, *ids[start : start + PAGE]])
        return len(ids)

    def _refusal(self, error: BaseException) -> StoreError:
        # redis-py quotes the failed command, which holds what clients said: cut that out.
        cause = str(error).rpartition("of pipeline caused error: ")[2][:200]
        return StoreError(
            f"the store at {self.shown} cannot be used: {cause}", "the store cannot be used"
        )

    def close(self) -> None:
        """Close it only when no thread is using it."""
        client, self._client = self._client, None
        if client is not None:
            client.close()


def stream_page(key: str, after: bytes) -> Command:
    return "XRANGE", key, b"(" + after, "+", "COUNT", PAGE


def _failures() -> tuple[type[Exception], ...]:
    from redis.exceptions import RedisClusterException, RedisError

    # A bad option in the URL gives one of the last two.
    return RedisError, RedisClusterException, OSError, ValueError, TypeError
