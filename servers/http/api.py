"""Dinah's own routes for programs: /chat, /bots, /healthz and /metrics."""

from typing import Any

import msgspec
from aiohttp import web

from ...interpreter.reply import TraceStep
from .backend import Backend
from .driving import DRIVING_FIELDS, read_driving, require_public
from .fields import Fields, flag_field, input_field, query_fields, read_fields, text_field
from .identity import Caller, digest, presented_secret, unauthorized
from .responses import Refusal, Response, bad_request, json_response, text_response, wants_json


class ChatReply(msgspec.Struct, omit_defaults=True, gc=False):
    """`html` is sanitized; an empty span in it with data-media=N stands for item N of `media`."""

    reply: str
    fallback: bool
    responses: list[str] = []
    html: str | None = None
    media: list[dict[str, Any]] = []
    actions: list[dict[str, Any]] = []
    trace: list[TraceStep] = []
    confidence: float | None = None
    suggestions: list[str] = []
    predicates: dict[str, str] | None = None


async def chat(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    if request.body_exists:
        fields = await read_fields(request, backend.settings)
    else:
        fields = query_fields(request)
    driving = None if DRIVING_FIELDS.isdisjoint(fields) else read_driving(fields)
    if driving is not None and not (caller.loopback or caller.key):
        require_public(driving, await backend.bot(text_field(fields, "bot")))
    answer = await backend.turn(
        caller,
        client=caller.client(text_field(fields, "client"), text_field(fields, "token")),
        text=None if driving and fields.get("input") is None else input_field(fields),
        bot=text_field(fields, "bot"),
        request_id=request_id(request, fields),
        trace=flag_field(fields, "trace") and caller.sees_rules(backend.settings),
        driving=driving,
    )
    if not wants_json(request):
        return text_response(answer.reply or "")
    reply = ChatReply(
        reply=answer.reply or "",
        fallback=bool(answer.fallback),
        responses=answer.responses,
        html=answer.html,
        media=answer.media,
        actions=answer.actions,
        trace=answer.trace,
        confidence=answer.confidence,
        suggestions=answer.suggestions,
        predicates=answer.predicates,
    )
    return json_response(reply)


def request_id(request: web.BaseRequest, fields: Fields) -> str:
    header = request.headers.get("Idempotency-Key")
    if header is None:
        return text_field(fields, "request")
    if not header.isascii():
        raise bad_request("an Idempotency-Key must be ASCII")
    return header


async def bots(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    backend.keys.admit(request, caller)
    return json_response({"bots": await backend.bots()})


async def health(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    await backend.check()
    return text_response("ok")


async def metrics(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    settings = backend.settings
    if settings.metrics_token:
        if digest(presented_secret(request)) != digest(settings.metrics_token):
            raise unauthorized("send the metrics token as Authorization: Bearer TOKEN")
    elif not caller.loopback:
        raise Refusal(403, "forbidden", "metrics are for loopback, unless --metrics-token is set")
    if settings.render_metrics is None:
        raise Refusal(404, "not_found", "this server keeps no metrics")
    return Response(settings.render_metrics(), "text/plain; version=0.0.4; charset=utf-8")
