"""The files of the chat page and the widget, served from memory."""

import hashlib
from collections.abc import Awaitable, Callable
from functools import lru_cache
from importlib.resources import files
from pathlib import PurePath

from aiohttp import web

from ..shared.messages import BotInfo
from . import theme
from .backend import Backend
from .fields import query_fields, text_field
from .identity import Caller
from .responses import JSON, TEXT, Response

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": JSON,
    ".svg": "image/svg+xml",
}


class Asset:
    def __init__(self, name: str, body: bytes, content_type: str = "") -> None:
        self._body = body
        self._type = content_type or _TYPES[PurePath(name).suffix]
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


def load_assets() -> dict[str, Callable[[Backend, web.BaseRequest, Caller], Awaitable[Response]]]:
    assets = {
        file.name: Asset(file.name, file.read_bytes())
        for file in (files(__package__) / "assets").iterdir()
        if PurePath(file.name).suffix in _TYPES
    }

    async def stylesheet(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
        bot = await _chosen_bot(backend, request, caller)
        return await Asset("theme.css", theme.stylesheet(bot).encode())(backend, request, caller)

    async def picture(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
        bot = await _chosen_bot(backend, request, caller)
        if address := theme.picture_address(bot):
            response = Response(b"", TEXT, 302)
            response.headers["Location"] = address
            return response
        asset = assets["icon.svg"] if bot.eye else _picture(bot.picture, bot.colour)
        return await asset(backend, request, caller)

    return {**assets, "theme.css": stylesheet, "picture": picture}


# These routes are not rate-limited, so they must stay cheap.
@lru_cache(maxsize=32)
def _picture(address: str, colour: str) -> Asset:
    content_type, body = theme.picture_file(address, colour)
    return Asset("picture", body, content_type)


async def _chosen_bot(backend: Backend, request: web.BaseRequest, caller: Caller) -> BotInfo:
    backend.keys.admit(request, caller)
    return await backend.bot(text_field(query_fields(request), "bot"))
