import time
from datetime import timedelta
from pathlib import Path

import click
import msgspec

from ...servers.control import read_metrics
from ...servers.presence import ServerState, require_servers, running_servers
from ..options import data_option, json_option, print_json, printable


@click.command("status")
@data_option
@json_option
@click.option("--metrics", is_flag=True, help="Print the Prometheus metrics instead.")
def command(data: Path, as_json: bool, metrics: bool) -> None:
    """Show the server's addresses and processes. Fails if none is running.

    \b
    Example:
      dinah status --json
    """
    if metrics:
        click.echo(read_metrics(data), nl=False)
        return
    servers = running_servers(data)
    if as_json:
        print_json(_document(servers))
    for server in servers or require_servers(data):
        if not as_json:
            click.echo(_summary(server))


def _document(servers: list[ServerState]) -> dict[str, object]:
    """Fronts that share the data folder are shown as part of the one server."""
    document: dict[str, object] = {}
    for server in reversed(servers):
        facts = msgspec.structs.asdict(server).items()
        document |= {name: value for name, value in facts if value or name not in document}
    document.pop("socket", None)
    return document | {"processes": [each for server in servers for each in server.processes]}


def _summary(server: ServerState) -> str:
    uptime = timedelta(seconds=round(time.time() - server.started))
    state = f"Serving {', '.join(server.bots)} for {uptime}" if server.ready else "Starting"
    facts = {
        "HTTP": server.http,
        "AITP": server.aitp,
        "Store": server.store,
        "Restarts": server.restarts,
        "Reload": server.reload and server.reload.error and f"failed: {server.reload.error}",
    }
    for role in dict.fromkeys(process.role for process in server.processes):
        facts[role] = " ".join(str(each.pid) for each in server.processes if each.role == role)
    lines = [state, *(f"  {name:<12} {value}" for name, value in facts.items() if value)]
    return "\n".join(map(printable, lines))
