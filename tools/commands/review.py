"""`dinah review`"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress

import click

from ...logs.dialog import by_time
from ...logs.record import DialogRecord
from ...servers.admin.data import Admin
from ..admin.conversations import Filter, Found, find_conversations, identity
from ..admin.exports import ascii_line
from ..admin.keys import whole_key
from ..admin.options import Moment, bot_option, client_option, text_option, with_admin
from ..admin.spool import every_conversation
from ..admin.transcript import TranscriptPrinter, arrivals, stream_json, warn_of_damage
from ..options.common import json_option, print_json

_CONVERSATIONS = 20
_TURNS = 50
# Only a turn this recent can be both found and followed.
_OVERLAP_SECONDS = 600
_COUNT = click.IntRange(0, 10**9)


@click.command("review")
@client_option
@bot_option
@click.option("--since", type=Moment(), help="From this time: 2h, today, 14:30, 2026-03-01.")
@click.option("--until", type=Moment(end=True), help="Up to this time, or to the end of this day.")
@text_option("Only turns whose input or reply holds this, in any case.")
@click.option("--fallback", is_flag=True, help="Only turns that the bot had no answer to.")
@click.option("-C", "--context", type=_COUNT, metavar="N", help="Also N turns around each match.")
@click.option(
    "-n", "--last", type=_COUNT, metavar="N", help=f"Conversations.  [default: {_CONVERSATIONS}]"
)
@click.option("--all", "everything", is_flag=True, help="Every conversation, at full length.")
@click.option("--details", is_flag=True, help="Show each turn's rules, notes and duration.")
@click.option("-f", "--follow", is_flag=True, help="Go on showing turns as they come.")
@json_option
@with_admin()
def command(
    admin: Admin,
    client: str | None,
    bot: str | None,
    since: float | None,
    until: float | None,
    text: str | None,
    fallback: bool,
    context: int | None,
    last: int | None,
    everything: bool,
    details: bool,
    follow: bool,
    as_json: bool,
) -> None:
    """Read recent conversations.

    With --follow, --json prints a line for each turn instead of one document.

    \b
    Example:
      dinah review --since 2h --fallback -C 1
    """
    if follow and (context or until is not None):
        raise click.UsageError("--follow cannot be used with --context or --until")
    if since is not None and until is not None and since >= until:
        raise click.UsageError("--since must be earlier than --until")
    client = client and whole_key(admin, client, bot)
    wanted = Filter(client, bot, since or 0, math.inf if until is None else until, text, fallback)
    # Started before the search, so that a turn logged during the search is not missed.
    follower, started = admin.follow() if follow else None, time.time()
    most_turns = None if everything else _TURNS
    transcript = TranscriptPrinter(details)
    with ExitStack() as stack:
        if everything and last is None:
            log = admin.dialog(wanted.since)
            found = stack.enter_context(every_conversation(log, wanted, context or 0))
            past: Iterable[DialogRecord] = filter(wanted.matches, filter(wanted.covers, log))
        else:
            last = _CONVERSATIONS if last is None else last
            found = find_conversations(admin.dialog, wanted, last, most_turns, context or 0)
            past = sorted(
                (turn for each in found.conversations for turn in each.turns), key=by_time
            )
        warn_of_damage(found.damaged)
        if follower is None:
            if as_json:
                (stream_json if everything else print_json)(found)
            else:
                _print(found, transcript, wanted, most_turns)
            return
        shown = set()
        for turn in past if as_json else _printing(found, transcript):
            if as_json:
                _print_line(turn)
            if turn.time > started - _OVERLAP_SECONDS:
                shown.add(identity(turn))
    show: Callable[[DialogRecord], None] = _print_line if as_json else transcript.print_turn
    with suppress(KeyboardInterrupt):
        for turn in arrivals(follower):
            if wanted.covers(turn) and wanted.matches(turn) and identity(turn) not in shown:
                show(turn)


def _printing(found: Found, transcript: TranscriptPrinter) -> Iterator[DialogRecord]:
    for conversation in found.conversations:
        transcript.print_conversation(conversation)
        yield from conversation.turns


def _print_line(turn: DialogRecord) -> None:
    click.echo(ascii_line(turn))


def _print(
    found: Found, transcript: TranscriptPrinter, wanted: Filter, most_turns: int | None
) -> None:
    most_matches = 0
    for conversation in found.conversations:
        transcript.print_conversation(conversation)
        most_matches = max(most_matches, conversation.matches)
    if found.more or most_matches > (most_turns or math.inf):
        click.echo("\nThere is more: use --last N, --since or --all.", err=True)
    elif not most_matches:
        click.echo("Nothing is logged yet." if wanted == Filter() else "No turn matches.", err=True)
