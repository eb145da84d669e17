import asyncio
import contextlib
import logging
import os
import re
import signal
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

import click

from ...knowledge.errors import DinahError
from ...servers.client import AsyncClient
from ...servers.client.asynchronous import DEFAULT_ADDRESS
from ...servers.shared.tls import client_context
from ..connect.connector import Connector
from ..connect.network import Network, Settings, read_token
from ..options.common import printable
from ..options.serve import Number

# Each is a module of `connect/` and an extra. Two have no server of their own.
SERVERS = {
    "discord": "https://discord.com/api/v10",
    "irc": "",
    "matrix": "",
    "slack": "https://slack.com/api",
    "telegram": "https://api.telegram.org",
}


@click.command("connect")
@click.argument("network", type=click.Choice(list(SERVERS), case_sensitive=False))
@click.option("--server", metavar="URL", help="The IRC server, homeserver, or base of the API.")
@click.option("--nick", default="dinah", show_default=True, help="The bot's name on IRC.")
@click.option(
    "--join", "rooms", multiple=True, metavar="ROOM", help="On IRC or Matrix. May be repeated."
)
@click.option("--bot", default="", metavar="NAME", help="Which bot answers, if not the first.")
@click.option(
    "--aitp",
    multiple=True,
    default=[DEFAULT_ADDRESS],
    envvar="DINAH_AITP",
    show_default=True,
    metavar="HOST:PORT",
    help="Dinah's AITP server. May be repeated.",
)
@click.option("--aitp-tls", is_flag=True, envvar="DINAH_AITP_TLS", help="Reach --aitp by TLS.")
@click.option(
    "--aitp-ca",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="DINAH_AITP_CA",
    help="The same, trusting this certificate instead of the system's.",
)
@click.option(
    "--rate-limit",
    type=Number(min=0),
    default=1,
    show_default=True,
    metavar="RATE",
    help="Turns a second for each person; 0 for no limit.",
)
@click.option(
    "--lines-per-second",
    type=Number(min=0, min_open=True),
    default=1,
    show_default=True,
    metavar="RATE",
    help="How fast the bot may write on IRC.",
)
def command(
    network: str,
    server: str | None,
    nick: str,
    rooms: tuple[str, ...],
    bot: str,
    aitp: tuple[str, ...],
    aitp_tls: bool,
    aitp_ca: Path | None,
    rate_limit: float,
    lines_per_second: float,
) -> None:
    """Put a served bot on a chat network. Its token is read from DINAH_<NETWORK>_TOKEN.

    \b
    Example:
      dinah connect irc --server irc://127.0.0.1:6667 --nick helper --join '#shop'
      DINAH_TELEGRAM_TOKEN=... dinah connect telegram --bot shop
    """
    if rooms and SERVERS[network]:
        raise click.UsageError(f"--join is for irc and matrix; on {network}, invite the bot")
    if not re.fullmatch(r"[^\s:]+", nick):
        raise click.UsageError("--nick must be one word")
    if network == "irc":
        rooms = tuple(room if room.startswith(tuple("#&+!")) else f"#{room}" for room in rooms)
    settings = Settings(_server(network, server), nick, rooms, lines_per_second)
    try:
        adapter: Network = import_module(f"...connect.{network}", __name__).Adapter(settings)
    except ModuleNotFoundError as error:
        raise DinahError(f"{error.name} is not installed; pip install 'dinah[{network}]'") from None
    client = AsyncClient(
        [node for entry in aitp for node in entry.split(",") if node],
        token=read_token("DINAH_AITP_TOKEN", required=False),
        tls=client_context(aitp_ca) if aitp_tls or aitp_ca else None,
    )
    _start_logging()
    asyncio.run(_run_until_stopped(Connector(network, adapter, client, bot, rate_limit)))


def _server(network: str, given: str | None) -> str:
    url = given or SERVERS[network]
    schemes = ("ircs", "irc") if network == "irc" else ("https", "http")
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and not parts.username:
            return url.rstrip("/")
    forms = " or ".join(f"{scheme}://HOST[:PORT]" for scheme in schemes)
    raise click.UsageError(f"{network} needs --server {forms}")


async def _run_until_stopped(connector: Connector) -> None:
    running = asyncio.create_task(connector.run())
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, running.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await running


class _WithoutTokens(logging.Formatter):
    """Libraries put tokens in their errors, and Telegram has one in every address."""

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for name, token in os.environ.items():
            if re.fullmatch(r"DINAH_\w+_TOKEN", name) and token.strip():
                line = line.replace(token.strip(), f"${name}")
        return printable(line)


def _start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutTokens("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    logging.getLogger("dinah").setLevel(logging.INFO)
