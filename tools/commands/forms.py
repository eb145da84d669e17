"""`dinah forms`"""

import csv
import io
import math
import sys
from datetime import datetime

import click
import msgspec

from ...servers.admin.data import Admin
from ..admin.keys import is_key_of, whole_key
from ..admin.options import Moment, Name, bot_option, client_option, with_admin
from ..admin.text import local_time, print_field, print_heading
from ..admin.transcript import warn_of_damage
from ..onslaught.export import inert
from ..options.common import json_option, print_json


class Submission(msgspec.Struct):
    # Seconds since the epoch.
    time: float
    bot: str
    form: str
    client: str
    values: dict[str, str]


@click.command("forms")
@click.option("--form", type=Name(), metavar="NAME", help="Only from NAME.form.toml.")
@bot_option
@client_option
@click.option("--since", type=Moment(), help="From this time: 2h, today, 14:30, 2026-03-01.")
@click.option("--until", type=Moment(end=True), help="Up to this time, or to the end of this day.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a table for a spreadsheet.")
@json_option
@with_admin()
def command(
    admin: Admin,
    form: str | None,
    bot: str | None,
    client: str | None,
    since: float | None,
    until: float | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """List what was submitted through forms, oldest first, or export it.

    This works whether or not the server is running.

    \b
    Example:
      dinah forms --since 7d
      dinah forms --form booking --csv > bookings.csv
    """
    if as_csv and as_json:
        raise click.UsageError("--csv cannot be used with --json")
    client = client and whole_key(admin, client, bot)
    turns = admin.dialog(since or 0)
    submissions = [
        Submission(turn.time, turn.bot, event.form, turn.client, event.values)
        for turn in turns
        for event in turn.forms
        if event.kind == "finished" and turn.time < (math.inf if until is None else until)
        if form in (None, event.form) and bot in (None, turn.bot) and is_key_of(client, turn.client)
    ]
    warn_of_damage(turns.damaged)
    if as_json:
        print_json({"submissions": submissions})
    elif as_csv:
        _print_csv(submissions)
    elif submissions:
        _print_list(submissions)
    else:
        click.echo("There are no submissions.", err=True)


def _print_list(submissions: list[Submission]) -> None:
    for number, each in enumerate(submissions):
        if number:
            click.echo()
        print_heading(each.form, local_time(each.time), each.client, f"with {each.bot}")
        width = max(map(len, each.values), default=0)
        for name, value in each.values.items():
            print_field(f"  {name:{width}}", value)


def _print_csv(submissions: list[Submission]) -> None:
    slots = list(dict.fromkeys(name for each in submissions for name in each.values))
    # No slot's name has a space, so none can clash with these.
    rows = [["submitted at", "bot name", "form name", "client key", *slots]]
    for each in submissions:
        time = datetime.fromtimestamp(each.time).astimezone().isoformat(" ", "seconds")
        values = [each.values.get(name, "") for name in slots]
        rows.append([time, each.bot, each.form, each.client, *values])
    table = io.StringIO()
    csv.writer(table).writerows(map(inert, row) for row in rows)
    # The BOM tells Excel that this is UTF-8.
    sys.stdout.buffer.write(table.getvalue().encode("utf-8-sig"))
