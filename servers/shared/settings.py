"""Everything that an operator can decide about the server behind the HTTP front."""

import os
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .rate_limit import RateLimiter


def default_processes(least: int) -> int:
    """Half the cores. More processes than that get smaller batches, and cost more a turn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(least, min(8, (cores or 1) // 2))


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    # None is the bundled bot. The first is the default.
    bots: Sequence[str | None] = (None,)
    data: Path
    only: Literal["http", "aitp"] | None = None
    workers: int = 2
    pumps: int = 2
    watch: bool = False
    seed: int = 0

    host: str = "127.0.0.1"
    http_port: int = 1991
    aitp_host: str = "127.0.0.1"
    aitp_port: int = 1978
    aitp_token: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None
    rate_limiter: RateLimiter | None = None
    limit_loopback: bool = False
    # For a front alone: how long its AITP servers may take to appear.
    aitp_wait: float = 10.0

    store: str | None = field(default=None, repr=False)
    sync: bool = False
    # In seconds. None keeps them for ever.
    keep_logs: float | None = None
    keep_clients: float | None = None

    # Turns that may wait for one pump pair.
    queue: int = 4096
    # Over all pumps.
    cached_clients: int = 10_000
    max_connections: int = 10_000
    idle_timeout: float = 60.0
    turn_timeout: float = 30.0
    hang_timeout: float = 10.0

    # The program behind each command that bots may run.
    commands: Mapping[str, str] = field(default_factory=dict)
    # The `module:function` behind each service that the operator gives.
    functions: Mapping[str, str] = field(default_factory=dict)
    command_timeout: float = 5.0
    reverse_dns: bool = False

    # What the holder of a token may do with their data, and patterns of names that are not shown.
    visitor_data: Sequence[str] = ("show", "erase")
    hidden_predicates: Sequence[str] = ()
