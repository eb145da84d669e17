"""Dinah's own routes for programs: /chat, /bots, /healthz and /metrics."""

from typing import Any

from aiohttp import web

from .backend import Backend
from .fields import Fields, flag_field, input_field, query_fields, read_fields, text_field
from .identity import Caller, digest, presented_secret, unauthorized
from .responses import Refusal, bad_request, json_response, respond, text_response, wants_json

_EXTRAS = ("responses", "html", "media", "actions", "trace")


async def chat(backend: Backend, request: web.BaseRequest, caller: Caller) -> web.Response:
    caller = backend.keys.admit(request, caller)
    if request.body_exists:
        fields = await read_fields(request, backend.settings)
    else:
        fields = query_fields(request)
    answer = await backend.turn(
        caller,
        caller.client(text_field(fields, "client"), text_field(fields, "token")),
        input_field(fields),
        text_field(fields, "bot"),
        request_id(request, fields),
        flag_field(fields, "trace") and caller.sees_rules(backend.settings),
    )
    if not wants_json(request):
        return text_response(answer.reply or "")
    document: dict[str, Any] = {"reply": answer.reply, "fallback": answer.fallback}
    for name in _EXTRAS:
        if value := getattr(answer, name):
            document[name] = value
    return json_response(document)


def request_id(request: web.BaseRequest, fields: Fields) -> str:
    header = request.headers.get("Idempotency-Key")
    if header is None:
        return text_field(fields, "request")
    if not header.isascii():
        raise bad_request("an Idempotency-Key must be ASCII")
    return header


async def bots(backend: Backend, request: web.BaseRequest, caller: Caller) -> web.Response:
    backend.keys.admit(request, caller)
    return json_response({"bots": await backend.bots()})


async def health(backend: Backend, request: web.BaseRequest, caller: Caller) -> web.Response:
    await backend.check()
    return text_response("ok")


async def metrics(backend: Backend, request: web.BaseRequest, caller: Caller) -> web.Response:
    settings = backend.settings
    if settings.metrics_token:
        if digest(presented_secret(request)) != digest(settings.metrics_token):
            raise unauthorized("send the metrics token as Authorization: Bearer TOKEN")
    elif not caller.loopback:
        raise Refusal(403, "forbidden", "metrics are for loopback, unless --metrics-token is set")
    if settings.render_metrics is None:
        raise Refusal(404, "not_found", "this server keeps no metrics")
    return respond(settings.render_metrics(), "text/plain; version=0.0.4; charset=utf-8")
