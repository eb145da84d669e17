from pathlib import Path

import click

from ...servers.admin.control import reload_server
from ..options.common import data_option, printable


@click.command("reload")
@data_option
@click.option("--timeout", type=float, default=600, show_default=True, help="Seconds to wait.")
def command(data: Path, timeout: float) -> None:
    """Make the server read its bots again, dropping no request and no memory.

    If the new sources cannot be loaded, the old bots go on serving and this command fails.

    \b
    Example:
      dinah reload --data ./dinah-data
    """
    for warning in reload_server(data, timeout).warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)
    click.echo("Reloaded.")
