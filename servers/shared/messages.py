"""The JSON lines of AITP/2. See docs/aitp.md."""

from typing import Any, Literal

import msgspec

from ...interpreter.reply import TraceStep

GREETING = b"AITP/2"
# The longest client key, bot name, address or request id, in characters.
NAME_LENGTH = 512

RequestId = int | float | str | None
ErrorCode = Literal[
    "bad_request",
    "too_long",
    "unknown_bot",
    "unauthorized",
    "forbidden",
    "rate_limited",
    "overloaded",
    "unavailable",
    "internal",
]
RETRYABLE = frozenset({"rate_limited", "overloaded", "unavailable"})


class Request(msgspec.Struct, omit_defaults=True, gc=False):
    id: RequestId = None
    text: str | None = None
    client: str = ""
    ip: str = ""
    bot: str = ""
    # A retry that carries the same value gets the first reply, and is not applied again.
    request: str = ""
    trace: bool = False
    # Said before, and told again to rebuild a memory: it makes no calls and offers no lessons.
    retold: bool = False
    # Empty for a turn; otherwise such as "ping" or "bots".
    op: str = ""
    # Set before the turn, or with no text and no event, instead of one. None unsets.
    predicates: dict[str, Any] | None = None
    # Raised in place of a text.
    event: str | None = None
    # The predicates to send back, as they are afterwards.
    read: list[str] | None = None
    # For "show" and "erase": a visitor's secrets.
    tokens: list[str] = []


class Failure(msgspec.Struct, omit_defaults=True, gc=False):
    # An ErrorCode, or one that a later release adds.
    code: str
    message: str
    # Seconds to wait before a retry, where the server knows.
    retry_after: float | None = None


class Answer(msgspec.Struct, omit_defaults=True, gc=False):
    """Holds `error`, or `result` for an operation, or `reply` and the rest for a turn."""

    id: RequestId
    reply: str | None = None
    fallback: bool | None = None
    responses: list[str] = []
    html: str | None = None
    media: list[dict[str, Any]] = []
    actions: list[dict[str, Any]] = []
    trace: list[TraceStep] = []
    confidence: float | None = None
    suggestions: list[str] = []
    predicates: dict[str, str] | None = None
    result: Any = None
    error: Failure | None = None


class BotInfo(msgspec.Struct):
    """One item of the result of the operation "bots"."""

    name: str
    greeting: str
    trailer_html: str
    input_bytes: int
    # What a visitor's browser may raise, and set and read.
    events: list[str] = []
    predicates: list[str] = []
    title: str = ""
    colour: str = ""
    # An address; a file's is a data: address.
    picture: str = ""
    # Whether the chat page shows the robot eye.
    eye: bool = True
    # Which of the operations "show" and "erase" the server allows.
    visitor_data: list[str] = []
