"""The operations "show" and "erase". Each reads the whole log, so they take turns."""

import asyncio
import logging
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from ..admin import visitors
from ..pump.jobs import failure, result
from ..shared.messages import Request
from ..shared.rate_limit import RateLimiter
from ..shared.settings import ServerSettings
from ..shared.visitors import client_of, fault_in

# For each address.
BURST, SECONDS_EACH = 10, 10
MOST_WAITING = 16

log = logging.getLogger("dinah.aitp")


class VisitorRequests:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._limiter = RateLimiter(1 / SECONDS_EACH, BURST, limit_loopback=settings.limit_loopback)
        self._thread = ThreadPoolExecutor(1, "visitors")
        self._waiting = 0

    def submit(
        self, request: Request, ip: str, loopback: bool, receive: Callable[[bytes], None]
    ) -> None:
        if request.op not in self._settings.visitor_data:
            receive(failure("forbidden", f"this server does not {request.op} visitors' data"))
        elif fault := fault_in(request.tokens):
            receive(failure("bad_request", fault))
        elif self._waiting >= MOST_WAITING:
            receive(failure("overloaded", "too many such requests are waiting", SECONDS_EACH))
        elif ip and (delay := self._limiter.delay(ip, loopback)):
            receive(failure("rate_limited", f"too many such requests from {ip}", round(delay, 3)))
        else:

            def finish(outcome: asyncio.Future[bytes]) -> None:
                self._waiting -= 1
                if not outcome.cancelled():
                    receive(_answer(request.op, outcome))

            self._waiting += 1
            loop = asyncio.get_running_loop()
            loop.run_in_executor(self._thread, self._run, request).add_done_callback(finish)

    def _run(self, request: Request) -> bytes:
        settings = self._settings
        clients = list(dict.fromkeys(map(client_of, request.tokens)))
        hidden = list(settings.hidden_predicates)
        task = visitors.Task(request.op, clients, str(settings.data), settings.store, hidden)
        return subprocess.run(
            [sys.executable, "-P", "-m", visitors.__name__],
            input=msgspec.json.encode(task),
            capture_output=True,
            check=True,
            # Ctrl-C must not stop an erasure halfway.
            start_new_session=True,
        ).stdout


def _answer(op: str, outcome: asyncio.Future[bytes]) -> bytes:
    try:
        return result(msgspec.Raw(outcome.result()))
    except (OSError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "stderr", b"").decode(errors="replace").strip() or str(error)
        log.error(f"a visitor's request to {op} their data failed", extra={"cause": cause})
        return failure("unavailable", "that did not finish; the server's log has the cause", 1)
