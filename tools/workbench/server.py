"""The workbench's own small server: loopback only, and nothing but files without the token."""

import asyncio
import inspect
import secrets
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ...knowledge.clients.formats import UNREADABLE
from ...knowledge.errors import DinahError
from ..onslaught import report
from .bench import Bench

_ASSETS = Path(__file__).with_name("assets")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LARGEST_REQUEST = 16 * 1024 * 1024
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DinahError(f"cannot listen on port {port}: choose another --port, or 0") from error


def serve(bench: Bench, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM."""
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    # One thread: the bench does one thing at a time, and the server stays free to answer.
    with ThreadPoolExecutor(1) as thread:
        app = web.Application(middlewares=[_guard(token)], client_max_size=_LARGEST_REQUEST)
        for path in (*_ASSETS.iterdir(), report.FOLDER / "theme.css"):
            route = "/" if path.name == "index.html" else f"/{path.name}"
            app.router.add_get(route, partial(_file, path))
        for method in bench.actions():
            app.router.add_post(f"/api/{method.__name__}", _action(method, thread))
        # In the fragment, the token reaches no log and no other site.
        address = f"http://127.0.0.1:{port}/#{token}"
        web.run_app(app, sock=listener, print=lambda _: announce(address), shutdown_timeout=1)


def _json(document: object, status: int = 200) -> web.Response:
    return web.json_response(body=msgspec.json.encode(document), status=status)


def _guard(token: str) -> Any:
    expected = f"Bearer {token}".encode()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        response: web.StreamResponse
        if request.host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            response = _json({"error": "The workbench answers only on 127.0.0.1."}, 403)
        elif request.method not in ("GET", "HEAD") and not secrets.compare_digest(given, expected):
            response = _json(
                {"error": "Open the whole address that `dinah workbench` printed."}, 401
            )
        else:
            response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return guard


async def _file(path: Path, request: web.Request) -> web.Response:
    return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")


def _action(method: Callable[..., object], thread: ThreadPoolExecutor) -> Handler:
    """The request's JSON object is checked against the method's parameters."""
    fields: list[Any] = [
        (p.name, p.annotation) if p.default is p.empty else (p.name, p.annotation, p.default)
        for p in inspect.signature(method).parameters.values()
    ]
    decode = msgspec.json.Decoder(msgspec.defstruct("Arguments", fields)).decode

    async def handle(request: web.Request) -> web.Response:
        try:
            arguments = msgspec.structs.asdict(decode(await request.read() or b"{}"))
        except UNREADABLE as error:
            return _json({"error": f"Bad request: {error}"}, 400)
        try:
            result = await asyncio.wrap_future(thread.submit(method, **arguments))
        except (DinahError, OSError) as error:
            return _json({"error": str(error)}, 400)
        return _json({"result": result})

    return handle
