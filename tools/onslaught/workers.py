"""Spreading work over the cores."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from ...knowledge.errors import DinahError
from .progress import progress

Task = TypeVar("Task")
Result = TypeVar("Result")

# Fewer turns than this take less time than starting a process.
_WORTH_A_POOL = 5_000
_TASKS_AHEAD = 4


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Processes that start when first needed. With `count` 0, there is one for each core."""

    def __init__(self, count: int = 0, show_progress: bool = False) -> None:
        _collect_seldom()
        self._chosen = count
        self._count = count or usable_cores()
        self.show_progress = show_progress
        self._pool: ProcessPoolExecutor | None = None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def map(
        self, title: str, work: Callable[[Task], Result], tasks: Sequence[tuple[Task, int]]
    ) -> Iterator[Result]:
        """Each task comes with its number of turns. Results come in the order of the tasks."""
        turns = sum(size for _, size in tasks)
        alone = self._count == 1 or not (self._chosen or self._pool or turns >= _WORTH_A_POOL)
        items = [task for task, _ in tasks]
        results = map(work, items) if alone else self._in_pool(work, items)
        with progress(title if self.show_progress else "", turns) as advance:
            for (_, size), result in zip(tasks, results, strict=True):
                advance(size)
                yield result

    def _in_pool(self, work: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
        # Not fork: it is unsafe beside threads and SQLite handles, and Windows lacks it.
        self._pool = self._pool or ProcessPoolExecutor(
            self._count, multiprocessing.get_context("spawn"), _follow_parent
        )
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                with _interrupts_held():
                    running.append(self._pool.submit(work, task))
                if len(running) > self._count * _TASKS_AHEAD:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenProcessPool as error:
            self._pool = None
            raise DinahError(
                "a replay process died, perhaps for want of memory: try a lower --jobs"
            ) from error


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Blocks Ctrl-C. New workers inherit the block, so none is interrupted while importing."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _collect_seldom() -> None:
    """At its usual pace, the collector spends a fifth of a replay walking the bot's trie."""
    gc.set_threshold(100_000, 20, 100)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _collect_seldom()
    logging.disable(logging.WARNING)  # The parent has said it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
