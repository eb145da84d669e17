"""Whose turn is next: a queue for each client, served in rotation."""

import asyncio
import time
from collections import deque

from .jobs import Job

# A client that is waiting for an outside call, or costing a lot, may queue no more than this.
SLOW_LANE_JOBS = 128


class Lane:
    """One client's jobs. It is in the rotation, or in the hands of exactly one task."""

    __slots__ = ("client", "jobs", "slow")

    def __init__(self, job: Job) -> None:
        self.client = job.client
        self.jobs = deque((job,))
        self.slow = False


class Lanes:
    def __init__(self) -> None:
        self._lanes: dict[str, Lane] = {}
        self.ready: deque[Lane] = deque()
        self.wake = asyncio.Event()
        self._last_light = float("-inf")

    def __bool__(self) -> bool:
        return bool(self._lanes)

    def add(self, job: Job) -> bool:
        lane = self._lanes.get(job.client)
        if lane is None:
            lane = self._lanes[job.client] = Lane(job)
            self.ready.append(lane)
        elif lane.slow and len(lane.jobs) >= SLOW_LANE_JOBS and not job.op:
            return False
        else:
            lane.jobs.append(job)
        return True

    def take(self, most: int) -> list[Lane]:
        ready = self.ready
        return [ready.popleft() for _ in range(min(most, len(ready)))]

    def release(self, lane: Lane) -> None:
        if lane.jobs:
            self.ready.append(lane)
        else:
            del self._lanes[lane.client]

    def resume(self, lane: Lane) -> None:
        self.release(lane)
        self.wake.set()

    def note_light_turns(self) -> None:
        self._last_light = time.monotonic()

    def rest(self, lane: Lane, seconds: float) -> None:
        """After a costly turn a client sits out, so that it cannot take the pump from others."""
        lane.slow = True
        if time.monotonic() - self._last_light < seconds + 1:
            asyncio.get_running_loop().call_later(min(3 * seconds, 2), self.resume, lane)
        else:
            self.release(lane)

    def forget_sentences(self) -> None:
        """They were normalized by the bots of before a reload."""
        for lane in self._lanes.values():
            for job in lane.jobs:
                job.sentences = None
