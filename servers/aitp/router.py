"""The AITP server's end of the pumps' pipes."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from ..pump.jobs import NULL_ID, Job, encode_jobs, failure, pair_of
from .framing import LineFramer

# Called with the tag that was submitted with the job, and the encoded Answer with a null id.
Receiver = Callable[[Any, bytes], None]

# How long turns are held for a pair that is being replaced.
HOLD_SECONDS = 5.0
# Long inputs are costly even to normalize, so one client may have only so many waiting.
_BULKY_CHARACTERS = 1024
BULKY_JOBS = 32


class _Output(asyncio.Protocol):
    def __init__(self, pair: "Pair") -> None:
        self._pair = pair
        self._framer = LineFramer()

    def data_received(self, data: bytes) -> None:
        waiting = self._pair.waiting
        for line in cast("list[bytes]", self._framer.feed(data)):
            number, _, answer = line.partition(b" ")
            receive, tag = waiting.pop(int(number))
            receive(tag, answer)

    def connection_lost(self, exc: Exception | None) -> None:
        self._pair.lost()


class Pair:
    """A normalize pump and its interpreter pump, and the jobs that they have yet to answer."""

    def __init__(self) -> None:
        self.waiting: dict[int, tuple[Receiver, Any]] = {}
        self.unsent: list[Job] = []
        self._input: asyncio.WriteTransport | None = None
        self._gone = asyncio.Event()
        self._gone.set()
        self._down_since = time.monotonic()

    @property
    def running(self) -> bool:
        return self._input is not None and not self._input.is_closing()

    async def attach(self, to_pumps: int, from_pumps: int) -> None:
        """The supervisor sends new pipes only after the old pair has exited."""
        await self._gone.wait()
        self._gone.clear()
        loop = asyncio.get_running_loop()
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(to_pumps, "wb"))
        await loop.connect_read_pipe(lambda: _Output(self), os.fdopen(from_pumps, "rb"))
        self.flush()

    def flush(self) -> None:
        if self.unsent and self._input is not None and not self._input.is_closing():
            self._input.write(encode_jobs(self.unsent))
            self.unsent = []

    def lost(self) -> None:
        if self._input is not None and not self._input.is_closing():
            self._input.abort()
        self._input = None
        self._down_since = time.monotonic()
        self._gone.set()
        sent = self.waiting.keys() - {job.number for job in self.unsent}
        message = "a pump stopped during the turn; a retry with the same request id is safe"
        self._fail(sorted(sent), message)

    def expire_held(self) -> None:
        if self._input is None and time.monotonic() - self._down_since > HOLD_SECONDS:
            held, self.unsent = self.unsent, []
            self._fail([job.number for job in held], "the pumps are not running")

    def _fail(self, numbers: list[int], message: str) -> None:
        for number in numbers:
            receive, tag = self.waiting.pop(number)
            receive(tag, failure("unavailable", message, 1))


class Router:
    def __init__(self, pairs: int, queue: int) -> None:
        self.pairs = [Pair() for _ in range(pairs)]
        self._queue = queue
        self._number = 0
        self._bulky: Counter[str] = Counter()
        self._call_soon = asyncio.get_running_loop().call_soon

    def queued(self) -> int:
        return sum(len(pair.waiting) for pair in self.pairs)

    def submit(self, job: Job, receive: Receiver, tag: object) -> None:
        pair = self.pairs[pair_of(job.client, len(self.pairs))]
        if len(job.text) > _BULKY_CHARACTERS and not job.op:
            if self._bulky[job.client] >= BULKY_JOBS:
                receive(
                    tag, failure("overloaded", "too many of this client's turns are waiting", 1)
                )
                return
            self._bulky[job.client] += 1
            receive, tag = self._receive_bulky, (job.client, receive, tag)
        self._send(pair, job, receive, tag)

    def _receive_bulky(self, tags: tuple[str, Receiver, object], answer: bytes) -> None:
        client, receive, tag = tags
        self._bulky[client] -= 1
        if not self._bulky[client]:
            del self._bulky[client]
        receive(tag, answer)

    def _send(self, pair: Pair, job: Job, receive: Receiver, tag: object) -> None:
        if len(pair.waiting) >= self._queue and job.op in ("", "ping"):
            receive(tag, failure("overloaded", "too many turns are waiting; try again shortly", 1))
            return
        self._number = job.number = self._number + 1
        pair.waiting[job.number] = receive, tag
        if not pair.unsent:
            # Whatever else has arrived, on any connection, goes in the same write.
            self._call_soon(pair.flush)
        pair.unsent.append(job)

    def broadcast(self, op: str, receive: Receiver, tag: object) -> None:
        """Ask every pair. The answer is an error if any of theirs is."""
        answers: list[bytes] = []

        def collect(_: object, answer: bytes) -> None:
            answers.append(answer)
            if len(answers) == len(self.pairs):
                errors = (each for each in answers if each.startswith(NULL_ID + b',"error"'))
                receive(tag, next(errors, answer))

        for pair in self.pairs:
            self._send(pair, Job(0, op=op), collect, None)

    def reload(self, brains: str) -> None:
        """A pair that is not running will start with the new bots."""
        for pair in self.pairs:
            if pair.running:
                self._send(pair, Job(0, text=brains, op="reload"), lambda *_: None, None)
