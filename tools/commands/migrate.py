import sys
from contextlib import closing
from pathlib import Path

import click

from ...knowledge.clients.formats import public_url
from ...knowledge.errors import DinahError
from ...knowledge.files.lock import FolderLock
from ...knowledge.store import open_store
from ...servers.admin.migration import copy_store
from ..admin.text import number_of, warn
from ..options.common import data_option, json_option, print_json, printable

_MOST_SHOWN = 20


@click.command("migrate")
@data_option
@click.option("--to", "to_url", metavar="URL", help="Copy the data folder into this store.")
@click.option("--from", "from_url", metavar="URL", help="Copy this store into the data folder.")
@json_option
def command(data: Path, to_url: str | None, from_url: str | None, as_json: bool) -> None:
    """Move client records, lessons and the dialog log into Redis or Valkey, or back.

    Stop the servers first. The source is left as it is, for you to delete. Running the command
    again copies only what is missing or newer.

    \b
    Example:
      dinah migrate --data ./dinah-data --to redis://127.0.0.1:6379
    """
    from rich.console import Console
    from rich.progress import Progress

    url = to_url or from_url
    if not url or (to_url and from_url):
        raise click.UsageError("give either --to or --from")
    if to_url and not data.is_dir():
        raise DinahError(f"there is no data folder {data}")
    with (
        closing(open_store(data, url, "migrate")) as store,
        closing(FolderLock(data)),
        closing(open_store(data, None, "migrate")) as files,
        Progress(
            console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
        ) as bar,
    ):
        source, target = (files, store) if to_url else (store, files)
        target.check()
        task = bar.add_task("Copying", total=None)
        copied = copy_store(source, target, lambda steps: bar.advance(task, steps))
    if copied.older:
        warn(f"skipped {number_of(len(copied.older), 'record')} older than the target's:")
        for bot, client in sorted(copied.older)[:_MOST_SHOWN]:
            click.echo(printable(f"  {client} with {bot}"), err=True)
        if len(copied.older) > _MOST_SHOWN:
            click.echo("  and more, which --json lists", err=True)
    if as_json:
        older = [{"bot": bot, "client": client} for bot, client in sorted(copied.older)]
        counts = {name: value for name, value in vars(copied).items() if name != "older"}
        print_json(counts | ({"older": older} if older else {}))
        return
    click.echo(
        f"Copied to {public_url(url) if to_url else data}: client records {copied.records:,}, "
        f"lessons {copied.lessons:,}, log lines {copied.log_lines:,}."
    )
    if copied.damaged:
        click.echo(f"Damaged in the source, and not copied whole: {copied.damaged:,}.", err=True)
