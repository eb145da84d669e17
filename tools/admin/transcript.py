"""Printing logged conversations, and following the log as it grows."""

import time
from collections.abc import Iterator
from functools import partial

import click
import msgspec

from ...knowledge.clients.formats import StoreError
from ...logs.dialog import DialogReader
from ...logs.record import DialogRecord, shown_input
from .conversations import SILENCE_SECONDS, Found, LoggedConversation
from .exports import ascii_line
from .text import TIME, local_time, number_of, print_field, print_heading, warn

_POLL_SECONDS = 0.2


class TranscriptPrinter:
    def __init__(self, details: bool) -> None:
        self._details = details
        self._previous: DialogRecord | None = None

    def print_conversation(self, conversation: LoggedConversation) -> None:
        facts = [number_of(conversation.length, "turn")]
        if conversation.fallbacks:
            facts.append(number_of(conversation.fallbacks, "fallback"))
        if (shown := len(conversation.turns)) < conversation.length:
            facts.append(f"{shown:,} shown")
        self._begin(conversation, conversation.start, *facts)
        for turn in conversation.turns:
            self._print(turn)

    def print_turn(self, turn: DialogRecord) -> None:
        """With a heading, unless it continues the turn before it."""
        previous = self._previous
        if (
            previous is None
            or (previous.bot, previous.client) != (turn.bot, turn.client)
            or turn.time - previous.time > SILENCE_SECONDS
        ):
            self._begin(turn, turn.time)
        self._print(turn)

    def _begin(self, of: DialogRecord | LoggedConversation, start: float, *facts: str) -> None:
        if self._previous:
            click.echo()
        print_heading(f"{of.client} with {of.bot}", local_time(start), *facts)
        self._previous = None

    def _print(self, turn: DialogRecord) -> None:
        if self._previous and turn.turn > self._previous.turn + 1:
            click.secho("  ...", dim=True)
        self._previous = turn
        said = shown_input(turn.input, turn.event) + " (retold from a history)" * turn.retold
        print_field(f"  {local_time(turn.time, TIME):8}  input", said, "cyan")
        for name, value in (turn.predicates or {}).items():
            _print_under("set", f"{name} = {'(unset)' if value is None else value}")
        if turn.event == "":
            return
        if turn.fallback:
            _print_under("fallback", turn.reply, "yellow")
        else:
            _print_under("reply", turn.reply)
        if self._details:
            _print_under("normalized", " | ".join(turn.normalized))
            _print_under("rules", ", ".join(turn.rules) or "none")
            for note in turn.notes:
                _print_under("note", note)
            origin = f", from {turn.ip}" if turn.ip else ""
            _print_under("turn", f"{turn.turn}{origin}, in {turn.duration_ms:g} ms")


def _print_under(label: str, text: str, colour: str | None = None) -> None:
    print_field(f"{label:>17}", text, colour)


def stream_json(found: Found) -> None:
    """The document that `print_json` would give, written a turn at a time and a turn a line."""
    write = partial(click.echo, nl=False)
    write('{"conversations":[')
    for place, conversation in enumerate(found.conversations):
        head = ascii_line(msgspec.structs.replace(conversation, turns=[])).removesuffix("]}")
        write(f"{',' * bool(place)}\n{head}")
        for number, turn in enumerate(conversation.turns):
            write(f"{',' * bool(number)}\n{ascii_line(turn)}")
        write("]}")
    click.echo("\n]," + ascii_line({"more": found.more, "damaged": found.damaged})[1:])


def warn_of_damage(lines: int) -> None:
    if lines:
        warn(f"skipped {number_of(lines, 'damaged line')} of the dialog log")


def arrivals(follower: DialogReader) -> Iterator[DialogRecord]:
    """Turns as they are logged, for ever. It outlasts the server, and an outage of the store."""
    failing = False
    while True:
        try:
            yield from follower
            warn_of_damage(follower.damaged)
            failing = False
        except StoreError as error:
            if not failing:
                warn(f"waiting, because {error}")
            failing = True
        time.sleep(_POLL_SECONDS)
