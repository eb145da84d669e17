"""The interpreter pump: loads records, runs turns, stores them, and only then answers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from ...interpreter.outside import Call
from ...knowledge.clients.formats import StoreError
from ...knowledge.clients.loaded import LoadedRecord, RecordCache
from ...knowledge.clients.store import Conflict, Store
from ..aitp.messages import Answer
from ..shared import metrics
from ..shared.heartbeats import Vitals
from ..shared.settings import ServerSettings
from .bots import Bots
from .hosts import Hosts
from .jobs import Job, failure
from .lanes import Lane, Lanes
from .outside import fetch
from .turns import Progress, TurnRunner, Visit
from .upkeep import SharedLearning, call_store

Operate = Callable[[Job], Awaitable[bytes]]

_LANES_PER_BATCH = 256
# A batch that has run this long is stored and answered before the next turn starts.
_BATCH_SECONDS = 0.01
_CALL_THREADS = 256

log = logging.getLogger("dinah.interpreter")


class Interpreter:
    def __init__(
        self,
        bots: Bots,
        store: Store,
        settings: ServerSettings,
        vitals: Vitals,
        send: Callable[[list[bytes]], None],
    ) -> None:
        self._store = store
        self._settings = settings
        self._vitals = vitals
        self._send = send
        self._call_threads = ThreadPoolExecutor(_CALL_THREADS)
        self.lanes = Lanes()
        self.cache = RecordCache(settings.cached_clients // settings.pumps)
        self.learning = SharedLearning(store, vitals, bots)
        hosts = Hosts() if settings.reverse_dns else None
        self.turns = TurnRunner(bots, self._store.dialog, hosts)

    async def run_batches(self, operate: Operate) -> None:
        """Several of these may run at once, so that one works while another waits for a store."""
        lanes = self.lanes
        while True:
            while not lanes.ready:
                lanes.wake.clear()
                await lanes.wake.wait()
            if self.learning.stamp != self._vitals.lessons_stamp():
                await self.learning.catch_up()
            out: list[bytes] = []
            visits = self._visit(await self._load(lanes.take(_LANES_PER_BATCH), operate, out))
            if visits:
                errors = await call_store(self._store, self._store.commit, visits)
                await self._finish(visits, errors, out)
            self._send(out)
            if lanes.ready:
                await asyncio.sleep(0)

    async def _load(
        self, lanes: list[Lane], operate: Operate, out: list[bytes]
    ) -> list[tuple[Lane, LoadedRecord]]:
        runnable, missing = [], []
        take = self.cache.take
        for lane in lanes:
            job = lane.jobs[0]
            if job.op:
                self._answer(lane.jobs.popleft(), await operate(job), out)
                self.lanes.release(lane)
            elif loaded := take((job.bot, lane.client)):
                runnable.append((lane, loaded))
            else:
                missing.append(lane)
        if missing:
            keys = [(lane.jobs[0].bot, lane.client) for lane in missing]
            found = await call_store(self._store, self._store.load, keys)
            for lane, outcome in zip(missing, found, strict=True):
                if isinstance(outcome, LoadedRecord):
                    metrics.DAMAGED.add(outcome.damaged)
                    runnable.append((lane, outcome))
                else:
                    self._answer(lane.jobs.popleft(), _refusal(outcome), out)
                    self.lanes.release(lane)
        return runnable

    def _visit(self, runnable: list[tuple[Lane, LoadedRecord]]) -> list[Visit]:
        visits = []
        clock, visit = time.monotonic, self.turns.visit
        deadline = clock() + _BATCH_SECONDS
        for lane, loaded in runnable:
            visits.append(visit(lane, loaded))
            if clock() > deadline:
                break
        for lane, loaded in reversed(runnable[len(visits) :]):
            self.cache.put(loaded)
            self.lanes.ready.appendleft(lane)
        return visits

    async def _finish(
        self, visits: list[Visit], errors: list[Conflict | StoreError | None], out: list[bytes]
    ) -> None:
        lanes = self.lanes
        turns = fallbacks = 0
        if not all(visit.cost for visit in visits):
            lanes.note_light_turns()
        for visit, error in zip(visits, errors, strict=True):
            if error is not None:
                self._abandon(visit, error, out)
                continue
            self.cache.put(visit.loaded)
            if visit.lessons:
                await self.learning.teach(*visit.loaded.key, visit.lessons)
            for job, answer in visit.answers:
                self._answer(job, answer, out)
            turns += visit.turns
            fallbacks += visit.fallbacks
            if visit.call is not None:
                self._call(visit.lane, visit.call)
            elif visit.cost:
                lanes.rest(visit.lane, visit.cost)
            else:
                lanes.release(visit.lane)
        metrics.TURNS.add(turns)
        metrics.FALLBACKS.add(fallbacks)
        metrics.CACHED.set(len(self.cache))

    def _abandon(self, visit: Visit, error: Exception, out: list[bytes]) -> None:
        """The record has left the cache, so the client's next turn loads what is stored."""
        jobs = [job for job, _ in visit.answers]
        if isinstance(error, Conflict):
            metrics.CONFLICTS.add()
            visit.lane.jobs.extendleft(reversed(jobs))
        else:
            if visit.call is not None:
                jobs.append(visit.lane.jobs.popleft())
            for job in jobs:
                self._answer(job, _refusal(error), out)
        self.lanes.release(visit.lane)

    def _answer(self, job: Job, answer: bytes, out: list[bytes]) -> None:
        if job.progress is None or job.progress.asker is None:
            out.append(b"%d %b\n" % (job.number, answer))
        else:
            asker, call = job.progress.asker
            asker.progress.answers[call] = msgspec.json.decode(answer, type=Answer).reply

    def _call(self, lane: Lane, call: Call) -> None:
        """Calls start only after a commit, which has shown that the record was not stale."""
        job = lane.jobs[0]
        progress: Progress = job.progress
        if call.kind == "bot":
            waiting = (*progress.waiting_bots, job.bot)
            if call.target in waiting:
                log.warning("bots ask each other in a cycle", extra={"bots": waiting})
                progress.answers[call] = None
            else:
                request = job.request and f"{job.request}/{job.bot}/{call.number}"
                text = call.arguments[0]
                question = Job(0, job.client, job.ip, bot=call.target, text=text, request=request)
                question.progress = Progress(time.time(), {}, (job, call), waiting)
                lane.jobs.appendleft(question)
            self.lanes.release(lane)
            return

        def fetched(future: "asyncio.Future[str | None]") -> None:
            if error := future.exception():
                log.error("an outside call failed", exc_info=error)
            answer = progress.answers[call] = None if error else future.result()
            metrics.OUTSIDE_CALLS.add("failed" if answer is None else "ok")
            self.lanes.resume(lane)

        lane.slow = True
        engine = self.turns.bots.engines.get(job.bot)
        services = engine.settings.services if engine else {}
        arguments = call, services, self._settings.commands, self._settings.command_timeout
        loop = asyncio.get_running_loop()
        loop.run_in_executor(self._call_threads, fetch, *arguments).add_done_callback(fetched)


def _refusal(error: Exception) -> bytes:
    log.error("a turn was refused", extra={"cause": str(error)})
    if isinstance(error, StoreError):
        return failure("unavailable", error.public, 1)
    return failure("internal", "this client's record was written by a later release of Dinah")
