"""Clients' records and lessons, as a person reads them."""

from collections import Counter
from collections.abc import Iterable

import click
import msgspec

from ...knowledge.clients.lessons import Lesson
from ...knowledge.clients.records import LearnedRule
from ...servers.admin.data import StoredClient
from ..options.common import printable
from .text import holds, local_time, number_of, print_field, print_heading

_LABEL_WIDTH = 12


class ClientSummary(msgspec.Struct):
    bot: str
    client: str
    time: float
    turns: int


def summarize(clients: Iterable[StoredClient], text: str | None) -> list[ClientSummary]:
    """Those whose key or a predicate holds `text`, the most recently seen first."""
    summaries = [
        ClientSummary(each.bot, each.client, each.time, each.record.turns)
        for each in clients
        if not text or holds(text, each.client, *each.record.predicates.values())
    ]
    return sorted(summaries, key=lambda each: (-each.time, each.client, each.bot))


def print_summaries(summaries: list[ClientSummary]) -> None:
    """The key comes last and whole, so that it can be copied."""
    width = max(len(name) for name in ("Bot", *(each.bot for each in summaries)))
    click.secho(f"{'Last seen':19}  {'Turns':>7}  {'Bot':{width}}  Client", dim=True)
    for each in summaries:
        seen = local_time(each.time)
        click.echo(printable(f"{seen:19}  {each.turns:7,}  {each.bot:{width}}  {each.client}"))


def print_client(stored: StoredClient) -> None:
    record = stored.record
    facts = number_of(record.turns, "turn"), f"last seen {local_time(stored.time)}"
    print_heading(f"{stored.client} with {stored.bot}", *facts)
    for name, value in sorted(record.predicates.items()):
        _print("predicate", f"{name} = {value}")
    for name, value in sorted(record.state.items()):
        _print("state", f"{name} = {msgspec.json.encode(value).decode()}")
    for rule in record.learned:
        _print(
            "learned", f"{rule.language}, lesson {rule.lesson}" if rule.lesson else rule.language
        )
        _print_rule(rule)
    for said, reply in record.history:
        _print("input", said, "cyan")
        _print("reply", reply)


def print_lesson(lesson: Lesson) -> None:
    teacher = f"taught to {lesson.bot} by {lesson.client or 'a forgotten client'}"
    unreviewed = ["not reviewed"] * (lesson.status == "approved" and not lesson.reviewed)
    print_heading(f"{lesson.id} {lesson.status}", *unreviewed, local_time(lesson.time), teacher)
    if lesson.rule:
        _print_rule(lesson.rule)


def tally(lessons: list[Lesson]) -> str:
    counts = Counter(lesson.status for lesson in lessons)
    return ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))


def _print_rule(rule: LearnedRule) -> None:
    """Never cut short: whoever approves a rule must have seen all of it."""
    if rule.language == "gossip":
        _print("gossip", rule.shown)
        return
    _print("pattern", rule.pattern, "cyan")
    for label, context in (("that", rule.that), ("topic", rule.topic)):
        if context:
            _print(label, context)
    _print("template", rule.shown)


def _print(label: str, text: str, colour: str | None = None) -> None:
    print_field(f"{label:>{_LABEL_WIDTH}}", text, colour)
