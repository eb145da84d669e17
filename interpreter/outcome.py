"""All that a turn produced, for whoever keeps and logs it."""

import msgspec

from ..knowledge.clients.records import Change, LearnedRule
from ..logs.record import FORMAT_VERSION, DialogRecord, FormEvent
from ..normalize import Sentence
from .reply import Reply
from .request import TurnRequest
from .rule import Rule

_encode = msgspec.json.Encoder().encode


class Outcome(msgspec.Struct):
    reply: Reply
    # None if nothing changes, as when the turn passed a limit and got the safe reply.
    change: Change | None
    # The turn's number in the client's record, from 1.
    turn: int
    sentences: list[Sentence]
    # Outermost first.
    rules: list[Rule]
    notes: list[str]
    steps: int = 0
    depth: int = 0
    form_events: tuple[FormEvent, ...] = ()

    @property
    def normalized(self) -> list[str]:
        return [" ".join(sentence.words) for sentence in self.sentences]

    @property
    def lessons(self) -> list[LearnedRule]:
        """What the turn offers to every client."""
        learned = self.change.learned if self.change else []
        return [rule for rule in learned if rule.lesson] if learned else []

    def log_line(self, bot: str, request: TurnRequest, duration_ms: float) -> bytes:
        """The turn's line in the dialog log. The request must have given the time."""
        assert request.now is not None
        record = DialogRecord(
            v=FORMAT_VERSION,
            time=request.now,
            bot=bot,
            client=request.client,
            ip=request.ip,
            turn=self.turn,
            input=request.text,
            normalized=self.normalized,
            reply=self.reply.text,
            rules=[rule.ref for rule in self.rules],
            fallback=self.reply.fallback,
            duration_ms=duration_ms,
            notes=self.notes,
            predicates=request.predicates or None,
            event=request.event,
            retold=request.retold,
            forms=self.form_events,
        )
        return _encode(record) + b"\n"
