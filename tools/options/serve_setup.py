"""From the flags of `dinah serve` to the server's settings, and to what it prints when ready."""

import dataclasses
import math
import re
import shlex
from collections.abc import Mapping
from typing import Any

from ...knowledge.errors import DinahError
from ...servers.client import parse_address
from ...servers.http.settings import HttpSettings
from ...servers.outside.commands import resolve_commands
from ...servers.shared import metrics, tls
from ...servers.shared.rate_limit import RateLimiter
from ...servers.shared.settings import ServerSettings
from ...servers.shared.state_file import ServerState
from ...servers.supervisor.listeners import is_loopback
from .common import printable
from .http import http_settings
from .serve import DEFAULT_RATE, VISITOR_DATA

_ADDRESS = re.compile(r"[\w.\-\[\]:]+:\d+")


def build_settings(
    bots: tuple[str, ...], options: Mapping[str, Any]
) -> tuple[ServerSettings, HttpSettings]:
    front_only = options["only"] == "http"
    nodes = [node for entry in options["aitp"] for node in entry.split(",") if node]
    if front_only:
        # As in `--aitp a:1978 b:1978`. A front loads no bots, so any others named are ignored.
        nodes += filter(_ADDRESS.fullmatch, bots)
        nodes = nodes or [f"127.0.0.1:{options['aitp_port']}"]
    elif nodes:
        raise DinahError("--aitp names the servers behind a front, so it needs --only http")
    hidden = [name.strip() for entry in options["hide_predicate"] for name in entry.split(",")]
    if front_only and (hidden or options["visitor_data"]):
        raise DinahError(
            "a front keeps no data: give --visitor-data and --hide-predicate to its AITP servers"
        )
    for node in nodes:
        parse_address(node)
    if options["tls_key"] and not options["tls_cert"]:
        raise DinahError("--tls-key needs --tls-cert")
    context = options["tls_cert"] and tls.server_context(options["tls_cert"], options["tls_key"])
    by_tls = options["aitp_tls"] or options["aitp_ca"]

    rate = DEFAULT_RATE if options["rate_limit"] is None else options["rate_limit"]
    limit_loopback = options["rate_limit"] is not None and not options["exempt_loopback"]

    def limiter() -> RateLimiter | None:
        burst = options["rate_burst"] or math.ceil(5 * rate)
        return RateLimiter(rate, burst, limit_loopback=limit_loopback) if rate else None

    names = {field.name for field in dataclasses.fields(ServerSettings)}
    values: dict[str, Any] = {name: value for name, value in options.items() if name in names} | {
        "bots": bots or (None,),
        "data": options["data"].absolute(),
        "aitp_host": "" if front_only else _aitp_host(options),
        "tls": context,
        "rate_limiter": limiter(),
        "limit_loopback": limit_loopback,
        "commands": resolve_commands(options["allow_command"]),
        "visitor_data": VISITOR_DATA[options["visitor_data"] or "both"],
        "hidden_predicates": hidden,
    }
    settings = ServerSettings(**values)
    return settings, http_settings(
        options,
        nodes=nodes,
        aitp_token=settings.aitp_token,
        aitp_tls=tls.client_context(options["aitp_ca"]) if by_tls else None,
        tls=context,
        rate_limiter=limiter(),
        max_connections=settings.max_connections,
        idle_timeout=settings.idle_timeout,
        turn_timeout=settings.turn_timeout,
        render_metrics=metrics.render,
        count_response=metrics.HTTP_RESPONSES.add,
    )


def _aitp_host(options: Mapping[str, Any]) -> str:
    host: str = options["aitp_host"] or options["host"]
    if options["aitp_token"] or is_loopback(host):
        return host
    if options["aitp_host"] or options["only"]:
        raise DinahError(
            f"an AITP peer can speak for any client, so listening on {host} needs a shared token:"
            " set --aitp-token or DINAH_AITP_TOKEN"
        )
    return "127.0.0.1"


def banner(state: ServerState, settings: ServerSettings, options: Mapping[str, Any]) -> str:
    lines = [f"Dinah is serving {printable(', '.join(state.bots))}."]
    if state.http:
        lines.append(f"  Chat page  {state.http}")
    if state.aitp:
        lines.append(f"  AITP       {state.aitp}")
        if settings.aitp_host != (options["aitp_host"] or settings.host):
            lines[-1] += " (loopback only, as no token is set with --aitp-token)"
        lines.append(f"  Data       {state.store or settings.data}")
    stop = f"dinah stop --data {shlex.quote(str(options['data']))}"
    lines.append(f"Stop it with: {stop}" if options["detach"] else "Press Ctrl-C to stop.")
    return "\n".join(lines)
