"""The files of the chat page and the widget, served from memory."""

import hashlib
from importlib.resources import files
from pathlib import PurePath

from aiohttp import web

from .backend import Backend
from .identity import Caller
from .responses import JSON, Response

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": JSON,
    ".svg": "image/svg+xml",
}


class Asset:
    def __init__(self, name: str, body: bytes) -> None:
        self._body = body
        self._type = _TYPES[PurePath(name).suffix]
        self._tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'

    async def __call__(
        self, backend: Backend, request: web.BaseRequest, caller: Caller
    ) -> Response:
        fresh = self._tag in request.headers.get("If-None-Match", "")
        response = Response(b"" if fresh else self._body, self._type, 304 if fresh else 200)
        response.headers.update(
            # A browser loads a module from another origin only if CORS allows it.
            {"ETag": self._tag, "Cache-Control": "no-cache", "Access-Control-Allow-Origin": "*"}
        )
        return response


def load_assets() -> dict[str, Asset]:
    return {
        file.name: Asset(file.name, file.read_bytes())
        for file in (files(__package__) / "assets").iterdir()
        if PurePath(file.name).suffix in _TYPES
    }
