"""Whose turn is next: a queue for each client, served in rotation."""

import asyncio
import time
from collections import deque

import msgspec

from .jobs import Job

# A client that is waiting for an outside call, or costing a lot, may queue no more than this.
SLOW_QUEUE_JOBS = 128


class ClientQueue(msgspec.Struct, eq=False):
    """One client's jobs. The queue is either in `Scheduler.ready` or held by one task."""

    client: str
    jobs: deque[Job]
    slow: bool = False


class Scheduler:
    def __init__(self) -> None:
        self._queues: dict[str, ClientQueue] = {}
        self.ready: deque[ClientQueue] = deque()
        self.wake = asyncio.Event()
        self._last_cheap_turn = float("-inf")

    def __bool__(self) -> bool:
        return bool(self._queues)

    def add(self, job: Job) -> bool:
        queue = self._queues.get(job.client)
        if queue is None:
            queue = self._queues[job.client] = ClientQueue(job.client, deque((job,)))
            self.ready.append(queue)
        elif queue.slow and len(queue.jobs) >= SLOW_QUEUE_JOBS and not job.op:
            return False
        else:
            queue.jobs.append(job)
        return True

    def take(self, most: int) -> list[ClientQueue]:
        ready = self.ready
        return [ready.popleft() for _ in range(min(most, len(ready)))]

    def release(self, queue: ClientQueue) -> None:
        """Give back a queue that was taken."""
        if queue.jobs:
            self.ready.append(queue)
        else:
            del self._queues[queue.client]

    def resume(self, queue: ClientQueue) -> None:
        self.release(queue)
        self.wake.set()

    def note_cheap_turns(self) -> None:
        self._last_cheap_turn = time.monotonic()

    def throttle(self, queue: ClientQueue, seconds: float) -> None:
        """Delay a client after a costly turn while others are active, so as not to starve them."""
        queue.slow = True
        if time.monotonic() - self._last_cheap_turn < seconds + 1:
            asyncio.get_running_loop().call_later(min(3 * seconds, 2), self.resume, queue)
        else:
            self.release(queue)

    def forget_sentences(self) -> None:
        """After a reload, waiting inputs must be normalized again, by the new bots."""
        for queue in self._queues.values():
            for job in queue.jobs:
                job.sentences = None
