"""Turning a finished turn's draft into a change that keeps the record within its limit."""

from typing import Final

from msgspec.json import encode

from ..knowledge.merging import merge_learned
from ..knowledge.records import Change
from .turn import OutOfBudget, Turn

# The most that JSON takes.
_BYTES_PER_CHARACTER: Final = 6


def make_change(turn: Turn, reply_text: str) -> Change:
    record, limits = turn.record, turn.engine.limits
    keep = limits.history_turns
    exchange = (turn.text, reply_text)
    # An upper bound on the record's size is carried from turn to turn, and nearly always decides.
    number, room = record.room
    if number != record.turns or room < limits.record_bytes // 4:
        room = limits.record_bytes - len(encode(record))
    room -= _BYTES_PER_CHARACTER * (len(turn.text) + len(reply_text) + 2)
    if turn.writes:
        room -= len(encode((turn.predicates, turn.state, turn.learned)))
    record.__dict__["room"] = record.turns + 1, room
    if room < 0:
        keep = _exchanges_that_fit(turn, exchange)
    return Change(record.turns + 1, exchange, keep, turn.predicates, turn.state, turn.learned)


def _exchanges_that_fit(turn: Turn, exchange: tuple[str, str]) -> int:
    """History gives way first, oldest first. If that is not enough, the turn fails."""
    record, limits = turn.record, turn.engine.limits
    state = {key: value for key, value in (record.state | turn.state).items() if value is not None}
    lasting = (
        record.predicates | turn.predicates,
        state,
        merge_learned(record.learned, turn.learned),
    )
    room = limits.record_bytes - len(encode(lasting))
    if room < 0 and (turn.predicates or turn.state or turn.learned):
        raise OutOfBudget(f"a client record of more than {limits.record_bytes} bytes")
    keep = 0
    for kept in (exchange, *reversed(record.history)):
        room -= len(encode(kept)) + 1
        if room < 0:
            break
        keep += 1
    return min(keep, limits.history_turns)
