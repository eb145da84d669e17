"""Playing logged entries to a bot, without storing anything."""

from functools import lru_cache
from pathlib import Path

from ...interpreter.engine import Engine
from ...interpreter.languages.forms.progress import PLACE, SERVICE
from ...interpreter.local import Fetch, run_calling
from ...interpreter.outcome import Outcome
from ...interpreter.request import TurnRequest
from ...interpreter.rule import Rule
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import InputTooLong
from ...logs.formats import LogEntry
from .spool import fingerprint

# What the clock reads for an entry with no time: noon UTC on 1 January 2025.
UNTIMED = 1_735_732_800.0
# Shared, since a turn never changes the record that it is given.
_FRESH = ClientRecord()


@lru_cache(maxsize=4)
def open_engine(brain: Path, seed: int) -> Engine:
    engine = Engine(brain, seed=seed)
    if engine.meaning is not None:
        engine.matcher()  # Built and cached now, and not by every worker at once.
    return engine


def lone_client(text: str) -> str:
    """A key for a line with no client. It seeds random choices, so it depends only on the text."""
    return f"client-{fingerprint(text):08x}"


def direct_rules(outcome: Outcome) -> list[Rule]:
    """Of a played turn's rules, those that took the client's own words and not a reduction."""
    if steps := outcome.reply.trace:
        return [rule for rule, step in zip(outcome.rules, steps, strict=False) if not step.depth]
    return outcome.rules[:1] if outcome.depth else outcome.rules


class ReplayedBot:
    """A bot with its clients' records in memory. Lessons are not shared; outside calls fail."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._records: dict[tuple[str, str], ClientRecord] = {}

    def record(self, entry: LogEntry) -> ClientRecord:
        """What the bot remembers just before this entry."""
        if not entry.client:
            return _FRESH
        key = entry.bot, entry.client
        record = self._records.get(key)
        # A first turn in the middle of a log means that the client was forgotten.
        if record is None or (entry.turn == 1 and record.turns):
            record = self._records[key] = ClientRecord()
        if entry.turn > 0:
            record.turns = entry.turn - 1  # The turn's number seeds its random choices.
        return record

    def play(
        self, entry: LogEntry, trace: bool = False, fetch: Fetch | None = None
    ) -> Outcome | None:
        """None if the input is too long for the bot."""
        try:
            sentences = self.engine.normalize(entry.text)
        except InputTooLong:
            return None
        record = self.record(entry)
        request = TurnRequest(
            entry.text,
            entry.client or lone_client(entry.text),
            sentences=sentences if entry.event is None else None,
            now=UNTIMED if entry.time is None else entry.time,
            ip=entry.ip,
            # Only a trace tells where one sentence's chain of rules ends and the next begins.
            trace=trace or len(sentences) > 1,
            predicates=entry.predicates,
            event=entry.event,
            retold=entry.retold,
        )
        engine = self.engine
        outcome = (
            run_calling(engine, record, request, fetch) if fetch else engine.run(record, request)
        )
        if entry.client and outcome.change:
            record.apply(outcome.change)
            # The form's service failed only because this is a replay, so it waits for no retry.
            if not fetch and any(event.asked == SERVICE for event in outcome.form_events):
                record.state.pop(PLACE, None)
        return outcome
