"""OpenAI's Responses API. No response is stored: its id holds all that continuing it takes."""

import base64
import secrets
import time
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from aiohttp import web

from .api import request_id
from .backend import Backend
from .bookmarks import Bookmark, hash_of
from .conversations import Conversations
from .fields import read_json
from .identity import NAME_LENGTH, Caller
from .openai import (
    MAX_MESSAGES,
    ContentPart,
    Message,
    ModelRequest,
    count_tokens,
    read_transcript,
    stream_pieces,
)
from .responses import Refusal, Response, bad_request, json_response

Document = dict[str, Any]

_ID_VERSION = 1
# How far another machine's clock may be ahead, in seconds.
_CLOCK_SKEW = 3600


class InputItem(msgspec.Struct):
    """An item with no role, such as a tool's call or output, is passed over."""

    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[ContentPart] | None = None


class ResponseRequest(ModelRequest):
    """Other parameters, such as instructions, are accepted and have no effect."""

    input: str | Annotated[list[InputItem], msgspec.Meta(max_length=MAX_MESSAGES)]
    previous_response_id: str | None = None
    # To ignore this would be to lose the memory without a word.
    conversation: Any = None

    def messages(self) -> list[Message]:
        if isinstance(self.input, str):
            return [Message("user", self.input)]
        return [Message(item.role, item.content) for item in self.input if item.role]


class Position(NamedTuple):
    """What a response's id holds."""

    user: str
    # The named client, if there is one.
    name: str
    bookmark: Bookmark


async def respond(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    asked = await read_json(request, backend.settings, ResponseRequest)
    if asked.conversation is not None:
        raise bad_request("'conversation' is not supported; send previous_response_id")
    bot = (await backend.bot(asked.model)).name
    transcript = read_transcript(asked.messages())
    text, scope = transcript[-1].text, (caller.scope, bot)
    previous = _read_id(asked.previous_response_id, scope) if asked.previous_response_id else None
    user = previous.user if previous else asked.user_name()[:NAME_LENGTH]
    name = asked.client_name() or (previous.name if previous else "")
    conversations = Conversations(backend, caller, bot, user, exclusive=True)
    if name:
        answer = await backend.turn(caller, caller.client(name), text, bot, request_id(request, {}))
        reply, bookmark = answer.reply or "", Bookmark.start()
    elif previous:
        texts = [line.text for line in transcript if line.by_caller]
        reply, bookmark = await conversations.continue_from(previous.bookmark, texts)
    else:
        reply, bookmark = await conversations.continue_transcript(transcript)

    response = {
        "id": _write_id(Position(user, name, bookmark), scope),
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": bot,
        "output": [_message(reply)],
        "usage": _usage(text, reply),
        "previous_response_id": asked.previous_response_id,
        "metadata": asked.metadata or {},
        "error": None,
        "incomplete_details": None,
        "tools": [],
        "tool_choice": "none",
        "parallel_tool_calls": False,
    }
    return _stream(response) if asked.stream else json_response(response)


def _write_id(position: Position, scope: object) -> str:
    """The checksum is no secret: an id reaches only the clients of the caller who sends it."""
    packed = msgspec.msgpack.encode((_ID_VERSION, position, hash_of((position, scope))))
    return "resp_" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def _read_id(text: str, scope: object) -> Position:
    try:
        packed = base64.urlsafe_b64decode(text.removeprefix("resp_") + "==")
        _, position, _ = msgspec.msgpack.decode(packed, type=tuple[int, Position, int])
    except (ValueError, msgspec.DecodeError):
        pass
    else:
        moment, conversation = position.bookmark
        is_sound = 0 < moment < time.time() + _CLOCK_SKEW and 0 < conversation < 2**63
        if is_sound and _write_id(position, scope) == text:
            return position
    message = "no response with this id was given to this caller by this model"
    raise Refusal(400, "previous_response_not_found", message)


def _message(reply: str) -> Document:
    return {
        "id": f"msg_{secrets.token_hex(12)}",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": reply, "annotations": []}],
    }


def _usage(text: str, reply: str) -> Document:
    read, written = count_tokens(text), count_tokens(reply)
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
    }


def _stream(response: Document) -> Response:
    (message,) = response["output"]
    (part,) = message["content"]
    begun: Document = {
        "response": response | {"status": "in_progress", "output": [], "usage": None}
    }
    empty = message | {"status": "in_progress", "content": []}
    in_part = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    in_text: Document = in_part | {"logprobs": []}
    events: list[tuple[str, Document]] = [
        ("created", begun),
        ("in_progress", begun),
        ("output_item.added", {"output_index": 0, "item": empty}),
        ("content_part.added", in_part | {"part": part | {"text": ""}}),
        *(("output_text.delta", in_text | {"delta": each}) for each in stream_pieces(part["text"])),
        ("output_text.done", in_text | {"text": part["text"]}),
        ("content_part.done", in_part | {"part": part}),
        ("output_item.done", {"output_index": 0, "item": message}),
        ("completed", {"response": response}),
    ]
    lines = []
    for number, (name, fields) in enumerate(events):
        kind = f"response.{name}"
        data = msgspec.json.encode({"type": kind, "sequence_number": number, **fields})
        lines.append(b"event: %b\ndata: %b\n\n" % (kind.encode(), data))
    return Response(b"".join(lines), "text/event-stream")
