"""The interpreter pump's process: its pipes, and the jobs that are not turns."""

import asyncio
import logging
import os
import resource
import time
from pathlib import Path

import msgspec

from ...knowledge.clients.formats import StoreError
from ...knowledge.clients.loaded import LoadedRecord
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError
from ...knowledge.store import open_store
from ..shared.heartbeats import Heartbeats
from ..shared.settings import ServerSettings
from .background import call_store, enforce_retention
from .bots import Bots
from .interpreter import Interpreter
from .jobs import Job, JobReader, failure, result

_OPEN_FILES = 2048

log = logging.getLogger("dinah.store")


class InterpreterPump(asyncio.Protocol):
    def __init__(
        self, bots: Bots, settings: ServerSettings, heartbeats: Heartbeats, pair: int, meaning: str
    ) -> None:
        self._settings = settings
        self._heartbeats = heartbeats
        self._pair = pair
        self._store = open_store(
            settings.data,
            settings.store,
            f"pump{pair}",
            sync=settings.sync,
            open_files=min(_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4),
        )
        self._interpreter = Interpreter(bots, self._store, settings, heartbeats, self._send)
        self._interpreter.calls.meaning_address = meaning
        self._reader = JobReader()
        self._tasks = asyncio.TaskGroup()
        self._ended = asyncio.Event()
        self._pings: list[Job] = []

    async def run(self, source: int, sink: int) -> None:
        """Pump until the input ends and all of it is answered, or the output closes."""
        loop, interpreter = asyncio.get_running_loop(), self._interpreter
        self._sink, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(sink, "wb"))
        self._heartbeats.keep_beating()
        async with self._tasks:
            loops = [
                interpreter.learning.follow(),
                enforce_retention(
                    self._store, self._settings, self._pair, interpreter.cache.evict_idle
                ),
                *(interpreter.run_batches(self._operate) for _ in range(1 + self._store.remote)),
            ]
            tasks = [self._tasks.create_task(each) for each in loops]
            await loop.connect_read_pipe(lambda: self, os.fdopen(source, "rb"))
            await self._ended.wait()
            while not self._sink.is_closing() and (
                interpreter.scheduler or self._sink.get_write_buffer_size()
            ):
                await asyncio.sleep(0.005)
            for task in tasks:
                task.cancel()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended.set()

    def _send(self, lines: list[bytes]) -> None:
        if lines and not self._sink.is_closing():
            self._sink.write(b"".join(lines))

    def _answer(self, job: Job, answer: bytes) -> None:
        self._send([b"%d %b\n" % (job.number, answer)])

    def data_received(self, data: bytes) -> None:
        scheduler = self._interpreter.scheduler
        for job in self._reader.feed(data):
            if job.op and job.op not in ("forget", "import"):
                self._control(job)
            elif not scheduler.add(job):
                message = "too many of this client's turns are waiting"
                self._answer(job, failure("overloaded", message, 1))
        scheduler.wake.set()

    def _control(self, job: Job) -> None:
        interpreter = self._interpreter
        match job.op:
            case "answer":
                self._answer(job, job.text.encode())
            case "ping":
                self._pings.append(job)
                if len(self._pings) == 1:
                    self._tasks.create_task(self._answer_pings())
            case "reload":
                interpreter.turns.bots.close()
                interpreter.turns.bots = Bots(Path(job.text), self._settings)
                interpreter.learning.use(interpreter.turns.bots)
                interpreter.scheduler.forget_sentences()
                self._answer(job, result(True))
            case "lessons":
                self._heartbeats.announce_lessons()
                self._answer(job, result(True))
            case "rotate":
                self._store.close()
                self._answer(job, result(True))

    async def _answer_pings(self) -> None:
        try:
            await call_store(self._store, self._store.check)
            answer = result(True)
        except StoreError as error:
            log.error("the store failed a check", extra={"cause": str(error)})
            answer = failure("unavailable", error.public, 1)
        for job in self._pings:
            self._answer(job, answer)
        self._pings.clear()

    async def _operate(self, job: Job) -> bytes:
        """Forget or import one record, in its place among the client's turns."""
        key = job.bot, job.client
        self._interpreter.cache.take(key)
        try:
            if job.op == "forget":
                await self._interpreter.learning.forget(*key)
                return result(await call_store(self._store, self._store.delete, key))
            record = msgspec.json.decode(job.text, type=ClientRecord)
            await call_store(
                self._store, self._store.replace, LoadedRecord(key, record, time.time())
            )
        except (OSError, DinahError, msgspec.DecodeError) as error:
            return failure("internal", str(error))
        return result(True)
