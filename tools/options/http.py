"""The flags of `dinah serve` that concern only the HTTP front."""

import hashlib
import re
from collections.abc import Callable, Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click

from ...servers.http.settings import HttpSettings

Command = TypeVar("Command", bound=Callable[..., Any])


def _api_keys(entries: list[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for entry in entries:
        parts = re.fullmatch(r"(?:([\w.-]{1,64}):)?([!-9;-~]+)", entry)
        if not parts:
            raise ValueError("a key is SECRET or NAME:SECRET, in ASCII, with no other colon")
        name, secret = parts.groups()
        if secret in keys:
            raise ValueError("two keys have the same secret")
        keys[secret] = name or hashlib.sha256(secret.encode()).hexdigest()[:12]
    return keys


def _networks(entries: list[str]) -> list[IPv4Network | IPv6Network]:
    return [ip_network(entry, strict=False) for entry in entries]


def _origin(entry: str) -> str:
    """An origin as a browser writes it."""
    if entry == "*":
        return entry
    if not re.fullmatch(r"(?i)https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", entry):
        raise ValueError(f"{entry!r} is not an origin, such as https://example.org")
    url = urlsplit(entry.lower())
    default_port = {"http": ":80", "https": ":443"}[url.scheme]
    return f"{url.scheme}://{url.netloc.removesuffix(default_port).encode('idna').decode()}"


def _cors_origins(entries: list[str]) -> frozenset[str]:
    return frozenset(map(_origin, entries))


def _media_origins(entries: list[str]) -> list[str]:
    wanted = [entry for entry in entries if entry != "none"]
    return [entry if entry in ("http:", "https:") else _origin(entry) for entry in wanted]


def _option(flag: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    name = flag.removeprefix("--").replace("-", "_")
    if default := getattr(HttpSettings, names[0] if names else name, None):
        details |= {"default": default, "show_default": True}
    return click.option(flag, *names, envvar=f"DINAH_{name.upper()}", **details)


def _list_option(
    flag: str, name: str, parse: Callable[[list[str]], object], **details: Any
) -> Callable[[Command], Command]:
    """An option that may be repeated, or given several values with commas between."""

    def callback(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> object:
        entries = [entry.strip() for value in values for entry in value.split(",") if entry.strip()]
        try:
            if values and not entries:
                # An unset shell variable in `--api-key "$KEY"` must not leave the server open.
                raise ValueError("the value is empty")
            return parse(entries)
        except ValueError as error:
            raise click.BadParameter(str(error)) from error

    return _option(flag, name, multiple=True, callback=callback, **details)


_OPTIONS: dict[str, Callable[[Any], Any]] = {
    "api_keys": _list_option(
        "--api-key",
        "api_keys",
        _api_keys,
        metavar="[NAME:]SECRET",
        help="Require this key, or another of those given, of HTTP callers.",
    ),
    "allow_anonymous": _option(
        "--allow-anonymous",
        is_flag=True,
        help="With --api-key, also serve callers who have none, such as the widget's visitors.",
    ),
    "trusted_proxies": _list_option(
        "--trusted-proxy",
        "trusted_proxies",
        _networks,
        metavar="ADDRESS[/BITS]",
        help="Believe this proxy about a visitor's address. May be repeated.",
    ),
    "proxy_header": _option(
        "--proxy-header",
        type=click.Choice(["X-Forwarded-For", "X-Real-IP", "Forwarded"], case_sensitive=False),
        help="The header in which trusted proxies give that address.",
    ),
    "cors_origins": _list_option(
        "--cors",
        "cors_origins",
        _cors_origins,
        metavar="ORIGIN",
        help="Let pages of this origin use the widget and the API. May be repeated.",
    ),
    "media_origins": _list_option(
        "--media-origin",
        "media_origins",
        _media_origins,
        metavar="ORIGIN|none",
        help="Where else the chat page may load a bot's pictures and videos from.",
    ),
    "show_rules": _option(
        "--show-rules",
        type=click.Choice(["loopback", "everyone", "nobody"]),
        help="Who may see the rules behind a reply. Holders of an API key count as loopback.",
    ),
    "metrics_token": _option(
        "--metrics-token",
        metavar="SECRET",
        help="Serve /metrics to the bearer of this token, instead of to loopback.",
    ),
    "max_body_bytes": _option(
        "--max-body-bytes",
        type=click.IntRange(min=1024),
        help="The largest HTTP request body.",
    ),
    "max_pending": _option(
        "--max-pending",
        type=click.IntRange(min=1),
        help="How many turns one HTTP worker may wait for before it answers 503.",
    ),
}


def http_options(command: Command) -> Command:
    for option in reversed(_OPTIONS.values()):
        command = option(command)
    return command


def http_settings(options: Mapping[str, Any], **common: Any) -> HttpSettings:
    """Settings from a command's parsed options and those that both ports have in common."""
    return HttpSettings(**{name: options[name] for name in _OPTIONS}, **common)
