"""Responses and refusals, in the forms that the routes share."""

import math

import msgspec
from aiohttp import web
from multidict import CIMultiDict

TEXT = "text/plain; charset=utf-8"
JSON = "application/json"
HTML = "text/html; charset=utf-8"

_HEADERS = {
    "Server": "Dinah",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
}
_headers_by_type: dict[str, CIMultiDict[str]] = {}
_encode = msgspec.json.Encoder().encode


class Refusal(Exception):
    """Ends a request with an error, which the route's own API then puts in its shape."""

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


def respond(body: bytes, content_type: str, status: int = 200) -> web.Response:
    headers = _headers_by_type.get(content_type)
    if headers is None:
        headers = CIMultiDict({"Content-Type": content_type, **_HEADERS})
        _headers_by_type[content_type] = headers
    return web.Response(body=body, status=status, headers=headers)


def text_response(text: str, status: int = 200) -> web.Response:
    return respond(f"{text}\n".encode(errors="replace"), TEXT, status)


def json_response(document: object, status: int = 200) -> web.Response:
    return respond(_encode(document), JSON, status)


def media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()


def wants_json(request: web.BaseRequest) -> bool:
    """Whether the request is JSON or accepts only JSON."""
    headers = request.headers
    content_type = headers.get("Content-Type")
    if content_type and media_type(content_type) == JSON:
        return True
    accept = headers.get("Accept")
    if not accept or accept == "*/*":
        return False
    return all(media_type(each) == JSON for each in accept.split(","))


def plain_error(request: web.BaseRequest, refusal: Refusal) -> web.Response:
    if wants_json(request):
        return json_error(request, refusal)
    return text_response(f"ERR {refusal.code} {refusal.message}", refusal.status)


def json_error(request: web.BaseRequest, refusal: Refusal) -> web.Response:
    error = {"code": refusal.code, "message": refusal.message}
    return json_response({"error": error}, refusal.status)
