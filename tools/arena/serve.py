"""Serving a contest until it is interrupted."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from ...knowledge.errors import DinahError
from .referee import Referee
from .runner import opened
from .web import Site


async def serve(
    path: Path, data: Path, host: str, port: int, url: str, ready: Callable[[Site, Referee], None]
) -> None:
    async with opened(path, data) as runner:
        site = Site(runner)
        # No access log: the links are secrets.
        server = web.AppRunner(
            site.application(), access_log=None, handler_cancellation=True, shutdown_timeout=0.2
        )
        await server.setup()
        try:
            await _listen(server, host, port)
            site.base_url = url.rstrip("/") or _own_url(host, server.addresses[0][1])
            clock = asyncio.create_task(runner.run())
            with suppress(NotImplementedError):
                for stop in (signal.SIGINT, signal.SIGTERM):
                    asyncio.get_running_loop().add_signal_handler(stop, clock.cancel)
            ready(site, runner.referee)
            with suppress(asyncio.CancelledError):
                await clock
        finally:
            await server.cleanup()


async def _listen(server: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(server, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise DinahError(f"cannot listen on {host}:{port}: {cause}; see --host, --port") from error


def _own_url(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
