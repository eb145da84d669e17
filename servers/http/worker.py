"""One HTTP worker: its connections, their time limits, and a stop that loses no turn."""

import asyncio
import contextlib
import logging
import resource
import socket
from typing import Any, cast

from aiohttp import web
from aiohttp.http_exceptions import LineTooLong

from .backend import Backend
from .fields import FORM_BYTES, too_long
from .identity import caller_at
from .responses import bad_request, plain_error
from .routes import Router
from .settings import HttpSettings

log = logging.getLogger("dinah.http")

BACKLOG = 2048
# Descriptors kept for other things than visitors, such as reconnecting to AITP.
SPARE_FILES = 64
# On stopping, how long a connection gets to deliver a request that is already on its way.
GRACE_SECONDS = 0.1


async def serve_http(
    listener: socket.socket, settings: HttpSettings, stopping: asyncio.Event
) -> None:
    """Serve until `stopping` is set, then finish the requests in flight."""
    backend = Backend(settings)
    worker = Worker(backend)
    tls: dict[str, Any] = {"ssl": settings.tls, "ssl_handshake_timeout": settings.idle_timeout}
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(worker), sock=listener, backlog=BACKLOG, **(tls if settings.tls else {})
    )
    try:
        while not stopping.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), worker.tick)
            worker.drop_idle_connections()
    finally:
        server.close()
        await worker.finish()
        await backend.close()


class Worker:
    def __init__(self, backend: Backend) -> None:
        self.settings = backend.settings
        self.server = web.Server(self._handle)
        self.tick = min(1.0, self.settings.idle_timeout / 4)
        self.transports: dict[Connection, asyncio.Transport] = {}
        self._router = Router(backend)
        self._stopping = False
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        room = self.settings.max_connections if files < 0 else files - SPARE_FILES
        self._max_connections = min(self.settings.max_connections, room)

    def admit(self, connection: "Connection", transport: asyncio.Transport) -> None:
        """Make room if need be, so that hoarding idle connections locks nobody out."""
        self.transports[connection] = transport
        if len(self.transports) > self._max_connections:
            oldest = next(each for each in self.transports if each.request is None)
            self.transports.pop(oldest).abort()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        connection = cast(Connection, request.protocol)
        connection.request = request
        response = await self._router.answer(request, connection.peer)
        connection.request = None
        connection.answered += 1
        connection.idle_ticks = 0
        if self._stopping or (connection.peer_is_done and not connection.owes_response()):
            response.keep_alive = False
        if self.settings.count_response:
            self.settings.count_response(response.status)
        return response  # type: ignore[return-value]

    def drop_idle_connections(self) -> None:
        """One sweep replaces a timer on each connection. Only a whole request resets the
        count, so it also ends those that dribble their headers or never read a response."""
        for connection, transport in list(self.transports.items()):
            if connection.request is None:
                connection.idle_ticks += 1
                if (connection.idle_ticks - 1) * self.tick >= self.settings.idle_timeout:
                    transport.abort()

    async def finish(self) -> None:
        self._stopping = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.settings.turn_timeout + 2):
                while self.transports:
                    await asyncio.sleep(GRACE_SECONDS)
                    if all(connection.request is None for connection in self.transports):
                        break
        await self.server.shutdown(GRACE_SECONDS * 10)


class Connection(web.RequestHandler):
    __slots__ = ("answered", "idle_ticks", "peer", "peer_is_done", "request", "worker")

    def __init__(self, worker: Worker) -> None:
        super().__init__(
            worker.server,
            loop=asyncio.get_running_loop(),
            logger=log,
            access_log=None,  # type: ignore[arg-type]
            auto_decompress=False,
            max_line_size=FORM_BYTES,
            max_headers=100,
            max_field_size=16 * 1024,
            # Later than the sweep, which also covers what aiohttp's own timer does not.
            keepalive_timeout=worker.settings.idle_timeout * 2,
        )
        self.worker = worker
        self.request: web.BaseRequest | None = None
        self.answered = 0
        self.peer_is_done = False
        self.idle_ticks = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        # A peer that has already hung up has no name.
        self.peer = caller_at((transport.get_extra_info("peername") or ["0.0.0.0"])[0])
        super().connection_made(transport)
        self.worker.admit(self, cast(asyncio.Transport, transport))

    def owes_response(self) -> bool:
        return self._request_count > self.answered

    def eof_received(self) -> bool:  # type: ignore[override]
        """Stay open to answer a peer that, like `nc -N`, has closed only its sending side."""
        self.peer_is_done = True
        cut_short = self.request is not None and not self.request.content.is_eof()
        return self.owes_response() and not cut_short and self.worker.settings.tls is None

    def connection_lost(self, exc: BaseException | None) -> None:
        self.worker.transports.pop(self, None)
        super().connection_lost(exc)

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        """A request that cannot be parsed is the peer's fault: say so, and log no traceback."""
        if status != 400:
            return super().handle_error(request, status, exc, message)
        if isinstance(exc, LineTooLong):
            refusal = too_long("address or header", int(exc.args[1]))
        else:
            refusal = bad_request("this is not a valid HTTP request")
        response = plain_error(request, refusal)
        response.keep_alive = False
        if self.worker.settings.count_response:
            self.worker.settings.count_response(response.status)
        return response  # type: ignore[return-value]
