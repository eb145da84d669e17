"""`dinah workbench`"""

import sys

import click

from ..admin.text import warn
from ..onslaught import options
from ..onslaught.logs import Logs
from ..onslaught.session import Session
from ..onslaught.workers import Workers
from ..options.common import service_option


@click.command()
@click.argument("bot")
@click.argument("logs", nargs=-1, metavar="[LOG]...")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--open/--no-open", "browse", default=None, help="[default: open at a terminal]")
@click.option("--calls", is_flag=True, help="Let the chat call the bot's services.")
@service_option
@options.seed_option
@options.jobs_option
@options.logged_as_option
@options.log_options
def command(
    bot: str,
    logs: Logs,
    port: int,
    browse: bool | None,
    calls: bool,
    functions: dict[str, str],
    seed: int,
    jobs: int,
    logged_as: str,
) -> None:
    """Improve a bot on a local page: chat, trace, draft, compare and save.

    It reads logs as `dinah onslaught` does, listens on 127.0.0.1 only, and writes nothing but
    zz-workbench.aiml in the bot.

    \b
    Example:
      dinah workbench mybot questions.csv
    """
    from ..workbench.bench import Bench
    from ..workbench.server import listen, serve

    def announce(address: str) -> None:
        click.echo(f"The workbench is at {address}\nCtrl-C stops it.")
        if sys.stdout.isatty() if browse is None else browse:
            click.launch(address)

    options.tidy_up_on_sigterm()
    with listen(port) as listener, Session(bot, seed, Workers(jobs)) as session:
        session.read(logs, logged_as)
        warn(*session.warnings)
        bench = Bench(session, functions if calls or functions else None)
        serve(bench, listener, announce)
        if count := len(bench.edits.pending):
            warn(f"unsaved changes: {count}. The file with them in it follows")
            click.echo(bench.edits.download())
