"""The interpreter pump: loads records, runs turns, stores them, and only then answers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

import msgspec

from ...interpreter.outside import Result
from ...knowledge.clients.formats import StoreError
from ...knowledge.clients.loaded import LoadedRecord, RecordCache
from ...knowledge.clients.store import Conflict, Store
from ..shared import metrics
from ..shared.heartbeats import Heartbeats
from ..shared.messages import Answer
from ..shared.settings import ServerSettings
from .background import SharedLearning, call_store
from .bots import Bots
from .calls import Calls
from .hosts import Hosts
from .jobs import Job, failure
from .queues import ClientQueue, Scheduler
from .turns import ClientBatch, TurnRunner

Operate = Callable[[Job], Awaitable[bytes]]

_CLIENTS_PER_COMMIT = 256
# After this long, the turns run so far are committed and answered before any other starts.
_COMMIT_SECONDS = 0.01

log = logging.getLogger("dinah.interpreter")


class Interpreter:
    def __init__(
        self,
        bots: Bots,
        store: Store,
        settings: ServerSettings,
        heartbeats: Heartbeats,
        send: Callable[[list[bytes]], None],
    ) -> None:
        self._store = store
        self._settings = settings
        self._heartbeats = heartbeats
        self._send = send
        self.scheduler = Scheduler()
        self.calls = Calls(settings, self.scheduler, self._answer_now)
        self.cache = RecordCache(settings.cached_clients // settings.pumps)
        self.learning = SharedLearning(store, heartbeats, bots)
        hosts = Hosts() if settings.reverse_dns else None
        self.turns = TurnRunner(bots, self._store.dialog, hosts)

    async def run_batches(self, operate: Operate) -> None:
        """Several of these may run at once, so that one works while another waits for a store."""
        scheduler = self.scheduler
        while True:
            while not scheduler.ready:
                scheduler.wake.clear()
                await scheduler.wake.wait()
            if self.learning.stamp != self._heartbeats.lessons_stamp():
                await self.learning.catch_up()
            out: list[bytes] = []
            runnable = await self._load(scheduler.take(_CLIENTS_PER_COMMIT), operate, out)
            if batches := self._run_turns(runnable):
                errors = await call_store(self._store, self._store.commit, batches)
                await self._finish(batches, errors, out)
            self._send(out)
            if scheduler.ready:
                await asyncio.sleep(0)

    async def _load(
        self, queues: list[ClientQueue], operate: Operate, out: list[bytes]
    ) -> list[tuple[ClientQueue, LoadedRecord]]:
        runnable, missing = [], []
        take = self.cache.take
        for queue in queues:
            job = queue.jobs[0]
            if job.op:
                self._answer(queue.jobs.popleft(), await operate(job), out)
                self.scheduler.release(queue)
            elif loaded := take((job.bot, queue.client)):
                runnable.append((queue, loaded))
            else:
                missing.append(queue)
        if missing:
            keys = [(queue.jobs[0].bot, queue.client) for queue in missing]
            found = await call_store(self._store, self._store.load, keys)
            for queue, outcome in zip(missing, found, strict=True):
                if isinstance(outcome, LoadedRecord):
                    metrics.DAMAGED.add(outcome.damaged)
                    runnable.append((queue, outcome))
                else:
                    self._answer(queue.jobs.popleft(), _refusal(outcome), out)
                    self.scheduler.release(queue)
        return runnable

    def _run_turns(self, runnable: list[tuple[ClientQueue, LoadedRecord]]) -> list[ClientBatch]:
        batches = []
        clock, run_batch = time.monotonic, self.turns.run_batch
        deadline = clock() + _COMMIT_SECONDS
        for queue, loaded in runnable:
            batches.append(run_batch(queue, loaded))
            if clock() > deadline:
                break
        for queue, loaded in reversed(runnable[len(batches) :]):
            self.cache.put(loaded)
            self.scheduler.ready.appendleft(queue)
        return batches

    async def _finish(
        self,
        batches: list[ClientBatch],
        errors: list[Conflict | StoreError | None],
        out: list[bytes],
    ) -> None:
        scheduler = self.scheduler
        turns = fallbacks = 0
        if not all(batch.cost for batch in batches):
            scheduler.note_cheap_turns()
        for batch, error in zip(batches, errors, strict=True):
            if error is not None:
                self._abandon(batch, error, out)
                continue
            self.cache.put(batch.loaded)
            if batch.lessons:
                await self.learning.teach(*batch.loaded.key, batch.lessons)
            for job, answer in batch.answers:
                self._answer(job, answer, out)
            turns += batch.turns
            fallbacks += batch.fallbacks
            if batch.call is not None:
                engine = self.turns.bots.engines.get(batch.loaded.key[0])
                self.calls.start(batch.queue, batch.call, engine)
            elif batch.cost:
                scheduler.throttle(batch.queue, batch.cost)
            else:
                scheduler.release(batch.queue)
        metrics.TURNS.add(turns)
        metrics.FALLBACKS.add(fallbacks)
        metrics.CACHED.set(len(self.cache))

    def _abandon(self, batch: ClientBatch, error: Exception, out: list[bytes]) -> None:
        """The record has left the cache, so the client's next turn loads what is stored."""
        jobs = [job for job, _ in batch.answers]
        if isinstance(error, Conflict):
            metrics.CONFLICTS.add()
            batch.queue.jobs.extendleft(reversed(jobs))
        else:
            if batch.call is not None:
                jobs.append(batch.queue.jobs.popleft())
            for job in jobs:
                self._answer(job, _refusal(error), out)
        self.scheduler.release(batch.queue)

    def _answer(self, job: Job, answer: bytes, out: list[bytes]) -> None:
        if job.progress is None or job.progress.asker is None:
            out.append(b"%d %b\n" % (job.number, answer))
        else:
            asker, call = job.progress.asker
            said = msgspec.json.decode(answer, type=Answer)
            error = said.error.message if said.error else ""
            asker.progress.answers[call] = Result(said.reply or "", error=error)

    def _answer_now(self, job: Job, answer: bytes) -> None:
        out: list[bytes] = []
        self._answer(job, answer, out)
        self._send(out)


def _refusal(error: Exception) -> bytes:
    log.error("a turn was refused", extra={"cause": str(error)})
    if isinstance(error, StoreError):
        return failure("unavailable", error.public, 1)
    return failure("internal", "this client's record was written by a later release of Dinah")
