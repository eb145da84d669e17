"""Responses and refusals, in the forms that the routes share."""

import math
import time
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus

import msgspec
from aiohttp import HttpVersion11, web

TEXT = "text/plain; charset=utf-8"
JSON = "application/json"
HTML = "text/html; charset=utf-8"

_HEADERS = {
    "Server": "Dinah",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
}
_encode = msgspec.json.Encoder().encode


class Refusal(Exception):
    """Ends a request with an error, which each API then formats in its own way."""

    def __init__(
        self, status: int, code: str, message: str, headers: dict[str, str] | None = None
    ) -> None:
        self.status = status
        self.code = code
        self.message = message
        self.headers = headers or {}


def bad_request(message: str) -> Refusal:
    return Refusal(400, "bad_request", message)


def try_later(status: int, code: str, message: str, seconds: float | None = None) -> Refusal:
    return Refusal(status, code, message, {"Retry-After": str(math.ceil(seconds or 1))})


class Response:
    """A whole response, with the three members that aiohttp's server uses.

    Building and writing a `web.Response` is a fifth of the front's work. Nearly all of ours have
    the same head, so this writes a prebuilt one. No header may hold text from the request.
    """

    __slots__ = ("body", "content_type", "headers", "keep_alive", "status")

    def __init__(self, body: bytes, content_type: str, status: int = 200) -> None:
        self.body = body
        self.content_type = content_type
        self.status = status
        self.headers: dict[str, str] = {}
        self.keep_alive = True

    async def prepare(self, request: web.BaseRequest) -> None:
        if not (self.keep_alive and request.keep_alive):
            self.keep_alive = False
            self.headers["Connection"] = "close"
        elif request.version != HttpVersion11:
            self.headers["Connection"] = "keep-alive"
        head = _head(int(time.time()), self.status, self.content_type, *self.headers.items())
        if self.status in (204, 304):
            whole = head + b"\r\n"
        else:
            body = b"" if request.method == "HEAD" else self.body
            whole = b"%bContent-Length: %d\r\n\r\n%b" % (head, len(self.body), body)
        await request.writer.write_eof(whole)

    async def write_eof(self) -> None:
        """`prepare` has sent everything."""


@lru_cache(maxsize=64)
def _head(second: int, status: int, content_type: str, *extra: tuple[str, str]) -> bytes:
    date = formatdate(second, usegmt=True)
    headers = {"Date": date, "Content-Type": content_type, **_HEADERS, **dict(extra)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{lines}".encode()


def text_response(text: str, status: int = 200) -> Response:
    return Response(f"{text}\n".encode(errors="replace"), TEXT, status)


def json_response(document: object, status: int = 200) -> Response:
    return Response(_encode(document), JSON, status)


def media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()


def wants_json(request: web.BaseRequest) -> bool:
    """Whether the request is JSON or accepts only JSON."""
    headers = request.headers
    content_type = headers.get("Content-Type")
    if content_type and (content_type == JSON or media_type(content_type) == JSON):
        return True
    accept = headers.get("Accept")
    if not accept or accept == "*/*":
        return False
    return all(media_type(each) == JSON for each in accept.split(","))


def plain_error(request: web.BaseRequest, refusal: Refusal) -> Response:
    if wants_json(request):
        return json_error(request, refusal)
    return text_response(f"ERR {refusal.code} {refusal.message}", refusal.status)


def json_error(request: web.BaseRequest, refusal: Refusal) -> Response:
    error = {"code": refusal.code, "message": refusal.message}
    return json_response({"error": error}, refusal.status)
