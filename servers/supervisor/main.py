"""The supervisor's one loop: reap, replace, reload, and stop in order."""

import logging
import os
import select
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from ...knowledge.clients.formats import public_url
from ...knowledge.errors import DinahError
from ...knowledge.files.lock import FolderLock
from ..aitp.server import Order
from ..http.settings import HttpSettings
from ..pump.bots import Bots
from ..shared import metrics
from ..shared.settings import ServerSettings
from ..shared.state_file import Process, ServerState, StateFile, running_servers
from .children import BOOT_FAILURE, SIBLING_SECONDS, SIGNALS, Child, ChildPool, Unit
from .helpers import OneShot, reach_nodes, watch_sources
from .listeners import address_of, allow_many_files, listen, listen_privately
from .loading import Loader
from .roles import Roles, rows_needed

# The children of a supervisor that was killed hold the folder's lock for a moment longer.
_LOCK_PATIENCE = 3.0

log = logging.getLogger("dinah.supervisor")


def supervise(
    settings: ServerSettings, http: HttpSettings, announce: Callable[[ServerState], None]
) -> None:
    """Serve until told to stop. `announce` is called once every child is ready."""
    allow_many_files()
    with ExitStack() as cleanup:
        Supervisor(settings, http, cleanup).run(announce)


class Supervisor:
    def __init__(self, settings: ServerSettings, http: HttpSettings, cleanup: ExitStack) -> None:
        self._settings = settings
        self._state = ServerState(pid=os.getpid(), started=time.time())
        self._pool = pool = ChildPool(rows_needed(settings), settings.hang_timeout)
        self._roles = Roles(pool, settings)
        self._signals: deque[int] = deque()
        self._listeners: list[socket.socket] = []
        self._fronts: list[Unit] = []
        self._pairs: list[Unit] = []
        self._helpers: list[Unit] = []
        self._aitp: Unit | None = None
        self._compiler: Unit | None = None
        self._meaning: Unit | None = None
        self._loader: Loader | None = None
        self._prober: Unit | None = None

        taken = any(server.socket for server in running_servers(settings.data))
        self._state_file = StateFile(settings.data)
        cleanup.callback(self._state_file.withdraw)
        if settings.only != "http":
            cleanup.callback(FolderLock(settings.data, 0 if taken else _LOCK_PATIENCE).close)
            self._plan_back(cleanup)
            http = replace(
                http, nodes=[f"unix:{self._state.socket}"], aitp_token=None, aitp_tls=None
            )
        else:
            self._probe = OneShot(pool, "prober", partial(reach_nodes, http, settings.aitp_wait))
            self._prober = Unit(self._probe.start)
            self._helpers.append(self._prober)
        if settings.only != "aitp":
            self._plan_front(http)
        pool.held += [self._state_file, *self._listeners]
        pool.units += [*self._helpers, *filter(None, [self._aitp]), *self._pairs, *self._fronts]
        cleanup.callback(pool.kill_all)

    def _plan_back(self, cleanup: ExitStack) -> None:
        settings, roles = self._settings, self._roles
        public = listen(settings.aitp_host, settings.aitp_port, "--aitp-port")
        private = listen_privately(settings.data, "aitp", cleanup)
        meaning = listen_privately(settings.data, "meaning", cleanup)
        self._listeners += [public, private, meaning]
        self._state.aitp, self._state.socket = address_of(public), private.getsockname()
        self._state.store = settings.store and public_url(settings.store)
        self._loader = Loader(self._pool, settings)
        cleanup.callback(self._loader.unpin)

        def start_pair(number: int) -> list[Child]:
            return roles.start_pair(number, self._bots(), meaning.getsockname())

        self._compiler = Unit(self._loader.start)
        self._helpers.append(self._compiler)
        self._meaning = Unit(lambda: roles.start_meaning(meaning, self._bots()))
        self._helpers.append(self._meaning)
        if settings.watch:
            watch = partial(watch_sources, settings)
            self._helpers.append(Unit(lambda: [self._pool.fork("watcher", None, watch)]))
        self._aitp = Unit(lambda: roles.start_aitp(public, private, self._bots()))
        self._pairs = [Unit(partial(start_pair, number)) for number in range(settings.pumps)]

    def _plan_front(self, http: HttpSettings) -> None:
        settings = self._settings
        listener = listen(settings.host, settings.http_port, "--http-port")
        self._listeners.append(listener)
        self._state.http = f"{'https' if http.tls else 'http'}://{address_of(listener)}/"
        self._fronts = [
            Unit(partial(self._roles.start_http, number, listener, http))
            for number in range(settings.workers)
        ]

    def _bots(self) -> Bots:
        assert self._loader and self._loader.bots
        return self._loader.bots

    def run(self, announce: Callable[[ServerState], None]) -> None:
        self._catch_signals()
        while not self._told_to_stop():
            self._check_children()
            self._start_missing()
            ready = self._state.ready or self._all_ready()
            newly_ready, self._state.ready = ready and not self._state.ready, ready
            self._publish()
            if newly_ready:
                if not sys.stderr.isatty():
                    details = {"http": self._state.http, "aitp": self._state.aitp}
                    log.info("serving", extra={"bots": self._state.bots} | details)
                announce(self._state)
            self._sleep(0.25 if ready and self._all_ready() else 0.01)
        self._stop()

    def _catch_signals(self) -> None:
        self._wakeup, wakeup_end = socket.socketpair()
        wakeup_end.setblocking(False)
        self._pool.held += [self._wakeup, wakeup_end]
        signal.set_wakeup_fd(wakeup_end.fileno(), warn_on_full_buffer=False)
        for number in SIGNALS:
            signal.signal(number, lambda caught, _: self._signals.append(caught))

    def _sleep(self, seconds: float) -> None:
        if not self._signals:
            select.select([self._wakeup], [], [], seconds)
        with suppress(BlockingIOError):
            self._wakeup.recv(4096, socket.MSG_DONTWAIT)

    def _told_to_stop(self) -> bool:
        while self._signals:
            caught = self._signals.popleft()
            if caught in (signal.SIGINT, signal.SIGTERM):
                return True
            if caught == signal.SIGHUP and self._loader:
                self._loader.wanted = True
        return False

    def _all_ready(self) -> bool:
        return bool(self._state.bots) and all(
            unit.children and all(not c.deadline and self._pool.is_ready(c) for c in unit.children)
            for unit in self._pool.units
            if unit not in self._helpers
        )

    def _publish(self) -> None:
        children = [c for c in self._pool.children() if c.row is not None or c.role == "meaning"]
        self._state.processes = [Process("supervisor", os.getpid())]
        self._state.processes += [Process(child.role, child.pid) for child in children]
        self._state_file.publish(self._state)

    def _may_start(self, unit: Unit) -> bool:
        if self._loader is None:
            return unit is not self._prober or not self._state.bots
        if unit is self._compiler:
            return self._loader.wanted
        if unit in self._pairs:
            return bool(self._aitp and self._aitp.children)
        if unit is self._meaning and self._loader.bots:
            return any(engine.meaning for engine in self._loader.bots.engines.values())
        return self._loader.bots is not None

    def _start_missing(self) -> None:
        for unit in self._pool.units:
            if not unit.children and time.monotonic() >= unit.not_before and self._may_start(unit):
                try:
                    unit.children = unit.start()
                except OSError as error:
                    log.error("a child cannot be started", extra={"cause": str(error)})
                    unit.not_before = time.monotonic() + 1

    def _check_children(self) -> None:
        self._pool.kill_overdue()
        for unit, child, status in self._pool.reap():
            if self._pool.heartbeats.stopping():
                continue
            if unit is self._compiler:
                self._switch_bots(status)
            elif unit is self._prober:
                self._state.bots = self._probe.outcome(status)
            elif status == BOOT_FAILURE and not self._state.ready:
                raise DinahError(f"the {child.role} process could not start: see the log above")
            else:
                self._note_death(unit, child, status)

    def _note_death(self, unit: Unit, child: Child, status: int) -> None:
        # A pump that exits cleanly, or that we killed, ended because a neighbour did: no fault.
        overdue = child.deadline is not None and time.monotonic() >= child.deadline
        if unit not in self._pairs or (status and not overdue):
            details = {"child": child.role, "child_pid": child.pid, "status": status}
            log.warning("a child ended, and will be replaced", extra=details)
            metrics.RESTARTS.add(child.role)
            self._state.restarts += 1
            unit.back_off(child, status)
        for affected in self._pairs if unit is self._aitp else [unit]:
            affected.retire(SIBLING_SECONDS)

    def _switch_bots(self, status: int) -> None:
        assert self._loader
        first = self._loader.bots is None
        self._state.reload = report = self._loader.finish(status)
        if report.error and first:
            raise DinahError(report.error)
        bots = self._bots()
        self._state.bots = list(bots.engines)
        if report.error:
            log.error("the reload failed, so the old bots stay", extra={"cause": report.error})
            metrics.RELOADS.add("failed")
        elif not first:
            self._roles.order(Order("reload", 0, str(bots.folder)))
            log.info("the bots were reloaded", extra={"bots": self._state.bots})
            metrics.RELOADS.add("ok")

    def _stop(self) -> None:
        """Stop HTTP, then AITP, then the pumps, so that each turn in flight can finish."""
        self._pool.heartbeats.announce_stop()
        log.info("stopping")
        for listener in self._listeners:
            listener.close()
        for unit in self._helpers:
            if unit is not self._meaning:
                unit.retire(0)
        for unit in self._fronts:
            for child in unit.children:
                os.kill(child.pid, signal.SIGTERM)
        self._wait_for(self._fronts)
        self._roles.order(Order("stop"))
        # The pumps end when the AITP server closes their pipes. Until then they need meaning.
        self._wait_for([unit for unit in self._pool.units if unit is not self._meaning])

    def _wait_for(self, units: list[Unit]) -> None:
        """A second Ctrl-C cuts the wait short."""
        for unit in units:
            unit.retire(self._settings.turn_timeout)
        while any(unit.children for unit in units):
            if signal.SIGINT in self._signals:
                self._pool.kill_all()
                return
            self._signals.clear()
            self._sleep(0.05)
            self._check_children()
