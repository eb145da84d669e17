from pathlib import Path

import click

from ...servers.admin.control import stop_servers
from ..options.common import data_option


@click.command("stop")
@data_option
@click.option("--timeout", type=float, default=90, show_default=True, help="Seconds to wait.")
def command(data: Path, timeout: float) -> None:
    """Stop the server, once it has finished the turns in flight.

    \b
    Example:
      dinah stop --data ./dinah-data
    """
    stop_servers(data, timeout)
    click.echo("Stopped.")
