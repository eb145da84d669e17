"""OpenAI's Chat Completions and Models APIs. The model is the bot."""

import re
import secrets
import time
from typing import Annotated, Any, Literal

import msgspec
from aiohttp import web

from ..shared.messages import BotInfo
from .api import request_id
from .backend import Backend
from .bookmarks import Utterance
from .conversations import Conversations
from .fields import read_json
from .identity import Caller
from .responses import Refusal, Response, bad_request, json_response

MAX_MESSAGES = 4096
_STARTED = int(time.time())
_CODES = {
    "unknown_bot": "model_not_found",
    "unauthorized": "invalid_api_key",
    "rate_limited": "rate_limit_exceeded",
    "too_long": "context_length_exceeded",
}
_PARAMETERS = {"unknown_bot": "model", "previous_response_not_found": "previous_response_id"}
# Chat Completions has the first name, and Responses the others.
_TEXT_PARTS = ("text", "input_text", "output_text")


class ContentPart(msgspec.Struct):
    type: str
    text: str = ""


class Message(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type in _TEXT_PARTS)
        return self.content or ""


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class ModelRequest(msgspec.Struct, kw_only=True):
    model: Annotated[str, msgspec.Meta(min_length=1)]
    stream: bool | None = None
    user: str | None = None
    # OpenAI's newer name for `user`.
    safety_identifier: str | None = None
    metadata: dict[str, Any] | None = None

    def user_name(self) -> str:
        return self.user or self.safety_identifier or ""

    def client_name(self) -> str:
        name = (self.metadata or {}).get("client", "")
        if not isinstance(name, str):
            raise bad_request("metadata.client must be a string")
        return name


class CompletionRequest(ModelRequest):
    """Other parameters, such as temperature, are accepted and have no effect."""

    messages: Annotated[list[Message], msgspec.Meta(min_length=1, max_length=MAX_MESSAGES)]
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None


async def complete(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    asked = await read_json(request, backend.settings, CompletionRequest)
    bot = (await backend.bot(asked.model)).name
    transcript = read_transcript(asked.messages)
    if name := asked.client_name():
        text, turn_id = transcript[-1].text, request_id(request, {})
        reply = (await backend.turn(caller, caller.client(name), text, bot, turn_id)).reply or ""
    else:
        conversations = Conversations(backend, caller, bot, asked.user_name())
        reply, _ = await conversations.continue_transcript(transcript)

    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": bot}
    usage = _usage(transcript[-1].text, reply)
    if asked.stream:
        with_usage = asked.stream_options and asked.stream_options.include_usage
        return _stream(head, reply, usage if with_usage else None)
    message = {"role": "assistant", "content": reply, "refusal": None}
    choices = _choices("stop", message=message)
    return json_response({**head, "object": "chat.completion", "choices": choices, "usage": usage})


async def models(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    backend.keys.admit(request, caller)
    return json_response({"object": "list", "data": list(map(_model, await backend.bots()))})


async def model(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    backend.keys.admit(request, caller)
    return json_response(_model(await backend.bot(request.path.rpartition("/")[2] or "/")))


def error(request: web.BaseRequest, refusal: Refusal) -> Response:
    kind = "rate_limit_error" if refusal.status == 429 else "invalid_request_error"
    details = {
        "message": refusal.message,
        "type": "server_error" if refusal.status >= 500 else kind,
        "param": _PARAMETERS.get(refusal.code),
        "code": _CODES.get(refusal.code, refusal.code),
    }
    return json_response({"error": details}, refusal.status)


def read_transcript(messages: list[Message]) -> list[Utterance]:
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise bad_request("the conversation must end with a message whose role is 'user'")
    content = spoken[-1].content
    if content is None or (
        isinstance(content, list) and any(p.type not in _TEXT_PARTS for p in content)
    ):
        raise bad_request("the last message must hold text, and only text")
    return [Utterance(message.role == "user", message.text()) for message in spoken]


def _model(bot: BotInfo) -> dict[str, object]:
    return {"id": bot.name, "object": "model", "created": _STARTED, "owned_by": "dinah"}


def count_tokens(text: str) -> int:
    """A bot has no tokens, so words stand in for them."""
    return len(text.split())


def _usage(text: str, reply: str) -> dict[str, int]:
    read, written = count_tokens(text), count_tokens(reply)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _choices(finish_reason: str | None, **content: object) -> list[dict[str, object]]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


def stream_pieces(reply: str) -> list[str]:
    return re.findall(r"(?s).{1,40}\S*", reply)


def _stream(head: dict[str, object], reply: str, usage: dict[str, int] | None) -> Response:
    """The whole reply is known by now, so all its events leave in one write."""
    head = {**head, "object": "chat.completion.chunk", **({"usage": None} if usage else {})}
    choices = [
        _choices(None, delta={"role": "assistant", "content": ""}),
        *(_choices(None, delta={"content": piece}) for piece in stream_pieces(reply)),
        _choices("stop", delta={}),
    ]
    chunks = [{**head, "choices": each} for each in choices]
    if usage:
        chunks.append({**head, "choices": [], "usage": usage})
    events = [*map(msgspec.json.encode, chunks), b"[DONE]"]
    return Response(b"".join(b"data: %s\n\n" % event for event in events), "text/event-stream")
