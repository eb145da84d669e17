"""The AITP server's process: its listeners, and its orders from the supervisor."""

import asyncio
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from ..pump.bots import DESCRIPTIONS_FILE
from ..shared import metrics
from ..shared.heartbeats import BEAT_SECONDS, Heartbeats
from ..shared.messages import BotInfo
from ..shared.settings import ServerSettings
from .connection import Connection, Shared
from .router import Router
from .visitors import VisitorRequests

BACKLOG = 4096


class Order(msgspec.Struct):
    """One datagram from the supervisor. "attach" comes with the pair's two pipes."""

    kind: Literal["attach", "reload", "stop"]
    pair: int = 0
    brains: str = ""


async def serve_aitp(
    sockets: tuple[socket.socket, socket.socket],
    control: socket.socket,
    bots: list[BotInfo],
    settings: ServerSettings,
    heartbeats: Heartbeats,
) -> None:
    loop = asyncio.get_running_loop()
    public, private = sockets
    shared = Shared(settings, Router(settings.pumps, settings.queue), VisitorRequests(settings))
    shared.describe(bots)
    listeners = [
        await loop.create_server(
            lambda: Connection(shared, private=False),
            sock=public,
            backlog=BACKLOG,
            ssl=settings.tls,
            ssl_handshake_timeout=settings.idle_timeout if settings.tls else None,
        ),
        # Not create_unix_server, which may remove the socket's file when it closes.
        await loop.create_server(
            lambda: Connection(shared, private=True), sock=private, backlog=BACKLOG
        ),
    ]
    async with asyncio.TaskGroup() as tasks:
        periodic = tasks.create_task(_run_periodic_checks(shared, heartbeats))
        await _follow_orders(control, shared)
        for listener in listeners:
            listener.close()
        for connection in list(shared.connections):
            connection.finish()
        while shared.router.queued():
            await asyncio.sleep(0.01)
        # A peer that does not read its answers cannot keep the server from stopping.
        deadline = time.monotonic() + 2
        while shared.router.queued() or (shared.connections and time.monotonic() < deadline):
            await asyncio.sleep(0.01)
        periodic.cancel()


async def _follow_orders(control: socket.socket, shared: Shared) -> None:
    """Carry out orders, until the one to stop."""
    readable = asyncio.Event()
    control.setblocking(False)
    loop = asyncio.get_running_loop()
    loop.add_reader(control, readable.set)
    while True:
        try:
            message, pipes, _, _ = socket.recv_fds(control, 8192, 2)
        except BlockingIOError:
            readable.clear()
            await readable.wait()
            continue
        order = msgspec.json.decode(message, type=Order)
        if order.kind == "attach":
            await shared.router.pairs[order.pair].attach(*pipes)
        elif order.kind == "reload":
            # If the folder has gone, the order for a later one is waiting.
            with suppress(FileNotFoundError):
                described = Path(order.brains, DESCRIPTIONS_FILE).read_bytes()
                shared.describe(msgspec.json.decode(described, type=list[BotInfo]))
                shared.router.reload(order.brains)
        else:
            loop.remove_reader(control)
            return


async def _run_periodic_checks(shared: Shared, heartbeats: Heartbeats) -> None:
    while True:
        heartbeats.beat()
        idle_since = time.monotonic() - shared.settings.idle_timeout
        for connection in list(shared.connections):
            connection.close_if_idle(idle_since)
        for pair in shared.router.pairs:
            pair.expire_held()
        metrics.CONNECTIONS.set(len(shared.connections))
        metrics.QUEUED.set(shared.router.queued())
        await asyncio.sleep(BEAT_SECONDS)
