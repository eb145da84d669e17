"""The flags of `dinah serve` that are not the HTTP front's alone."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...servers.shared.settings import ServerSettings, default_processes

Command = TypeVar("Command", bound=Callable[..., Any])

DEFAULT_RATE = 20.0
VISITOR_DATA = {"both": ("show", "erase"), "show": ("show",), "erase": ("erase",), "none": ()}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


class Period(click.ParamType[float]):
    name = "period"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        parts = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smhdw]?)", str(value).strip().lower())
        if not parts or not float(parts[1]):
            self.fail(f"{value!r} is not a period, such as 30d, 12h or 90s", param, ctx)
        return float(parts[1]) * _UNITS[parts[2] or "d"]


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a number", param, ctx)
        return number


def _token(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"[!-~]{1,512}", value):
        raise click.BadParameter("a token is up to 512 printable ASCII characters, with no spaces")
    return value


def _option(flag: str, help: str, **details: Any) -> Callable[[Command], Command]:
    """Each flag has a DINAH_ variable, and takes its default from the setting of its name."""
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    details.setdefault("default", getattr(ServerSettings, name, None))
    details.setdefault("show_default", True)
    return click.option(flag, name, envvar=f"DINAH_{name.upper()}", help=help, **details)


_PORT: dict[str, Any] = {"type": click.IntRange(0, 65535), "metavar": "PORT"}
_COUNT: dict[str, Any] = {"type": click.IntRange(min=1), "metavar": "N"}
_PROCESSES: dict[str, Any] = {"type": click.IntRange(1, 128)}
_SECONDS: dict[str, Any] = {"type": Number(min=0, min_open=True), "metavar": "SECONDS"}
_FILE: dict[str, Any] = {"type": click.Path(dir_okay=False, path_type=Path)}

_OPTIONS: list[Callable[[Any], Any]] = [
    _option("--host", "The address to listen on."),
    _option("--http-port", "0 takes any free port.", **_PORT),
    _option("--aitp-port", "0 takes any free port.", **_PORT),
    _option("--workers", "HTTP worker processes.", default=default_processes(1), **_PROCESSES),
    _option(
        "--pumps",
        "Pairs of normalize and interpreter pumps.",
        default=default_processes(2),
        **_PROCESSES,
    ),
    _option(
        "--detach", "Run in the background, logging to server.log.", is_flag=True, default=False
    ),
    _option("--watch", "Reload whenever a bot's files change.", is_flag=True),
    _option("--seed", "The seed of the bots' chance.", type=int),
    _option("--only", "Run only one half of the server.", type=click.Choice(["http", "aitp"])),
    _option(
        "--aitp",
        "With --only http: an AITP server to use. May be repeated.",
        multiple=True,
        default=(),
        metavar="HOST:PORT",
    ),
    _option("--aitp-wait", "With --only http: give up if none answers at first.", **_SECONDS),
    _option("--aitp-host", "The address for AITP, if not --host.", default=None),
    _option(
        "--aitp-token",
        "The secret that AITP peers send first. Needed beyond loopback.",
        metavar="SECRET",
        callback=_token,
    ),
    _option("--tls-cert", "Serve TLS on both ports with this PEM chain.", **_FILE),
    _option("--tls-key", "Its private key, if that is in another file.", **_FILE),
    _option("--aitp-tls", "With --only http: reach --aitp by TLS.", is_flag=True, default=False),
    _option("--aitp-ca", "The same, trusting this certificate instead of the system's.", **_FILE),
    _option(
        "--rate-limit",
        "Turns a second for each address; 0 for no limit. Once set, it holds for loopback too.",
        type=Number(min=0),
        metavar="RATE",
        show_default=f"{DEFAULT_RATE:g}",
    ),
    _option("--rate-burst", "Turns allowed at once.", show_default="5 seconds' worth", **_COUNT),
    _option(
        "--exempt-loopback", "Keep loopback free of a --rate-limit.", is_flag=True, default=False
    ),
    _option("--queue", "Turns that may wait for one pump pair.", **_COUNT),
    _option("--cached-clients", "Client records kept in memory.", **_COUNT),
    _option("--max-connections", "Open connections to AITP, and to each HTTP worker.", **_COUNT),
    _option("--idle-timeout", "Close a silent or slow connection after this.", **_SECONDS),
    _option("--turn-timeout", "The longest wait for a turn, by HTTP or at a stop.", **_SECONDS),
    _option(
        "--hang-timeout",
        "Replace a child that is silent for this long.",
        type=Number(min=1),
        metavar="SECONDS",
    ),
    _option("--sync", "Reply only once a turn would survive power loss.", is_flag=True),
    _option("--keep-logs", "Remove dialog older than this, such as 30d.", type=Period()),
    _option("--keep-clients", "Remove the records of clients idle for this long.", type=Period()),
    _option(
        "--visitor-data",
        "What visitors may do with what is kept about them.",
        type=click.Choice(list(VISITOR_DATA)),
        default=None,
        show_default="both",
    ),
    _option(
        "--hide-predicate",
        "Keep this from visitors' view of their data. * stands for any text. May be repeated.",
        multiple=True,
        default=(),
        metavar="NAME",
    ),
    _option(
        "--allow-command",
        "Let bots run this program, with no shell. May be repeated.",
        multiple=True,
        default=(),
        metavar="[NAME=]PROGRAM",
    ),
    _option("--command-timeout", "Kill a bot's command or Python service after this.", **_SECONDS),
    _option("--reverse-dns", "Look up clients' host names, for bots that ask.", is_flag=True),
    _option(
        "--log-format",
        "Of the server's own log.",
        type=click.Choice(["text", "json"]),
        show_default="text at a terminal, else json",
    ),
]


def serve_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
