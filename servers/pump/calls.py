"""Fetching what a turn is waiting for, while other clients' turns go on."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b

from ...interpreter.engine import Engine
from ...interpreter.outside import Call, Result
from ..outside.fetcher import Fetcher
from ..outside.workers import FunctionWorkers
from ..shared import metrics
from ..shared.settings import ServerSettings
from .jobs import Job, failure
from .meaning import MOST_WAITING, ask_meaning
from .queues import ClientQueue, Scheduler
from .turns import Progress

_CALL_THREADS = 256

log = logging.getLogger("dinah.interpreter")


class Calls:
    def __init__(
        self, settings: ServerSettings, scheduler: Scheduler, answer: Callable[[Job, bytes], None]
    ) -> None:
        self._scheduler = scheduler
        self._answer = answer
        self._threads = ThreadPoolExecutor(_CALL_THREADS)
        seconds = settings.command_timeout
        functions = {n: FunctionWorkers(at, seconds).call for n, at in settings.functions.items()}
        self._fetcher = Fetcher(settings.commands, functions, seconds)
        self._matching: set[asyncio.Task[None]] = set()
        self.meaning_address = ""

    def start(self, queue: ClientQueue, call: Call, engine: Engine | None) -> None:
        """Calls start only after a commit, which has shown that the record was not stale."""
        if call.kind == "bot":
            self._ask_bot(queue, call)
        elif call.kind != "meaning":
            self._fetch(queue, call, engine)
        elif len(self._matching) < MOST_WAITING:
            queue.slow = True
            task = asyncio.create_task(self._match(queue, call))
            self._matching.add(task)
            task.add_done_callback(self._matching.discard)
        else:
            message = "too many turns are waiting to be matched by meaning; try again shortly"
            self._answer(queue.jobs.popleft(), failure("overloaded", message, 1))
            self._scheduler.release(queue)

    async def _match(self, queue: ClientQueue, call: Call) -> None:
        result = await ask_meaning(self.meaning_address, call)
        if result.error:
            # Answering without it would give a reply that no replay repeats.
            self._answer(queue.jobs.popleft(), failure("unavailable", result.error, 1))
        else:
            queue.jobs[0].progress.answers[call] = result
        self._scheduler.resume(queue)

    def _ask_bot(self, queue: ClientQueue, call: Call) -> None:
        job = queue.jobs[0]
        waiting = (*job.progress.waiting_bots, job.bot)
        if call.target in waiting:
            log.warning("bots ask each other in a cycle", extra={"bots": waiting})
            job.progress.answers[call] = Result(error="the bots ask each other in a cycle")
        else:
            request = job.request and f"{job.request}/{job.bot}/{call.number}"
            text = call.arguments[0]
            question = Job(0, job.client, job.ip, bot=call.target, text=text, request=request)
            question.progress = Progress(time.time(), asker=(job, call), waiting_bots=waiting)
            queue.jobs.appendleft(question)
        self._scheduler.release(queue)

    def _fetch(self, queue: ClientQueue, call: Call, engine: Engine | None) -> None:
        job = queue.jobs[0]

        def fetched(future: "asyncio.Future[Result]") -> None:
            if error := future.exception():
                log.error("an outside call failed", exc_info=error)
            result = Result(error="it failed inside Dinah") if error else future.result()
            job.progress.answers[call] = result
            metrics.OUTSIDE_CALLS.add("failed" if result.error else "ok")
            self._scheduler.resume(queue)

        queue.slow = True
        origin = job.bot, job.client, job.request or job.progress.origin, call.number, call.target
        key = blake2b(repr(origin).encode(), digest_size=16).hexdigest()
        arguments = call, engine.settings.services if engine else {}, key
        fetching = asyncio.get_running_loop().run_in_executor(
            self._threads, self._fetcher.fetch, *arguments
        )
        fetching.add_done_callback(fetched)
