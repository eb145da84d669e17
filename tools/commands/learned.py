"""`dinah learned`"""

from typing import Any, Literal

import click

from ...knowledge.clients.lessons import Lesson
from ...servers.admin.data import Admin
from ..admin.lessons import as_document, find_lessons, whole_id
from ..admin.options import (
    Command,
    ListsByDefault,
    bot_option,
    client_option,
    text_option,
    with_admin,
)
from ..admin.records import print_lesson, tally
from ..admin.text import number_of
from ..options.common import json_option, print_json


@click.group("learned", cls=ListsByDefault)
def command() -> None:
    """List, approve and drop what visitors taught.

    A lesson applies to its teacher at once, and to everyone when it is approved.

    \b
    Example:
      dinah learned list --status pending
      dinah learned approve 3fa9c1
    """


def _filters(function: Command) -> Command:
    statuses = click.Choice(["pending", "approved", "dropped"])
    status = click.option("--status", type=statuses, help="Only lessons in this state.")
    text = text_option("Only lessons that hold this, in any case.")
    return status(bot_option(client_option(text(json_option(with_admin()(function))))))


def _decision(function: Command) -> Command:
    ids = click.argument("ids", nargs=-1, metavar="[ID]...")
    about = "Every lesson that passes the filters: the pending ones, unless --status is given."
    return ids(click.option("--all", "everything", is_flag=True, help=about)(_filters(function)))


def _report(lessons: list[Lesson], summary: str, as_json: bool) -> None:
    if as_json:
        print_json({"lessons": list(map(as_document, lessons))})
        return
    for lesson in lessons:
        print_lesson(lesson)
        click.echo()
    click.echo(summary)


@command.command("list")
@_filters
def list_(admin: Admin, as_json: bool, **filters: str | None) -> None:
    """List lessons, oldest first.

    \b
    Example:
      dinah learned list --status pending
    """
    lessons = find_lessons(admin, **filters)
    none = "No lesson matches." if any(filters.values()) else "Nothing has been taught."
    _report(lessons, f"{tally(lessons)}." if lessons else none, as_json)


@command.command()
@_decision
def approve(admin: Admin, **options: Any) -> None:
    """Make lessons apply to every client, at once. The start of an id is enough.

    \b
    Example:
      dinah learned approve 3fa9c1 77b0
    """
    _decide(admin, "approved", **options)


@command.command()
@_decision
def drop(admin: Admin, **options: Any) -> None:
    """Take lessons from everyone, their teachers too. Approving one brings it back.

    \b
    Example:
      dinah learned drop --all --client 203.0.113.7
    """
    _decide(admin, "dropped", **options)


def _decide(
    admin: Admin,
    verdict: Literal["approved", "dropped"],
    ids: tuple[str, ...],
    everything: bool,
    as_json: bool,
    **filters: str | None,
) -> None:
    if everything == bool(ids):
        raise click.UsageError("give either the ids of lessons or --all")
    if everything:
        filters["status"] = filters["status"] or "pending"
    lessons = find_lessons(admin, **filters)
    chosen = [whole_id(lessons, typed) for typed in ids] or [lesson.id for lesson in lessons]
    decided = admin.decide(chosen, verdict, filters["bot"]) if chosen else []
    _report(decided, f"{verdict.capitalize()} {number_of(len(decided), 'lesson')}.", as_json)
