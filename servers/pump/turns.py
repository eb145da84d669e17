"""Running a client's waiting turns against its record, up to the point of storing them."""

import logging
import time
from dataclasses import dataclass, field
from time import perf_counter

import msgspec

from ...interpreter.outside import Call, NeedsAnswer
from ...interpreter.request import TurnRequest
from ...knowledge.clients.memory import Memory, Receipt
from ...knowledge.clients.records import LearnedRule
from ...knowledge.errors import InputTooLong
from ...logs.record import FORMAT_VERSION, DialogRecord
from ..aitp.messages import Answer
from ..shared import metrics
from ..storage import DialogStore
from .bots import Bots
from .hosts import Hosts
from .jobs import Job, encode, failure
from .lanes import Lane

# Well under the receipts that a record keeps, so that a whole batch can be retried.
TURNS_PER_VISIT = 32
COSTLY_STEPS = 10_000
_RECOVERY_SECONDS = 3600

log = logging.getLogger("dinah.interpreter")


@dataclass
class Progress:
    """What lets a turn run again, after a call or a conflict, without repeating its calls."""

    now: float
    answers: dict[Call, str | None] = field(default_factory=dict)
    # For a question from another bot: its job and call, and every bot that is waiting on it.
    asker: tuple[Job, Call] | None = None
    waiting_bots: tuple[str, ...] = ()


class Visit:
    """What one batch does for one client. None of it counts until it is stored."""

    __slots__ = ("answers", "call", "cost", "lane", "lessons", "memory", "records", "steps")

    def __init__(self, lane: Lane, memory: Memory) -> None:
        self.lane = lane
        self.memory = memory
        self.answers: list[tuple[Job, bytes]] = []
        self.records: list[DialogRecord] = []
        self.lessons: list[LearnedRule] | None = None
        # What the job now at the head of the lane is waiting for.
        self.call: Call | None = None
        # The seconds that a costly turn took.
        self.cost = 0.0
        self.steps = 0


class TurnRunner:
    def __init__(self, bots: Bots, dialog: DialogStore, hosts: Hosts | None) -> None:
        self.bots = bots
        self._dialog = dialog
        self._hosts = hosts
        self._started = time.time()

    def visit(self, lane: Lane, memory: Memory) -> Visit:
        visit = Visit(lane, memory)
        jobs, bot = lane.jobs, memory.key[0]
        for _ in range(TURNS_PER_VISIT):
            job = jobs[0]
            try:
                answer = self._run(job, visit)
            except NeedsAnswer as need:
                visit.call = need.call
                break
            except InputTooLong as error:
                answer = failure("too_long", str(error))
            except Exception:
                log.exception("a turn failed", extra={"bot": bot})
                answer = failure("internal", "the turn failed; the server's log has the cause")
            visit.answers.append((jobs.popleft(), answer))
            if not jobs or jobs[0].op or jobs[0].bot != bot:
                break
            if visit.cost or visit.steps > COSTLY_STEPS or visit.lessons or job.progress:
                break
        return visit

    def _run(self, job: Job, visit: Visit) -> bytes:
        memory = visit.memory
        if job.request and (receipt := memory.receipts.get(job.request)):
            return self._repeat(job, receipt, visit)
        engine = self.bots.engines.get(job.bot)
        if engine is None:
            return failure("unknown_bot", self.bots.unknown(job.bot))

        progress: Progress | None = job.progress
        clock = time.time()
        now, answers = (progress.now, progress.answers) if progress else (clock, {})
        host = self._hosts.name_of(job.ip) if self._hosts else ""
        record = memory.record
        request = TurnRequest(
            job.text,
            job.client,
            now=now,
            ip=job.ip,
            host=host,
            sentences=job.sentences,
            answers=answers,
            trace=job.trace,
        )
        started = perf_counter()
        try:
            outcome = engine.run(record, request)
        except NeedsAnswer:
            job.progress = progress or Progress(now)
            raise
        seconds = perf_counter() - started

        reply = outcome.reply
        responses = reply.responses if len(reply.responses) > 1 else []
        answer = encode(
            Answer(
                None,
                reply.text,
                reply.fallback,
                responses,
                reply.html,
                reply.media,
                reply.actions,
                reply.trace,
            )
        )
        turn, notes = record.turns + 1, outcome.notes
        if progress and progress.asker:
            notes = [*notes, f"asked by the bot {progress.waiting_bots[-1]}"]
        line = DialogRecord(
            v=FORMAT_VERSION,
            time=now,
            bot=job.bot,
            client=job.client,
            ip=job.ip,
            turn=turn,
            input=job.text,
            normalized=outcome.normalized,
            reply=reply.text,
            rules=[rule.ref for rule in outcome.rules],
            fallback=reply.fallback,
            duration_ms=int(seconds * 1e6) / 1000,
            notes=notes,
        )
        if outcome.change is not None:
            receipt = Receipt(job.request, turn, now, msgspec.Raw(answer)) if job.request else None
            memory.stage(outcome.change, clock, receipt)
            if outcome.lessons:
                visit.lessons = outcome.lessons
        visit.records.append(line)
        visit.steps += outcome.steps
        if outcome.steps > COSTLY_STEPS or outcome.change is None:
            visit.cost = seconds
        metrics.TURN_SECONDS.observe(seconds)
        return answer

    def _repeat(self, job: Job, receipt: Receipt, visit: Visit) -> bytes:
        """An earlier pump may have died between storing this turn and its log line or lessons."""
        visit.lessons = visit.memory.record.learned
        answer = bytes(receipt.answer)
        if time.time() - _RECOVERY_SECONDS < receipt.time < self._started:
            said = msgspec.json.decode(answer, type=Answer)
            line = DialogRecord(
                v=FORMAT_VERSION,
                time=receipt.time,
                bot=job.bot,
                client=job.client,
                ip=job.ip,
                turn=receipt.turn,
                input=job.text,
                normalized=[sentence.normalized for sentence in job.sentences or ()],
                reply=said.reply or "",
                rules=[],
                fallback=bool(said.fallback),
                duration_ms=0,
                notes=["logged on a retry after a crash, so its rules are not known"],
            )
            if self._dialog.lacks(line):
                visit.records.append(line)
        return answer
