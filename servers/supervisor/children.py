"""Forking, watching and replacing children, whatever their kind."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NoReturn, Protocol

from ..shared import metrics
from ..shared.heartbeats import Heartbeats
from ..shared.logging import log_as

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD)
BOOT_FAILURE = 3
# A unit that has run this long is replaced at once.
_STEADY_SECONDS = 1.0
_FIRST_DELAY = 0.025
# A child that was killed from outside is likelier to work again than one that crashed.
_LONGEST_DELAY_AFTER_KILL = 0.4
_LONGEST_DELAY = 10.0
# Once one child of a unit has ended, how long the others get to finish their jobs.
SIBLING_SECONDS = 0.5

log = logging.getLogger("dinah.supervisor")


class Closable(Protocol):
    def close(self) -> None: ...


@dataclass
class Child:
    role: str
    pid: int
    # Its row in the heartbeats and the metrics. None for a helper, which has no heartbeat.
    row: int | None
    started: float
    # When it is killed, if it has not gone by then.
    deadline: float | None = None


@dataclass(eq=False)
class Unit:
    """Children that start together, and are replaced together."""

    start: Callable[[], list[Child]]
    children: list[Child] = field(default_factory=list)
    quick_failures: int = 0
    not_before: float = 0

    def retire(self, seconds: float) -> None:
        """Its children are expected to go, and are killed if they have not in this time."""
        deadline = time.monotonic() + seconds
        for child in self.children:
            child.deadline = min(child.deadline or deadline, deadline)

    def back_off(self, child: Child, status: int) -> None:
        now = time.monotonic()
        self.quick_failures = (
            0 if now - child.started > _STEADY_SECONDS else self.quick_failures + 1
        )
        killed = status in (0, -signal.SIGKILL, -signal.SIGTERM)
        longest = _LONGEST_DELAY_AFTER_KILL if killed else _LONGEST_DELAY
        self.not_before = now + min(longest, _FIRST_DELAY * (2 ** min(self.quick_failures, 16) - 1))


class ChildPool:
    def __init__(self, rows: int, hang_timeout: float) -> None:
        self.heartbeats = Heartbeats(rows)
        metrics.table.share(rows)
        self.units: list[Unit] = []
        # The supervisor's files and sockets. A new child closes all that it is not told to keep.
        self.held: list[Closable] = []
        self._hang_timeout = hang_timeout
        self._parent_pipe, self._parent_pipe_end = os.pipe()
        self._last_check = self._awake_since = time.monotonic()

    def children(self) -> list[Child]:
        return [child for unit in self.units for child in unit.children]

    def is_ready(self, child: Child) -> bool:
        return child.row is None or self.heartbeats.last_beat(child.row) > child.started

    def fork(
        self, role: str, row: int | None, work: Callable[[], object], keep: Collection[object] = ()
    ) -> Child:
        started = time.monotonic()
        # The collector would write to every object, and so unshare the pages that hold the bots.
        gc.freeze()
        signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        try:
            pid = os.fork()
            if pid == 0:
                self._run_child(Child(role, 0, row, started), work, keep)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
            gc.unfreeze()
        return Child(role, pid, row, started)

    def _run_child(
        self, child: Child, work: Callable[[], object], keep: Collection[object]
    ) -> NoReturn:
        status = 1
        try:
            log_as(child.role)
            signal.set_wakeup_fd(-1)
            os.close(self._parent_pipe_end)
            for item in self.held:
                if item not in keep:
                    item.close()
            threading.Thread(target=self._exit_with_supervisor, daemon=True).start()
            # A terminal signals the whole group, but only the supervisor knows how to stop.
            signal.signal(signal.SIGINT, lambda *_: None)
            signal.signal(signal.SIGHUP, lambda *_: None)
            signal.signal(signal.SIGTERM, lambda *_: self._exit_unless_stopping())
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
            if child.row is not None:
                self.heartbeats.row = child.row
                metrics.table.use_row(child.row)
            # Turns make many short-lived objects, and few cycles.
            gc.set_threshold(20_000, 20, 20)
            work()
            status = 0
        except BaseException:
            log.exception("a child failed")
            status = 1 if self.is_ready(child) else BOOT_FAILURE
        finally:
            os._exit(status)

    def _exit_with_supervisor(self) -> None:
        # Only the supervisor holds the other end, so this returns when it dies.
        os.read(self._parent_pipe, 1)
        os._exit(1)

    def _exit_unless_stopping(self) -> None:
        threading.Timer(0.5, lambda: self.heartbeats.stopping() or os._exit(0)).start()

    def reap(self) -> Iterator[tuple[Unit, Child, int]]:
        """Each child that has ended, with its status: minus the signal, if one ended it."""
        for unit in list(self.units):
            for child in list(unit.children):
                pid, status = os.waitpid(child.pid, os.WNOHANG)
                if pid:
                    unit.children.remove(child)
                    yield unit, child, os.waitstatus_to_exitcode(status)

    def kill_overdue(self) -> None:
        now = time.monotonic()
        if now - self._last_check > 2:
            # The supervisor was suspended, and so most likely were the children: they do not hang.
            self._awake_since = now
        self._last_check = now
        for child in self.children():
            if child.deadline is not None and now >= child.deadline:
                os.kill(child.pid, signal.SIGKILL)
            elif child.row is not None:
                heard = max(self.heartbeats.last_beat(child.row), child.started, self._awake_since)
                if now - heard > self._hang_timeout:
                    log.error("a child hangs", extra={"child": child.role, "child_pid": child.pid})
                    os.kill(child.pid, signal.SIGKILL)

    def kill_all(self) -> None:
        for child in self.children():
            os.kill(child.pid, signal.SIGKILL)
            os.waitpid(child.pid, 0)
        self.units.clear()
