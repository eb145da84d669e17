"""The normalize pump: finds each turn's bot, splits its text into sentences, and passes it on."""

import logging
import os
import select
from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import InputTooLong
from ..settings import ServerSettings
from ..vitals import BEAT_SECONDS, Vitals
from .bots import Bots
from .jobs import READ_BYTES, Job, JobReader, encode_jobs, failure

log = logging.getLogger("dinah.normalize")


def run_normalizer(
    source: int, sink: int, bots: Bots, settings: ServerSettings, vitals: Vitals
) -> None:
    """Pump until either pipe closes."""
    reader = JobReader()
    readable, writable = select.poll(), select.poll()
    readable.register(source, select.POLLIN)
    writable.register(sink, select.POLLOUT)
    os.set_blocking(sink, False)

    def wait_for(pipe: select.poll) -> None:
        vitals.beat()
        while not pipe.poll(BEAT_SECONDS * 1000):
            vitals.beat()

    with suppress(BrokenPipeError):
        while True:
            wait_for(readable)
            if not (data := os.read(source, READ_BYTES)):
                return
            jobs = reader.feed(data)
            for job in jobs:
                if not job.op:
                    _normalize(job, bots)
                elif job.op == "reload":
                    bots.close()
                    bots = Bots(Path(job.text), settings)
            data = encode_jobs(jobs)
            while data:
                try:
                    data = data[os.write(sink, data) :]
                except BlockingIOError:
                    wait_for(writable)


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
