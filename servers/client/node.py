"""One AITP server as a client sees it: an address and, while that lasts, a connection."""

import asyncio
import logging
import os
import re
import ssl
from collections import deque
from dataclasses import dataclass, field
from typing import cast

import msgspec

from ...knowledge.errors import DinahError
from ..aitp.framing import LineFramer
from ..shared.messages import GREETING, Answer, Failure, Request

DEFAULT_PORT = 1978
# A server closes a connection that stays silent, so an idle one says something this often.
KEEP_ALIVE_SECONDS = 10.0
PROBE_SECONDS = 1.0

log = logging.getLogger("dinah.client")
log.addHandler(logging.NullHandler())
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Answer).decode


class LinkFailure(Failure, gc=False):
    """The connection failed, as opposed to a server that answered with an error."""


def parse_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST`, `HOST:PORT` or `[IPV6]:PORT`."""
    parts = re.fullmatch(r"(?:\[([\w:.%]+)\]|([\w.-]+))(?::([0-9]{1,5}))?", address)
    if not parts or not 0 < int(parts[3] or DEFAULT_PORT) < 65536:
        raise DinahError(f"{address!r} is not an AITP address, such as 127.0.0.1:{DEFAULT_PORT}")
    return parts[1] or parts[2], int(parts[3] or DEFAULT_PORT)


@dataclass(frozen=True)
class Terms:
    """What all of a client's connections have in common."""

    token: str | None = field(repr=False)
    tls: ssl.SSLContext | None
    # Seconds that a request may take, and that a server which owes an answer may stay silent.
    timeout: float
    patience: float


class Node:
    def __init__(self, address: str, terms: Terms) -> None:
        self.address = address
        self.terms = terms
        self.healthy = True
        self._place = address[5:] if address.startswith("unix:/") else parse_address(address)
        self._connection: Connection | None = None
        self._failed_at = 0.0

    def send(self, request: Request) -> asyncio.Future[Answer]:
        return (self._connection or self._connect()).send(request)

    def probe(self) -> None:
        """See, now and then and without making a request wait, whether the server is back."""
        now = asyncio.get_running_loop().time()
        if self._connection is None and now - self._failed_at > PROBE_SECONDS:
            self._connect()

    def close(self) -> None:
        if self._connection:
            self._connection.end("the client was closed", expected=True)

    def _connect(self) -> "Connection":
        self._connection = Connection(self, self._place)
        return self._connection

    def greeted(self) -> None:
        if not self.healthy:
            log.info("the AITP server at %s is back", self.address)
        self.healthy = True

    def disconnected(self, failure: Failure | None) -> None:
        self._connection = None
        if failure:
            if self.healthy:
                log.warning("%s", failure.message)
            self.healthy = False
            self._failed_at = asyncio.get_running_loop().time()


class Connection(asyncio.Protocol):
    """Carries many requests at once. Every one gets an Answer, if need be one made here."""

    def __init__(self, node: Node, place: str | tuple[str, int]) -> None:
        self._node = node
        self._terms = node.terms
        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._framer = LineFramer()
        self._ended = False
        self._waiting: dict[object, asyncio.Future[Answer]] = {}
        self._last_id = 0

        token = [f"TOKEN {self._terms.token}".encode()] if self._terms.token else []
        self._unsent = [*token, GREETING]
        self._greetings_owed = len(self._unsent)

        # One timer watches all requests, since a timer each would cost more than the request.
        self._tick = min(1.0, self._terms.patience / 5)
        self._silent_ticks = 0
        self._owing_ticks = 0
        self._deadlines: deque[tuple[float, int]] = deque()
        self._timer = self._loop.call_later(self._tick, self._watch)
        self._opening = self._loop.create_task(self._open(place))

    def send(self, request: Request) -> asyncio.Future[Answer]:
        request.id = self._last_id = self._last_id + 1
        line = _encode(request)
        if not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(line)
        future = self._waiting[request.id] = self._loop.create_future()
        return future

    def end(self, reason: str, code: str = "unavailable", expected: bool = False) -> None:
        if self._ended:
            return
        self._ended = True
        self._timer.cancel()
        if self._transport:
            self._transport.abort()
        else:
            self._opening.cancel()
        failure = self._failure(code, reason)
        self._node.disconnected(None if expected else failure)
        for request_id in list(self._waiting):
            self._deliver(Answer(cast(int, request_id), error=failure))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._greetings_owed:
            self.end("it closed the connection unanswered; check its port and whether it uses TLS")
        else:
            self.end("the connection was lost", expected=not self._waiting)

    def data_received(self, data: bytes) -> None:
        self._silent_ticks = self._owing_ticks = 0
        for line in cast(list[bytes], self._framer.feed(data)):
            if self._ended:
                return
            if self._greetings_owed:
                self._read_greeting(line)
                continue
            try:
                self._deliver(_decode(line))
            except ValueError:
                self.end("it sent a line that is not an AITP/2 answer")

    def _read_greeting(self, line: bytes) -> None:
        if line == b"OK":
            self._greetings_owed -= 1
            if not self._greetings_owed:
                self._node.greeted()
        elif refusal := re.fullmatch(r"ERR (\w+) (.*)", line.decode(errors="replace")):
            self.end(refusal[2], code=refusal[1].lower())
        else:
            self.end("it does not speak AITP/2; check the port")

    def _deliver(self, answer: Answer) -> None:
        future = self._waiting.pop(answer.id, None)
        if future is not None and not future.done():
            future.set_result(answer)

    def _flush(self) -> None:
        if self._transport and not self._transport.is_closing():
            self._unsent.append(b"")
            self._transport.write(b"\n".join(self._unsent))
            self._unsent.clear()

    def _failure(self, code: str, reason: str) -> Failure:
        return LinkFailure(code, f"cannot use the AITP server at {self._node.address}: {reason}")

    async def _open(self, place: str | tuple[str, int]) -> None:
        try:
            if isinstance(place, str):
                await self._loop.create_unix_connection(lambda: self, place)
            else:
                await self._loop.create_connection(lambda: self, *place, ssl=self._terms.tls)
        except ssl.SSLError as error:
            self.end(f"TLS failed: {getattr(error, 'verify_message', None) or error.reason}")
        except (OSError, UnicodeError) as error:
            number = getattr(error, "errno", None) or 0
            self.end(os.strerror(number) if number > 0 else str(error) or "the connection failed")

    def _watch(self) -> None:
        self._timer = self._loop.call_later(self._tick, self._watch)
        # Count ticks, not seconds, so that a stall of this process is not blamed on the server.
        self._silent_ticks += 1
        owing = self._waiting or self._greetings_owed
        self._owing_ticks = self._owing_ticks + 1 if owing else 0
        if self._owing_ticks * self._tick > self._terms.patience:
            self.end(f"no answer in {self._terms.patience:g} seconds")
            return
        # The answer to this tells a slow turn from a dead server.
        if self._owing_ticks == 2 or (
            not owing and self._silent_ticks * self._tick >= KEEP_ALIVE_SECONDS
        ):
            self.send(Request(op="bots"))
        self._expire()

    def _expire(self) -> None:
        now = self._loop.time()
        self._deadlines.append((now + self._terms.timeout, self._last_id))
        while self._deadlines[0][0] <= now:
            _, newest = self._deadlines.popleft()
            failure = self._failure("unavailable", f"no answer in {self._terms.timeout:g} seconds")
            for request_id in cast(list[int], list(self._waiting)):
                if request_id <= newest:
                    self._deliver(Answer(request_id, error=failure))
