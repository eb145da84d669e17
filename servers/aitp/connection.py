"""One peer's connection, in either form of AITP."""

import asyncio
import codecs
import hmac
import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import cast

import msgspec

from ...interpreter.predicates import as_text
from ...interpreter.rule import EVENT_NAME
from ...knowledge.clients.formats import UNREADABLE
from ...knowledge.errors import BadPredicates, InputTooLong
from ..pump.jobs import NULL_ID, Job, encode, failure, result
from ..shared import metrics
from ..shared.messages import GREETING, NAME_LENGTH, BotInfo, Request, RequestId
from ..shared.settings import ServerSettings
from .framing import LineFramer
from .plain import BadLine, PlainReader, canonical_address, plain_answer
from .router import BULKY_JOBS, Router
from .visitors import VisitorRequests

# Past these, a connection is not read until answers have gone out.
FRAMES_IN_FLIGHT = 1024
LINES_IN_FLIGHT = BULKY_JOBS
# An imported record comes as one line.
_PRIVATE_LINE_BYTES = 64 * 1024 * 1024
_OK = b"OK\n"
_AFTER_ID = len(NULL_ID)
_LEADING_ID = re.compile(rb'\s*\{\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*,')
_decode_request = msgspec.json.Decoder(Request).decode


@dataclass
class Shared:
    """What all of a server's connections have in common."""

    settings: ServerSettings
    router: Router
    visitors: VisitorRequests
    connections: set["Connection"] = field(default_factory=set)
    # How many of them came through the TCP port.
    public: int = 0

    def describe(self, bots: list[BotInfo]) -> None:
        self.bots = bots
        self.input_bytes = max(bot.input_bytes for bot in bots)


class _Identified(msgspec.Struct):
    id: RequestId = None


def _is_loopback(canonical: str) -> bool:
    return canonical.startswith("127.") or canonical == "::1"


def _read_request(line: bytes) -> Request:
    try:
        return _decode_request(line)
    except msgspec.ValidationError:
        # Many JSON libraries write null for a field that was left unset.
        fields = msgspec.json.decode(line, type=dict[str, object])
        return msgspec.convert({k: v for k, v in fields.items() if v is not None}, Request)


def _drive(job: Job, request: Request) -> str | None:
    """Copy the request's event and predicates to the job, or say what is wrong with them."""
    if request.event and request.text:
        return "give an event or a text, not both"
    if request.event and not EVENT_NAME.fullmatch(request.event):
        return "an event's name is one word of up to 100 characters"
    try:
        job.predicates = as_text(request.predicates or {})
    except BadPredicates as error:
        return str(error)
    job.event = request.event or ("" if request.text is None else None)
    job.read = request.read
    return None


def _id_in(line: bytes) -> RequestId:
    """The id of a frame that cannot be read as a whole."""
    leading = _LEADING_ID.match(line)
    with suppress(*UNREADABLE):
        return msgspec.json.decode(
            b'{"id":%b}' % leading[1] if leading else line, type=_Identified
        ).id
    return None


class Connection(asyncio.Protocol):
    """It is private if it came through the Unix socket, which only the server's user can open."""

    def __init__(self, shared: Shared, private: bool) -> None:
        self._shared = shared
        self._private = private
        self._submit = shared.router.submit
        self._limiter = None if private else shared.settings.rate_limiter
        self._token = None if private else shared.settings.aitp_token
        self._framer = LineFramer()
        self._unread: deque[bytes | None] = deque()
        self._handle: Callable[[bytes | None], None] = self._first_line
        self._greeted = False
        self._most_in_flight = LINES_IN_FLIGHT
        self._in_flight = 0
        # The plain form answers in order: a place for each line, filled when its answer comes.
        self._places: deque[list[bytes]] = deque()
        self._out: list[bytes] = []
        self._call_soon = asyncio.get_running_loop().call_soon
        self._reading = self._writable = True
        self._ending = False
        self._active = monotonic()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        peer = None if self._private else transport.get_extra_info("peername")
        self._address = canonical_address(peer[0]) or "" if peer else ""
        shared = self._shared
        if _is_loopback(self._address) and not shared.settings.limit_loopback:
            self._limiter = None
        self._plain = PlainReader(self._address)
        shared.connections.add(self)
        shared.public += not self._private
        if not self._private and shared.public > shared.settings.max_connections:
            self._refuse(failure("overloaded", "the server has too many connections", 1))

    def connection_lost(self, exc: Exception | None) -> None:
        self._shared.connections.discard(self)
        self._shared.public -= not self._private
        self._unread.clear()

    def data_received(self, data: bytes) -> None:
        if not self._ending:
            # A JSON escape takes up to six bytes for one.
            public_bytes = 6 * (self._shared.input_bytes + 5 * NAME_LENGTH)
            self._framer.limit = _PRIVATE_LINE_BYTES if self._private else public_bytes
            self._unread += self._framer.feed(data)
            self._read()

    def eof_received(self) -> bool:
        if not self._ending and (rest := self._framer.finish()):
            self._unread.append(rest)
        self._ending = True
        self._flush()
        # Stay half open to send the remaining answers, which TLS does not allow.
        return self._transport.get_extra_info("sslcontext") is None

    def pause_writing(self) -> None:
        self._writable = False

    def resume_writing(self) -> None:
        self._writable = True
        self._call_soon(self._flush)

    def finish(self) -> None:
        """Take no more lines, answer those that have been read, and close."""
        self._ending = True
        self._flush()

    def close_if_idle(self, since: float) -> None:
        """Only a whole line or an answer counts as activity, so a trickle of bytes does not."""
        if self._active < since and not self._private and not self._in_flight:
            self._transport.abort()

    def _read(self) -> None:
        unread = self._unread
        if unread and self._writable:
            self._active = monotonic()
            # A line that is refused at once also counts, or a flood of them would hold the loop.
            room = self._most_in_flight - self._in_flight
            while unread and room > 0:
                room -= 1
                self._handle(unread.popleft())
        if self._reading == bool(unread) and not self._transport.is_closing():
            self._reading = not unread
            if self._reading:
                self._transport.resume_reading()
            else:
                self._transport.pause_reading()
        if unread and self._writable and self._in_flight < self._most_in_flight:
            self._write(b"")

    def _write(self, data: bytes) -> None:
        if not self._out:
            self._call_soon(self._flush)
        self._out.append(data)

    def _flush(self) -> None:
        out, self._out = self._out, []
        if self._transport.is_closing():
            return
        if out:
            self._active = monotonic()
            self._transport.write(b"".join(out))
        if self._unread:
            self._read()
        if self._ending and not (self._in_flight or self._unread or self._out):
            self._transport.close()

    def _refuse(self, answer: bytes) -> None:
        self._write(plain_answer(answer))
        self._unread.clear()
        self._ending = True

    def _first_line(self, line: bytes | None) -> None:
        line = line and line.removeprefix(codecs.BOM_UTF8)
        words = (line or b"").split()
        if not self._greeted:
            self._greeted = True
            offered = words[1] if len(words) == 2 and words[0] == b"TOKEN" else None
            if self._token and not hmac.compare_digest(offered or b"", self._token.encode()):
                cause = "the token is wrong" if offered else "the first line must be TOKEN secret"
                self._refuse(failure("unauthorized", cause))
                return
            if offered:
                self._write(_OK)
                return
        if words == [GREETING]:
            self._handle = self._frame
            self._most_in_flight = FRAMES_IN_FLIGHT
            if self._private:
                # An HTTP worker must hear that the queues are full, not be kept waiting.
                self._most_in_flight += self._shared.settings.queue * self._shared.settings.pumps
            self._write(_OK)
        else:
            self._handle = self._plain_line
            self._plain_line(line)

    def _rate_refusal(self, ip: str) -> bytes | None:
        assert self._limiter
        if ip and (delay := self._limiter.delay(ip, _is_loopback(ip))):
            return failure("rate_limited", f"too many turns from {ip}", round(delay + 0.0005, 3))
        return None

    def _too_long(self) -> bytes:
        return failure("too_long", str(InputTooLong(self._shared.input_bytes)))

    def _plain_line(self, line: bytes | None) -> None:
        if line is not None and self._plain.is_header(line.decode("latin-1")):
            return
        place: list[bytes] = []
        self._places.append(place)
        self._in_flight += 1
        if line is None:
            self._plain_answered(place, self._too_long())
            return
        try:
            turn = self._plain.read(line.decode())
        except UnicodeError:
            self._plain_answered(place, failure("bad_request", "the line is not valid UTF-8"))
        except BadLine as error:
            self._plain_answered(place, failure("bad_request", str(error)))
            if error.fatal:
                self._unread.clear()
                self._ending = True
        else:
            address = self._plain.address
            if turn is None:
                self._fill(place, _OK)
            elif self._limiter and (refusal := self._rate_refusal(address)):
                self._plain_answered(place, refusal)
            else:
                job = Job(0, address, address, turn[1][:NAME_LENGTH], turn[0])
                self._submit(job, self._plain_answered, place)

    def _plain_answered(self, place: list[bytes], answer: bytes) -> None:
        self._fill(place, plain_answer(answer))

    def _fill(self, place: list[bytes], line: bytes) -> None:
        place.append(line)
        while self._places and self._places[0]:
            self._in_flight -= 1
            self._write(self._places.popleft()[0])

    def _frame(self, line: bytes | None) -> None:
        self._in_flight += 1
        if line is None:
            start = self._framer.overlong.popleft() if self._framer.overlong else b""
            self._answered(_id_in(start), self._too_long())
            return
        try:
            request = _read_request(line)
        except UNREADABLE as error:
            if line.strip():
                cause = "it is not valid UTF-8" if isinstance(error, UnicodeError) else error
                self._answered(_id_in(line), failure("bad_request", f"bad frame: {cause}"))
            else:
                self._in_flight -= 1
            return
        if request.op:
            self._operate(request)
            return
        ip = canonical_address(request.ip[:100]) if request.ip else self._address
        client = request.client or ip
        is_driven = (request.event, request.predicates, request.read) != (None, None, None)
        if request.text is None and not is_driven:
            refusal = failure("bad_request", "the frame has no text")
        elif ip is None or not client:
            refusal = failure("bad_request", "ip must be an IPv4 or IPv6 address")
        elif max(len(client), len(request.bot), len(request.request)) > NAME_LENGTH:
            message = f"client, bot and request may have up to {NAME_LENGTH} characters"
            refusal = failure("bad_request", message)
        elif self._limiter and (limited := self._rate_refusal(ip)):
            refusal = limited
        else:
            text = request.text or ""
            job = Job(0, client, ip, request.bot, text, request.request, request.trace)
            job.retold = request.retold
            if not is_driven or not (fault := _drive(job, request)):
                self._submit(job, self._answered, request.id)
                return
            refusal = failure("bad_request", fault)
        self._answered(request.id, refusal)

    def _operate(self, request: Request) -> None:
        op, router = request.op, self._shared.router
        if op == "ping" or (self._private and op in ("rotate", "lessons")):
            router.broadcast(op, self._answered, request.id)
        elif op == "bots":
            self._answered(request.id, result(self._shared.bots))
        elif self._private and op in ("forget", "import"):
            job = Job(0, request.client, bot=request.bot, text=request.text or "", op=op)
            router.submit(job, self._answered, request.id)
        elif op in ("show", "erase"):
            ip = canonical_address(request.ip[:100]) or self._address
            receive = partial(self._answered, request.id)
            self._shared.visitors.submit(request, ip, _is_loopback(ip), receive)
        elif op == "metrics":
            self._answered(request.id, result(metrics.render().decode()))
        else:
            self._answered(request.id, failure("bad_request", f"there is no operation {op[:40]!r}"))

    def _answered(self, request_id: RequestId, answer: bytes) -> None:
        self._in_flight -= 1
        self._write(b'{"id":%b%b\n' % (encode(request_id), answer[_AFTER_ID:]))
