"""The normalize pump: finds each turn's bot, splits its text into sentences, and passes it on."""

import logging
import os
import select
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from ...knowledge.errors import InputTooLong
from ..shared.heartbeats import BEAT_SECONDS, Heartbeats
from ..shared.settings import ServerSettings
from .bots import Bots
from .jobs import READ_BYTES, Job, JobReader, encode_jobs, failure

_SLOW_SECONDS = 0.0002
_SLICE_SECONDS = 0.001

log = logging.getLogger("dinah.normalize")


class NormalizePump:
    """Works in order of arrival, but defers clients whose inputs are slow to normalize."""

    def __init__(self, bots: Bots, settings: ServerSettings) -> None:
        self._bots = bots
        self._settings = settings
        self.deferred: dict[str, deque[Job]] = {}

    def pump(self, jobs: list[Job]) -> list[Job]:
        """The jobs that are ready, with each client's in their order."""
        ready, deferred = [], self.deferred
        for job in jobs:
            if job.client in deferred:
                deferred[job.client].append(job)
                continue
            started = perf_counter()
            self._handle(job)
            ready.append(job)
            if perf_counter() - started > _SLOW_SECONDS and job.client:
                deferred[job.client] = deque()
        deadline = perf_counter() + _SLICE_SECONDS
        while deferred and perf_counter() < deadline:
            client = next(iter(deferred))
            if waiting := deferred.pop(client):
                self._handle(waiting[0])
                ready.append(waiting.popleft())
                deferred[client] = waiting
        return ready

    def _handle(self, job: Job) -> None:
        if not job.op:
            _normalize(job, self._bots)
        elif job.op == "reload":
            self._bots.close()
            self._bots = Bots(Path(job.text), self._settings)


def run_normalizer(
    source: int, sink: int, bots: Bots, settings: ServerSettings, heartbeats: Heartbeats
) -> None:
    """Pump until either pipe closes."""
    normalizer, reader = NormalizePump(bots, settings), JobReader()
    readable, writable = select.poll(), select.poll()
    readable.register(source, select.POLLIN)
    writable.register(sink, select.POLLOUT)
    os.set_blocking(sink, False)
    with suppress(BrokenPipeError):
        while True:
            heartbeats.beat()
            data = b""
            if readable.poll(0 if normalizer.deferred else BEAT_SECONDS * 1000):
                data = os.read(source, READ_BYTES)
                if not data:
                    return
            data = encode_jobs(normalizer.pump(reader.feed(data)))
            while data:
                try:
                    data = data[os.write(sink, data) :]
                except BlockingIOError:
                    writable.poll(BEAT_SECONDS * 1000)
                    heartbeats.beat()


def _normalize(job: Job, bots: Bots) -> None:
    engine = bots.engines.get(job.bot) if job.bot else bots.default
    try:
        if engine is not None:
            job.bot = engine.name
            job.sentences = engine.normalize(job.text)
            return
        answer = failure("unknown_bot", bots.unknown(job.bot))
    except InputTooLong as error:
        answer = failure("too_long", str(error))
    except Exception:
        log.exception("an input could not be normalized")
        answer = failure("internal", "the input could not be read; the server's log has the cause")
    job.op, job.text = "answer", answer.decode()
