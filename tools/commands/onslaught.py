"""`dinah onslaught`"""

from pathlib import Path
from typing import Any

import click

from ...interpreter.languages.registry import languages
from ..admin.text import warn
from ..onslaught import options
from ..onslaught.drafting.drafts import Drafted
from ..onslaught.findings import Findings, investigate
from ..onslaught.logs import Logs
from ..onslaught.outputs import check_outputs, write_outputs
from ..onslaught.session import Session
from ..onslaught.workers import Workers
from ..options.common import json_option, print_json

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("bot")
@click.argument("logs", nargs=-1, metavar="[LOG]...")
@click.option("--against", metavar="OLD_BOT", help="Show the turns whose reply differs from this.")
@click.option("--draft", type=_FILE, help="Draft rules as FILE.aiml, or wordings as FILE.faq.csv.")
@options.precision_option
@click.option("--html", type=_FILE, help="Write a report with charts.")
@click.option("--csv", type=_FILE, help="Write the findings for a spreadsheet.")
@click.option("--max-fallback", type=options.rate, help="Fail above this rate, such as 15%.")
@click.option("--fail-on-change", is_flag=True, help="With --against, fail if any reply changed.")
@click.option("--top", type=click.IntRange(0), default=10, metavar="N", help="Rows in each table.")
@json_option
@options.seed_option
@options.jobs_option
@options.logged_as_option
@options.log_options
def command(bot: str, logs: Logs, against: str | None, **given: Any) -> None:
    """Replay logs through a bot, find what it leaves unanswered, and draft rules for it.

    A LOG is plain text, a table, JSON, or the log of another engine or chat app, gzipped or not,
    or - for standard input. With none, the dialog log is read. No client's memory is touched.

    \b
    Examples:
      dinah onslaught mybot
      dinah onslaught mybot questions.csv --draft drafts.aiml --html report.html
      dinah onslaught mybot --draft mybot/log.faq.csv
      dinah onslaught mybot --against mybot-v1.zip --fail-on-change
    """
    if given["fail_on_change"] and against is None:
        raise click.UsageError("--fail-on-change needs --against OLD_BOT")
    outputs = {kind: given[kind] for kind in ("draft", "html", "csv") if given[kind]}
    check_outputs(outputs, bot, logs.names)
    options.tidy_up_on_sigterm()
    with Session(bot, given["seed"], Workers(given["jobs"], show_progress=True)) as session:
        session.read(logs, given["logged_as"])
        logs.require_a_log()
        replay = session.replay() if against is None else session.replay_against(against)
        found = investigate(replay, session.spool, session.workers)
        found.damaged, found.warnings = logs.damaged, session.warnings
        if found.too_long:
            found.warnings.append(f"skipped {found.too_long:,} inputs past the bot's input limit")
        warn(*found.warnings)
        if "draft" in outputs:
            found.drafted = _draft(session, found, outputs["draft"], given["precision"])
        write_outputs(outputs, found, replay.engine)
    if given["as_json"]:
        print_json(found)
    else:
        from ..onslaught.terminal import print_findings

        print_findings(found, given["top"], list(outputs.values()))
    if failures := _failures(found, given["max_fallback"], given["fail_on_change"]):
        raise click.ClickException("; ".join(failures))


def _draft(session: Session, found: Findings, path: Path, precision: float) -> Drafted:
    from ..onslaught.drafting.drafter import draft_rules
    from ..onslaught.drafting.wordings import draft_wordings

    if path.suffix.lower() != ".csv":
        return draft_rules(session, found, precision)
    if not languages()["faq"].reads(path.name.lower()):
        warn(f"a bot's folder reads this sheet only under a name such as {path.stem}.faq.csv")
    return draft_wordings(session, found, precision)


def _failures(found: Findings, max_fallback: float | None, fail_on_change: bool) -> list[str]:
    failures = []
    if not found.inputs and (max_fallback is not None or fail_on_change):
        failures.append("the log has no inputs, so nothing was checked")
    if max_fallback is not None and found.fallback_rate > max_fallback:
        failures.append(f"the fallback rate is {found.fallback_rate:.2%}, above {max_fallback:.2%}")
    if fail_on_change and found.changed:
        failures.append(f"the reply changed in {found.changed:,} of {found.inputs:,} turns")
    return failures
