"""Turning a finished turn's draft into a change that keeps the record within its limit."""

from typing import Final

from msgspec.json import encode

from ..knowledge.clients.records import Change, Exchange, merge_learned
from .turn import SERVICE_ERROR, OutOfBudget, Turn

# The most that JSON takes for one character.
_BYTES_PER_CHARACTER: Final = 6


def make_change(turn: Turn, exchange: Exchange | None) -> Change:
    """With no exchange, the record's history and its count of turns stay as they are."""
    record, limits = turn.record, turn.bot.limits
    if turn.notes:  # Every call leaves one.
        turn.predicates.pop(SERVICE_ERROR, None)
    # Encoding the record at every turn would cost about 8% in benchmarks/replies.py.
    most_bytes = record.most_bytes
    if not 0 < most_bytes < limits.record_bytes * 3 // 4:
        most_bytes = len(encode(record))
    number = record.turns
    if exchange is not None:
        number += 1
        most_bytes += _BYTES_PER_CHARACTER * (len(exchange[0]) + len(exchange[1]) + 2)
    if turn.writes:
        most_bytes += len(encode((turn.predicates, turn.state, turn.learned)))
    fits = most_bytes <= limits.record_bytes
    keep = limits.history_turns if fits else _exchanges_that_fit(turn, exchange)
    change = Change(number, exchange, keep, turn.predicates, turn.state, turn.learned)
    change.most_bytes = most_bytes
    return change


def room_for_history(turn: Turn) -> int:
    """The bytes that the draft leaves in the record. Below zero, it does not fit."""
    record = turn.record
    tables = {**record.predicates, **turn.predicates}, record.state | turn.state
    kept = [{key: value for key, value in table.items() if value is not None} for table in tables]
    lasting = *kept, merge_learned(record.learned, turn.learned)
    return turn.bot.limits.record_bytes - len(encode(lasting))


def _exchanges_that_fit(turn: Turn, exchange: Exchange | None) -> int:
    """History gives way first, oldest first. If that is not enough, the turn fails."""
    limits, room = turn.bot.limits, room_for_history(turn)
    if room < 0 and (turn.predicates or turn.state or turn.learned):
        raise OutOfBudget(f"a client record of more than {limits.record_bytes} bytes")
    keep = 0
    for kept in filter(None, (exchange, *reversed(turn.record.history))):
        room -= len(encode(kept)) + 1
        if room < 0:
            break
        keep += 1
    return min(keep, limits.history_turns)
