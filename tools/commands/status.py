from pathlib import Path

import click
import msgspec

from ...servers.admin.control import read_metrics
from ...servers.shared.state_file import ServerState, require_servers, running_servers
from ..admin.text import serving_for
from ..options.common import data_option, json_option, print_json, printable, store_option
from ..options.serve import Number


@click.command("status")
@data_option
@json_option
@click.option("--metrics", is_flag=True, help="Print the Prometheus metrics instead.")
@click.option("-w", "--watch", is_flag=True, help="Show rate, latency and exchanges, live.")
@click.option(
    "--interval",
    type=Number(0.1, 3600),
    default=1,
    show_default=True,
    metavar="SECONDS",
    help="How often --watch looks.",
)
@store_option
def command(
    data: Path, as_json: bool, metrics: bool, watch: bool, interval: float, store: str | None
) -> None:
    """Show the server's addresses and processes. Fails if none is running.

    \b
    Example:
      dinah status --json
      dinah status --watch
    """
    if watch:
        if as_json or metrics:
            raise click.UsageError("--watch cannot be used with --json or --metrics")
        _watch(data, store, interval)
        return
    if metrics:
        click.echo(read_metrics(data), nl=False)
        return
    servers = running_servers(data)
    if as_json:
        print_json(_document(servers))
    for server in servers or require_servers(data):
        if not as_json:
            click.echo(_summary(server))


def _watch(data: Path, store: str | None, interval: float) -> None:
    from ...servers.admin.data import Admin
    from ..admin.monitor import Monitor
    from ..admin.screen import watch

    # A shared store can be watched from a machine that serves nothing.
    if not store:
        require_servers(data)
    with Admin(data, store) as admin:
        watch(Monitor(data, admin), interval)


def _document(servers: list[ServerState]) -> dict[str, object]:
    """Fronts that share the data folder are shown as part of the one server."""
    document: dict[str, object] = {}
    for server in reversed(servers):
        facts = msgspec.structs.asdict(server).items()
        document |= {name: value for name, value in facts if value or name not in document}
    document.pop("socket", None)
    return document | {"processes": [each for server in servers for each in server.processes]}


def _summary(server: ServerState) -> str:
    facts = {
        "HTTP": server.http,
        "AITP": server.aitp,
        "Store": server.store,
        "Restarts": server.restarts,
        "Reload": server.reload and server.reload.error and f"failed: {server.reload.error}",
    }
    for role in dict.fromkeys(process.role for process in server.processes):
        facts[role] = " ".join(str(each.pid) for each in server.processes if each.role == role)
    lines = [
        serving_for(server),
        *(f"  {name:<12} {value}" for name, value in facts.items() if value),
    ]
    return "\n".join(map(printable, lines))
