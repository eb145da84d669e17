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
from ..pump.normalizer import run_normalizer
from ..pump.process import InterpreterPump
from ..shared.settings import ServerSettings
from .children import Child, Nursery

# Row 0 of the vitals and the metrics is the supervisor's own.
_AITP_ROW = 1


def rows_needed(settings: ServerSettings) -> int:
    return _AITP_ROW + 1 + 2 * settings.pumps + settings.workers


class Roles:
    def __init__(self, nursery: Nursery, settings: ServerSettings) -> None:
        self._nursery = nursery
        self._settings = settings
        self._control: socket.socket | None = None

    def start_http(self, number: int, listener: socket.socket, http: HttpSettings) -> list[Child]:
        # Imported before the fork, so that a replacement starts at once and shares the code.
        from ..http.worker import serve_http

        async def serve() -> None:
            stopping = asyncio.Event()
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
            self._nursery.vitals.keep_beating()
            if not self._nursery.vitals.stopping():
                await serve_http(listener, http, stopping)

        row = _AITP_ROW + 1 + 2 * self._settings.pumps + number
        return [self._nursery.fork("http", row, lambda: uvloop.run(serve()), [listener])]

    def start_aitp(self, public: socket.socket, private: socket.socket, bots: Bots) -> list[Child]:
        nursery = self._nursery
        if self._control:
            nursery.held.remove(self._control)
            self._control.close()
        self._control, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        self._control.setblocking(False)
        nursery.held.append(self._control)

        def serve() -> None:
            uvloop.run(
                serve_aitp(
                    public, private, theirs, bots.descriptions, self._settings, nursery.vitals
                )
            )

        with theirs:
            return [nursery.fork("aitp", _AITP_ROW, serve, [public, private])]

    def order(self, order: Order, pipes: Sequence[int] = ()) -> None:
        """An AITP server that cannot take it is dead or hung, and is about to be replaced."""
        if self._control:
            with suppress(OSError):
                socket.send_fds(self._control, [msgspec.json.encode(order)], pipes)

    def start_pair(self, number: int, bots: Bots) -> list[Child]:
        nursery, settings = self._nursery, self._settings
        (jobs, to_pair), (sentences, to_interpreter), (answers, to_aitp) = (
            os.pipe() for _ in range(3)
        )
        ends = {jobs, to_pair, sentences, to_interpreter, answers, to_aitp}

        def close_all_but(*kept: int) -> None:
            for end in ends.difference(kept):
                os.close(end)

        def normalize() -> None:
            close_all_but(jobs, to_interpreter)
            run_normalizer(jobs, to_interpreter, bots, settings, nursery.vitals)

        def interpret() -> None:
            close_all_but(sentences, to_aitp)
            pump = InterpreterPump(bots, settings, nursery.vitals, number)
            uvloop.run(pump.run(sentences, to_aitp))

        row = _AITP_ROW + 1 + 2 * number
        children = []
        try:
            children.append(nursery.fork("normalize", row, normalize))
            children.append(nursery.fork("interpreter", row + 1, interpret))
            self.order(Order("attach", number), [to_pair, answers])
        except OSError:
            # With half a pair, closing the pipes ends it, and the unit is tried again.
            if not children:
                raise
        finally:
            close_all_but()
        return children
