"""`dinah onslaught`"""

import signal
import sys

import click

from ...logs.formats import LogError
from ..onslaught.findings import investigate
from ..onslaught.options import jobs_option, log_options, logged_as_option, seed_option, warn
from ..onslaught.session import Logs, Session
from ..onslaught.workers import Workers
from ..options import json_option, print_json


@click.command()
@click.argument("bot")
@click.argument("logs", nargs=-1, metavar="[LOG]...")
@click.option("--against", metavar="OLD_BOT", help="Show the turns whose reply differs from this.")
@click.option("--top", type=click.IntRange(0), default=10, metavar="N", help="Rows in each table.")
@json_option
@seed_option
@jobs_option
@logged_as_option
@log_options
def command(
    bot: str,
    logs: Logs,
    against: str | None,
    top: int,
    as_json: bool,
    seed: int,
    jobs: int,
    logged_as: str,
) -> None:
    """Replay logs through a bot, and find what it leaves unanswered.

    A LOG is plain text, CSV, TSV, JSON Lines or a Loebner transcript, gzipped or not, or - for
    standard input. With none, the dialog log is read. Nothing that the bot remembers is touched.

    \b
    Example:
      dinah onslaught alice questions.txt
    """
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Tidies up.
    with Session(bot, seed, Workers(jobs, show_progress=True)) as session:
        session.read(logs, logged_as)
        replay = session.replay() if against is None else session.replay_against(against)
        if not (session.spool.count or logs.names or logs.store or logs.data.is_dir()):
            raise LogError(
                f"there is no dialog log in {logs.data}: name a LOG, or the server's folder "
                "with --data"
            )
        found = investigate(replay, session.spool, session.workers)
    found.damaged, found.warnings = logs.damaged, session.warnings
    if found.too_long:
        found.warnings.append(f"skipped {found.too_long:,} inputs past the bot's input limit")
    warn(found.warnings)
    if as_json:
        print_json(found)
    else:
        from ..onslaught.terminal import new_console, print_findings

        print_findings(new_console(), found, top)
