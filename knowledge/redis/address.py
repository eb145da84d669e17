"""A store's URL, and the client of the redis package that it stands for."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from ..errors import DinahError

_TIMEOUT_SECONDS = 3.0
_SCHEME = re.compile(r"(?:redis|valkey)(?P<tls>s?)(?:\+cluster|(?P<sentinel>\+sentinel))?|unix")
# A URL is often shared with other programs. These of its options would change the form of
# replies, or send a write twice.
_IGNORED = re.compile(r"decode_responses|encoding.*|legacy_responses|protocol|retry.*")


class Address:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            if not (scheme := _SCHEME.fullmatch(parts.scheme)):
                raise ValueError
            user, at, hosts = parts.netloc.rpartition("@")
            self.seeds = hosts.split(",")
            for seed in self.seeds:
                _ = urlsplit(f"//{seed}").port
        except ValueError:
            raise DinahError("--store needs a URL such as redis://127.0.0.1:6379") from None
        options = {k: v for k, v in parse_qsl(parts.query) if not _IGNORED.fullmatch(k)}
        self.prefix = options.pop("prefix", "dinah")
        if not re.fullmatch(r"[\w.-]+", self.prefix):
            raise DinahError("the store's prefix may hold only letters, digits, '.', '_' and '-'")
        self._user, self._path, self._options = user + at, parts.path, options
        self._scheme = "unix" if parts.scheme == "unix" else "redis"
        self._tls = bool(scheme["tls"])
        self._sentinel_login = {
            name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")
        }
        # The name under which Sentinel knows the primary.
        self.service = ""
        if scheme["sentinel"]:
            name, slash, database = parts.path.removeprefix("/").partition("/")
            self.service, self._path = unquote(name), slash + database
            if not self.service:
                raise DinahError("--store needs a primary's name: redis+sentinel://HOST:26379/NAME")

    def open(self, host: str) -> Any:
        """A client of one server, or of the cluster that it is in."""
        import redis

        url = f"{self._scheme}://{self._user}{host}{self._path}?{urlencode(self._options)}"
        client: Any = redis.Redis.from_url(url, **self._settings())
        mode = _mode_of(client)
        if mode == b"cluster":
            client.close()
            return redis.RedisCluster.from_url(url, **self._settings())
        if mode == b"sentinel":
            raise ValueError("it is a Sentinel, which needs redis+sentinel://HOST:PORT/NAME")
        if len(self.seeds) > 1 and not self.service:
            raise ValueError("several addresses are only for one cluster, or for Sentinels")
        return client

    def primary(self, sentinel: str) -> str:
        """The host that a Sentinel gives for the service."""
        import redis

        port = "" if urlsplit(f"//{sentinel}").port else ":26379"
        tls = urlencode({k: v for k, v in self._options.items() if k.startswith("ssl_")})
        settings = self._settings() | self._sentinel_login
        client: Any = redis.Redis.from_url(f"redis://{sentinel}{port}?{tls}", **settings)
        with client:
            found = client.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self.service)
        if not found:
            raise ValueError(f"its Sentinel knows no primary named {self.service!r}")
        return host_and_port(found[0].decode(), int(found[1]))

    def _settings(self) -> dict[str, Any]:
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        # A write that is sent twice could be applied twice, so only a caller may retry.
        settings = {
            "protocol": 2,
            "retry": Retry(NoBackoff(), 0),
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
        }
        return settings | ({"connection_class": self._tls_connection()} if self._tls else {})

    def _tls_connection(self) -> type:
        """Before version 6, redis checks no host name, and its clusters drop the option to."""
        from redis.connection import SSLConnection, to_bool

        asked: Any = to_bool
        checks = asked(self._options.get("ssl_check_hostname", "yes"))
        checks = checks and self._options.get("ssl_cert_reqs") != "none"

        class CheckedConnection(SSLConnection):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"ssl_check_hostname": checks})

        return CheckedConnection


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _mode_of(client: Any) -> bytes:
    """By HELLO, which unlike INFO every user may send. A proxy may not know it."""
    from redis.exceptions import ResponseError

    with suppress(ResponseError):
        reply: list[bytes] = client.execute_command("HELLO", 2)
        return reply[reply.index(b"mode") + 1]
    return b"standalone"
