"""How each kind of child is started, and what it is given."""

import asyncio
import os
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress

import msgspec
import uvloop

from ..aitp.server import Order, serve_aitp
from ..http.settings import HttpSettings
from ..pump.bots import Bots
from ..pump.meaning import serve_meaning
from ..pump.normalizer import run_normalizer
from ..pump.process import InterpreterPump
from ..shared.settings import ServerSettings
from .children import Child, ChildPool

# Row 0 of the heartbeats and the metrics is the supervisor's own.
_AITP_ROW = 1


def rows_needed(settings: ServerSettings) -> int:
    return _AITP_ROW + 1 + 2 * settings.pumps + settings.workers


class Roles:
    def __init__(self, pool: ChildPool, settings: ServerSettings) -> None:
        self._pool = pool
        self._settings = settings
        self._control: socket.socket | None = None

    def start_http(self, number: int, listener: socket.socket, http: HttpSettings) -> list[Child]:
        # Imported before the fork, so that a replacement starts at once and shares the code.
        from ..http.worker import serve_http

        async def serve() -> None:
            stopping = asyncio.Event()
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
            self._pool.heartbeats.keep_beating()
            if not self._pool.heartbeats.stopping():
                await serve_http(listener, http, stopping)

        row = _AITP_ROW + 1 + 2 * self._settings.pumps + number
        return [self._pool.fork("http", row, lambda: uvloop.run(serve()), [listener])]

    def start_aitp(self, public: socket.socket, private: socket.socket, bots: Bots) -> list[Child]:
        pool = self._pool
        if self._control:
            pool.held.remove(self._control)
            self._control.close()
        self._control, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        self._control.setblocking(False)
        pool.held.append(self._control)

        def serve() -> None:
            sockets, described = (public, private), bots.descriptions
            uvloop.run(serve_aitp(sockets, theirs, described, self._settings, pool.heartbeats))

        with theirs:
            return [pool.fork("aitp", _AITP_ROW, serve, [public, private])]

    def order(self, order: Order, pipes: Sequence[int] = ()) -> None:
        """An AITP server that cannot take it is dead or hung, and is about to be replaced."""
        if self._control:
            with suppress(OSError):
                socket.send_fds(self._control, [msgspec.json.encode(order)], pipes)

    def start_meaning(self, listener: socket.socket, bots: Bots) -> list[Child]:
        return [self._pool.fork("meaning", None, lambda: serve_meaning(listener, bots), [listener])]

    def start_pair(self, number: int, bots: Bots, meaning: str) -> list[Child]:
        pool, settings = self._pool, self._settings
        (jobs, to_pair), (sentences, to_interpreter), (answers, to_aitp) = (
            os.pipe() for _ in range(3)
        )
        ends = {jobs, to_pair, sentences, to_interpreter, answers, to_aitp}

        def close_all_but(*kept: int) -> None:
            for end in ends.difference(kept):
                os.close(end)

        def normalize() -> None:
            close_all_but(jobs, to_interpreter)
            run_normalizer(jobs, to_interpreter, bots, settings, pool.heartbeats)

        def interpret() -> None:
            close_all_but(sentences, to_aitp)
            pump = InterpreterPump(bots, settings, pool.heartbeats, number, meaning)
            uvloop.run(pump.run(sentences, to_aitp))

        row = _AITP_ROW + 1 + 2 * number
        children = []
        try:
            children.append(pool.fork("normalize", row, normalize))
            children.append(pool.fork("interpreter", row + 1, interpret))
            self.order(Order("attach", number), [to_pair, answers])
        except OSError:
            # With half a pair, closing the pipes ends it, and the unit is tried again.
            if not children:
                raise
        finally:
            close_all_but()
        return children
