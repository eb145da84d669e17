"""Calling a service over HTTP."""

import http.client
import socket
import time
from contextlib import closing
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from ...interpreter.outside import Result
from ...interpreter.predicates import as_text
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.services import Service, placeholders_in
from .limits import ANSWER_BYTES, deadline, within_limit
from .values import Values, in_address, one_line

_FORM = "application/x-www-form-urlencoded"


def call_web(service: Service, text: str, values: Values, key: str) -> Result:
    url = values.fill(service.url, partial(quote, safe=""), in_address)
    if _dot_segments(url) > _dot_segments(service.url):
        raise ValueError("a value of only dots cannot stand in its address")
    method = service.method or ("GET" if service.body is None else "POST")
    headers = {
        name.title(): value for name, value in values.fill(service.headers, one_line).items()
    }
    headers.setdefault("Idempotency-Key", key)
    data = values.fill(service.body)
    if service.field or (data is None and not placeholders_in(service.url)):
        data = {**(data or {}), service.field or "input": text}
    body, query = None, ""
    if data is not None and method == "GET":
        query = urlencode(data, doseq=True)
    elif data is not None:
        is_form = headers.setdefault("Content-Type", "application/json").startswith(_FORM)
        body = urlencode(data, doseq=True).encode() if is_form else msgspec.json.encode(data)
    answer = _request(method, url, query, headers, body, service.timeout)
    if not (service.reply_field or service.store):
        return Result(values.hide_secrets(answer).strip())
    try:
        document = msgspec.json.decode(answer)
    except msgspec.DecodeError:
        raise ValueError("its answer is not JSON") from None

    def read(path: str) -> str | None:
        found = _field_of(document, path)
        return found and values.hide_secrets(found)

    if (reply := read(service.reply_field) if service.reply_field else "") is None:
        raise ValueError(f"its answer has no field {service.reply_field}")
    return Result(
        reply.strip(), as_text({name: read(path) for name, path in service.store.items()})
    )


def _dot_segments(url: str) -> int:
    return sum(segment in (".", "..") for segment in urlsplit(url).path.split("/"))


def _request(
    method: str,
    address: str,
    query: str,
    headers: dict[str, str],
    body: bytes | None,
    seconds: float,
) -> str:
    """Redirects are not followed: only the address that the bot's settings name is called."""
    url = urlsplit(address)
    target = f"{url.path or '/'}?{'&'.join(filter(None, [url.query, query]))}".removesuffix("?")
    encoded = {name: value.encode() for name, value in headers.items()}
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    port = url.port or connect.default_port
    with closing(connect(url.hostname or "", port, timeout=seconds)) as connection:
        started = time.monotonic()
        connection.connect()
        sock = connection.sock
        left = max(0.0, seconds - (time.monotonic() - started))
        with deadline(left, lambda: socket.socket.shutdown(sock, socket.SHUT_RDWR)):
            connection.request(method, quote(target, "%/?&=+:@,;!$'()*"), body, encoded)
            with connection.getresponse() as response:
                data = within_limit(response.read(ANSWER_BYTES + 1))
    if not 200 <= response.status < 300:
        raise ValueError(f"it answered with status {response.status}")
    if response.length:
        raise ValueError("its answer was cut short")
    try:
        return data.decode(response.headers.get_content_charset("utf-8")).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        return decode(data)


def _field_of(value: Any, path: str) -> str | None:
    """`path` is a key, or keys and list positions with dots between."""
    try:
        for step in [path] if isinstance(value, dict) and path in value else path.split("."):
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"its answer has no field {path}") from None
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()
