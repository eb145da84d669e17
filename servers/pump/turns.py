"""Running a client's waiting turns against its record, up to the point of storing them."""

import logging
import time
from dataclasses import dataclass, field
from time import perf_counter

import msgspec

from ...interpreter.outcome import Outcome
from ...interpreter.outside import Answers, Call, NeedsAnswer, Result
from ...interpreter.reply import Reply
from ...interpreter.request import TurnRequest
from ...knowledge.clients.loaded import LoadedRecord, Receipt
from ...knowledge.clients.records import LearnedRule
from ...knowledge.clients.store import DialogLog, Write
from ...knowledge.errors import InputTooLong, RecordTooLarge
from ..shared import metrics
from ..shared.messages import Answer
from .bots import Bots
from .hosts import Hosts
from .jobs import Job, encode, failure
from .queues import ClientQueue

# Well under the receipts that a record keeps, so that a whole batch can be retried.
TURNS_PER_BATCH = 32
COSTLY_STEPS = 10_000
_RECOVERY_SECONDS = 3600

log = logging.getLogger("dinah.interpreter")


@dataclass
class Progress:
    """What lets a turn run again, after a call or a conflict, without repeating its calls."""

    now: float
    answers: dict[Call, Result] = field(default_factory=dict)
    # For a question from another bot: its job and call, and every bot that is waiting on it.
    asker: tuple[Job, Call] | None = None
    waiting_bots: tuple[str, ...] = ()
    # Tells a retry of this turn from any other turn, where there is no request id.
    origin: object = None


class ClientBatch(Write, kw_only=True):
    """One client's consecutive turns. None of them counts until it is committed."""

    queue: ClientQueue
    answers: list[tuple[Job, bytes]] = msgspec.field(default_factory=list)
    lessons: list[LearnedRule] | None = None
    # What the job now at the head of the queue is waiting for.
    call: Call | None = None
    # The seconds that a costly turn took.
    cost: float = 0.0
    steps: int = 0
    turns: int = 0
    fallbacks: int = 0

    def log(self, line: bytes, moment: float, fallback: bool) -> None:
        self.log_lines += line
        self.log_time = moment
        self.turns += 1
        self.fallbacks += fallback


class TurnRunner:
    def __init__(self, bots: Bots, dialog: DialogLog, hosts: Hosts | None) -> None:
        self.bots = bots
        self._dialog = dialog
        self._hosts = hosts
        self._started = time.time()

    def run_batch(self, queue: ClientQueue, loaded: LoadedRecord) -> ClientBatch:
        batch = ClientBatch(loaded, queue=queue)
        jobs, bot = queue.jobs, loaded.key[0]
        for _ in range(TURNS_PER_BATCH):
            job = jobs[0]
            try:
                answer = self._run(job, batch)
            except NeedsAnswer as need:
                batch.call = need.call
                break
            except (InputTooLong, RecordTooLarge) as error:
                answer = failure("too_long", str(error))
            except Exception:
                log.exception("a turn failed", extra={"bot": bot})
                answer = failure("internal", "the turn failed; the server's log has the cause")
            batch.answers.append((jobs.popleft(), answer))
            if not jobs or jobs[0].op or jobs[0].bot != bot:
                break
            if batch.cost or batch.steps > COSTLY_STEPS or batch.lessons or job.progress:
                break
        return batch

    def _run(self, job: Job, batch: ClientBatch) -> bytes:
        loaded = batch.loaded
        if job.request and (receipt := loaded.receipts.get(job.request)):
            return self._repeat(job, receipt, batch)
        engine = self.bots.engines.get(job.bot)
        if engine is None:
            return failure("unknown_bot", self.bots.unknown(job.bot))

        progress: Progress | None = job.progress
        clock = time.time()
        now, answers = (progress.now, progress.answers) if progress else (clock, {})
        request = _request(job, now, answers)
        if self._hosts:
            request.host = self._hosts.name_of(job.ip)
        started = perf_counter()
        try:
            outcome = engine.run(loaded.record, request)
        except NeedsAnswer:
            job.progress = progress or Progress(now)
            job.progress.origin = loaded.time or now, loaded.record.turns, job.text
            raise
        seconds = perf_counter() - started

        reply = outcome.reply
        said = _answer_of(reply)
        if job.read is not None:
            changed = outcome.change.predicates if outcome.change else {}
            values = {
                name: changed.get(name, loaded.record.predicates.get(name)) for name in job.read
            }
            said.predicates = _with_defaults(values, engine.brain.defaults)
        answer = encode(said)
        if job.event == "" and outcome.change is None:
            return answer  # Reading predicates is no turn.
        if progress and progress.asker:
            outcome.notes.append(f"asked by the bot {progress.waiting_bots[-1]}")
        line = outcome.log_line(job.bot, request, int(seconds * 1e6) / 1000)
        if outcome.change is not None:
            turn = outcome.turn
            receipt = Receipt(job.request, turn, now, msgspec.Raw(answer)) if job.request else None
            loaded.stage(outcome.change, clock, receipt)
            if outcome.lessons:
                batch.lessons = outcome.lessons
        batch.log(line, now, reply.fallback)
        batch.steps += outcome.steps
        if outcome.steps > COSTLY_STEPS or outcome.change is None:
            batch.cost = seconds
        metrics.TURN_SECONDS.observe(seconds)
        return answer

    def _repeat(self, job: Job, receipt: Receipt, batch: ClientBatch) -> bytes:
        """An earlier pump may have died between storing this turn and its log line or lessons."""
        batch.lessons = batch.loaded.record.learned
        answer = bytes(receipt.answer)
        is_recent = time.time() - _RECOVERY_SECONDS < receipt.time < self._started
        if is_recent and self._dialog.lacks(receipt.time):
            said = msgspec.json.decode(answer, type=Answer)
            reply = Reply(said.reply or "", bool(said.fallback), [], [])
            notes = ["logged on a retry after a crash, so its rules are not known"]
            sentences = job.sentences or []
            outcome = Outcome(reply, None, receipt.turn, sentences, rules=[], notes=notes)
            request = _request(job, receipt.time)
            batch.log(outcome.log_line(job.bot, request, 0), receipt.time, reply.fallback)
        return answer


def _request(job: Job, now: float, answers: Answers | None = None) -> TurnRequest:
    return TurnRequest(
        job.text,
        job.client,
        now=now,
        ip=job.ip,
        sentences=job.sentences,
        answers=answers,
        trace=job.trace,
        predicates=job.predicates,
        event=job.event,
        retold=job.retold,
    )


def _answer_of(reply: Reply) -> Answer:
    return Answer(
        id=None,
        reply=reply.text,
        fallback=reply.fallback,
        responses=reply.responses if len(reply.responses) > 1 else [],
        html=reply.html,
        media=reply.media,
        actions=reply.actions,
        trace=reply.trace,
        confidence=reply.confidence,
        suggestions=reply.suggestions,
    )


def _with_defaults(values: dict[str, str | None], defaults: dict[str, str]) -> dict[str, str]:
    read = {name: defaults.get(name) if value is None else value for name, value in values.items()}
    return {name: value for name, value in read.items() if value is not None}
