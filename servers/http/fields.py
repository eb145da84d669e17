"""Reads a request's fields from its query, form or JSON body, within limits."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar
from urllib.parse import unquote_to_bytes

import msgspec
from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError

from .responses import JSON, Refusal, bad_request, media_type
from .settings import HttpSettings

# The longest address or form. Longer text must come as JSON.
FORM_BYTES = 128 * 1024
MAX_FIELDS = 64

Document = TypeVar("Document")
Fields = dict[str, Any]


def too_long(what: str, limit: int) -> Refusal:
    return Refusal(413, "too_long", f"the {what} is longer than the limit of {limit} bytes")


def query_fields(request: web.BaseRequest) -> Fields:
    return parse_form(request.raw_path.partition("?")[2].encode(errors="surrogateescape"))


def parse_form(form: bytes) -> Fields:
    """Unlike the usual parsers, this refuses bad UTF-8 instead of damaging the text."""
    if not form:
        return {}
    try:
        pairs = form.decode().replace("+", " ").split("&", MAX_FIELDS)
        if len(pairs) > MAX_FIELDS:
            raise bad_request(f"there are more than {MAX_FIELDS} fields")
        fields = {}
        for pair in pairs:
            name, _, value = pair.partition("=")
            fields[_unquote(name) if "%" in name else name] = (
                _unquote(value) if "%" in value else value
            )
    except UnicodeDecodeError:
        raise bad_request("a field is not valid UTF-8") from None
    return fields


def _unquote(text: str) -> str:
    try:
        # As backslash escapes, the percent escapes are undone in C, several times faster.
        escaped = text.encode().replace(b"\\", b"\\\\").replace(b"%", b"\\x")
        octets = escaped.decode("unicode_escape").encode("latin-1")
    except UnicodeDecodeError:
        # A bare percent sign, as in `curl -d input=100%`.
        octets = unquote_to_bytes(text)
    return octets.decode()


async def read_fields(request: web.BaseRequest, settings: HttpSettings) -> Fields:
    """The fields of the query and of the body, which wins."""
    fields = query_fields(request) if "?" in request.raw_path else {}
    if not request.body_exists:
        return fields
    kind = media_type(request.headers.get("Content-Type", ""))
    if kind == JSON:
        fields.update(await read_json(request, settings, dict))
    elif kind in ("application/x-www-form-urlencoded", ""):
        limit = min(FORM_BYTES, settings.max_body_bytes)
        fields.update(parse_form(await _read_body(request, limit, settings.idle_timeout)))
    elif kind == "multipart/form-data":
        fields.update(await _read_multipart(request, settings))
    else:
        raise Refusal(415, "bad_request", "send a form, or JSON as application/json")
    return fields


async def read_json(
    request: web.BaseRequest, settings: HttpSettings, shape: type[Document]
) -> Document:
    body = await _read_body(request, settings.max_body_bytes, settings.idle_timeout)
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=shape)
    except UnicodeDecodeError:
        raise bad_request("the body is not valid UTF-8") from None
    except RecursionError:
        raise bad_request("the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        raise bad_request(f"bad JSON: {error}") from None


def text_field(fields: Fields, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    raise bad_request(f"the field '{name}' must be a string")


def input_field(fields: Fields) -> str:
    text = fields.get("input")
    if isinstance(text, str):
        return text
    if text is not None:
        raise bad_request("the field 'input' must be a string")
    if any(name.startswith("{") for name in fields):
        raise bad_request("send JSON with the header Content-Type: application/json")
    raise bad_request("the field 'input' is missing")


def flag_field(fields: Fields, name: str) -> bool:
    value = fields.get(name)
    if value is None:
        return False
    word = str(value).lower()
    if word not in ("true", "1", "false", "0", ""):
        raise bad_request(f"the field '{name}' must be true or false")
    return word in ("true", "1")


async def _read_body(request: web.BaseRequest, limit: int, seconds: float) -> bytes:
    await _admit_body(request, limit)
    content = request.content
    if content.is_eof() and content.exception() is None:
        # Nearly always the body came with the headers, and there is no need for a timer.
        body = content.read_nowait()
    else:
        body = await _received(_read_past(request, limit), seconds)
    if len(body) > limit:
        raise too_long("request", limit)
    return body


async def _read_past(request: web.BaseRequest, limit: int) -> bytes:
    body = bytearray()
    while len(body) <= limit and (chunk := await request.content.readany()):
        body += chunk
    return bytes(body)


async def _read_multipart(request: web.BaseRequest, settings: HttpSettings) -> Fields:
    limit = min(FORM_BYTES, settings.max_body_bytes)
    if request.content_length is None:
        raise Refusal(411, "bad_request", "a multipart form needs a Content-Length")
    await _admit_body(request, limit)
    try:
        return dict(await _received(request.post(), settings.idle_timeout))
    except (ValueError, LookupError, RuntimeError, AssertionError, web.HTTPException):
        raise bad_request("the multipart form is malformed or not valid UTF-8") from None


async def _admit_body(request: web.BaseRequest, limit: int) -> None:
    headers = request.headers
    if int(headers.get("Content-Length", 0)) > limit:
        raise too_long("request", limit)
    if headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "bad_request", "send the body uncompressed")
    if headers.get("Expect", "").lower() == "100-continue" and request.version >= HttpVersion11:
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0


async def _received(reading: Awaitable[Document], seconds: float) -> Document:
    try:
        async with asyncio.timeout(seconds):
            return await reading
    except TimeoutError:
        raise Refusal(408, "timeout", f"the body took more than {seconds:g} seconds") from None
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        raise bad_request("the body is cut short or malformed") from None
