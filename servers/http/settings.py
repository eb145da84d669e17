"""Everything that an operator can decide about the HTTP front."""

import ssl
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from typing import Literal

from ..shared.rate_limit import RateLimiter
from ..shared.table import SharedTable


@dataclass(frozen=True, kw_only=True)
class HttpSettings:
    # The AITP servers behind this front, each as HOST:PORT.
    nodes: Sequence[str]
    aitp_token: str | None = field(default=None, repr=False)
    aitp_tls: ssl.SSLContext | None = None

    tls: ssl.SSLContext | None = None
    # Each secret, with the name that its clients are scoped to.
    api_keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    allow_anonymous: bool = False
    trusted_proxies: Sequence[IPv4Network | IPv6Network] = ()
    proxy_header: str = "X-Forwarded-For"
    cors_origins: frozenset[str] = frozenset()
    # Where the chat page may load a bot's pictures and videos from, besides this server.
    media_origins: Sequence[str] = ("https:", "http:")
    show_rules: Literal["loopback", "everyone", "nobody"] = "loopback"
    metrics_token: str | None = field(default=None, repr=False)

    rate_limiter: RateLimiter | None = None
    max_body_bytes: int = 1024 * 1024
    # Per worker. Turns past this get 503.
    max_pending: int = 4096
    # Per worker. A connection past this pushes out the oldest idle one.
    max_connections: int = 10_000
    # In seconds: for a connection to send a request or take its response, and for a turn.
    idle_timeout: float = 75.0
    turn_timeout: float = 30.0

    # Gives the Prometheus text of the whole server.
    render_metrics: Callable[[], bytes] | None = None
    # Called with the status of every response.
    count_response: Callable[[int], None] | None = None

    # Where the workers note each OpenAI-style conversation. So make the settings before forking.
    conversations: SharedTable = field(default_factory=lambda: SharedTable(131072))
    # The same for their last lines, which are many, and so must not push the others out.
    endings: SharedTable = field(default_factory=lambda: SharedTable(262144))
