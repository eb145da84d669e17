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
from .conversations import Utterance, continue_conversation
from .fields import read_json
from .identity import Caller
from .responses import Refusal, Response, bad_request, json_response

_STARTED = int(time.time())
_CODES = {
    "unknown_bot": "model_not_found",
    "unauthorized": "invalid_api_key",
    "rate_limited": "rate_limit_exceeded",
    "too_long": "context_length_exceeded",
}


class ContentPart(msgspec.Struct):
    type: str
    text: str = ""


class Message(msgspec.Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class CompletionRequest(msgspec.Struct):
    """Other parameters, such as temperature, are accepted and have no effect."""

    model: Annotated[str, msgspec.Meta(min_length=1)]
    messages: Annotated[list[Message], msgspec.Meta(min_length=1, max_length=4096)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    user: str | None = None
    metadata: dict[str, Any] | None = None


async def complete(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    asked = await read_json(request, backend.settings, CompletionRequest)
    bot = (await backend.bot(asked.model)).name
    transcript = _transcript(asked.messages)
    name = (asked.metadata or {}).get("client", "")
    if not isinstance(name, str):
        raise bad_request("metadata.client must be a string")
    if name:
        text, turn_id = transcript[-1].text, request_id(request, {})
        reply = (await backend.turn(caller, caller.client(name), text, bot, turn_id)).reply or ""
    else:
        reply = await continue_conversation(backend, caller, bot, asked.user or "", transcript)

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
        "param": "model" if refusal.code == "unknown_bot" else None,
        "code": _CODES.get(refusal.code, refusal.code),
    }
    return json_response({"error": details}, refusal.status)


def _transcript(messages: list[Message]) -> list[Utterance]:
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise bad_request("the conversation must end with a message whose role is 'user'")
    content = spoken[-1].content
    if content is None or (isinstance(content, list) and any(p.type != "text" for p in content)):
        raise bad_request("the last message must hold text, and only text")
    return [Utterance(message.role == "user", message.text()) for message in spoken]


def _model(bot: BotInfo) -> dict[str, object]:
    return {"id": bot.name, "object": "model", "created": _STARTED, "owned_by": "dinah"}


def _usage(text: str, reply: str) -> dict[str, int]:
    """A bot has no tokens, so words stand in for them."""
    read, written = len(text.split()), len(reply.split())
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _choices(finish_reason: str | None, **content: object) -> list[dict[str, object]]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


def _stream(head: dict[str, object], reply: str, usage: dict[str, int] | None) -> Response:
    """The whole reply is known by now, so all its events leave in one write."""
    head = {**head, "object": "chat.completion.chunk", **({"usage": None} if usage else {})}
    pieces = re.findall(r"(?s).{1,40}\S*", reply)
    choices = [
        _choices(None, delta={"role": "assistant", "content": ""}),
        *(_choices(None, delta={"content": piece}) for piece in pieces),
        _choices("stop", delta={}),
    ]
    chunks = [{**head, "choices": each} for each in choices]
    if usage:
        chunks.append({**head, "choices": [], "usage": usage})
    events = [*map(msgspec.json.encode, chunks), b"[DONE]"]
    return Response(b"".join(b"data: %s\n\n" % event for event in events), "text/event-stream")
