"""Turning a finished turn's draft into a change that keeps the record within its limit."""

from typing import Final

from msgspec.json import encode

from ..knowledge.clients.records import Change, merge_learned
from .turn import OutOfBudget, Turn

# The most that JSON takes for one character.
_BYTES_PER_CHARACTER: Final = 6


def make_change(turn: Turn, reply_text: str) -> Change:
    record, limits = turn.record, turn.bot.limits
    exchange = (turn.text, reply_text)
    # Encoding the record at every turn would cost about 8% in benchmarks/replies.py.
    most_bytes = record.most_bytes
    if not 0 < most_bytes < limits.record_bytes * 3 // 4:
        most_bytes = len(encode(record))
    most_bytes += _BYTES_PER_CHARACTER * (len(turn.text) + len(reply_text) + 2)
    if turn.writes:
        most_bytes += len(encode((turn.predicates, turn.state, turn.learned)))
    fits = most_bytes <= limits.record_bytes
    keep = limits.history_turns if fits else _exchanges_that_fit(turn, exchange)
    change = Change(record.turns + 1, exchange, keep, turn.predicates, turn.state, turn.learned)
    change.most_bytes = most_bytes
    return change


def _exchanges_that_fit(turn: Turn, exchange: tuple[str, str]) -> int:
    """History gives way first, oldest first. If that is not enough, the turn fails."""
    record, limits = turn.record, turn.bot.limits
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
