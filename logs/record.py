"""One line of the dialog log."""

from typing import Literal

import msgspec

FORMAT_VERSION = 1


FormEventKind = Literal["started", "asked", "finished", "cancelled", "lapsed"]


class FormEvent(msgspec.Struct, omit_defaults=True):
    form: str
    kind: FormEventKind
    # What the form was waiting for, and is now: a slot, "(confirm)", "(change)" or "(service)".
    after: str = ""
    asked: str = ""
    # What a finished form collected.
    values: dict[str, str] = {}


class DialogRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    v: int
    # Seconds since the epoch: the clock that the turn saw.
    time: float
    bot: str
    client: str
    ip: str
    # The turn's number in this client's record, which seeds its random choices.
    turn: int
    input: str
    # One string a sentence.
    normalized: list[str]
    reply: str
    # "file:line" of each rule that fired, outermost first.
    rules: list[str]
    fallback: bool
    duration_ms: float
    # Searches, commands, refusals, and the cycle of a turn that ran out of budget.
    notes: list[str] = []
    # What a program set before the turn. None unsets.
    predicates: dict[str, str | None] | None = None
    # Raised by a program, in place of an input. Empty if it only set predicates.
    event: str | None = None
    # Told again from a caller's history, to rebuild a memory. No visitor saw this reply.
    retold: bool = False
    forms: tuple[FormEvent, ...] = ()


def shown_input(text: str, event: str | None) -> str:
    """For people to read, since an event has no text."""
    if event is None:
        return text
    return f"(the event {event})" if event else "(predicates were set)"
