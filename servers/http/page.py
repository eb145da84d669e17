"""The chat page, its form for browsers without JavaScript, and the widget's copy of it."""

import secrets
from functools import cache
from typing import Any

import jinja2
import msgspec
from aiohttp import web

from ..shared.messages import BotInfo
from .backend import Backend
from .fields import Fields, input_field, query_fields, read_fields, text_field
from .identity import Caller
from .origins import page_policy
from .responses import HTML, Refusal, Response, bad_request, plain_error
from .settings import HttpSettings

# Without JavaScript, the exchanges shown so far travel in a hidden field of at most this size.
HISTORY_BYTES = 16 * 1024
_HISTORY_TURNS = 50
# What a visitor reads, by status. A refusal's own message is for whoever runs or calls the server.
_PROBLEMS = {
    401: "This chat needs a password.",
    404: "There is no chat at this address.",
    413: "That message is too long. Please shorten it.",
    429: "That was a lot of messages at once. Please wait a moment.",
    503: "The chat is busy. Please try again shortly.",
    500: "Something went wrong.",
}

Exchange = tuple[str, str]


async def page(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    fields = await read_fields(request, backend.settings)
    bot = await backend.bot(text_field(fields, "bot"))
    token = text_field(fields, "token")
    if not token and not ("input" in fields and text_field(fields, "client")):
        # Never the address's client, which all the browsers behind one router would share.
        token = secrets.token_urlsafe(24)
    history = _read_history(fields)
    draft, refusal = "", None
    if "input" in fields and request.method != "HEAD":
        text = input_field(fields)
        client = caller.client(text_field(fields, "client"), token)
        try:
            answer = await backend.turn(
                caller, client, text, bot.name, text_field(fields, "request")
            )
            history.append((text, answer.reply or ""))
        except Refusal as error:
            draft, refusal = text, error
    kept = _latest(history)
    was_cut = bool(text_field(fields, "cut"))
    response = _render(
        "page.html",
        backend.settings,
        refusal.status if refusal else 200,
        **_chat_context(backend, caller, bot),
        bots=await backend.bots(),
        history=history,
        draft=draft,
        cut=was_cut,
        problem=_for_visitor(refusal) if refusal else "",
        hidden={
            "bot": bot.name,
            "token": token,
            "client": text_field(fields, "client"),
            # A reload sends the form again, which must not take a second turn.
            "request": (refusal and text_field(fields, "request")) or secrets.token_urlsafe(12),
            "history": msgspec.json.encode(kept).decode(),
            "cut": "yes" if was_cut or kept != history else "",
        },
    )
    if refusal:
        response.headers.update(refusal.headers)
    return response


async def panel(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    caller = backend.keys.admit(request, caller)
    bot = await backend.bot(text_field(query_fields(request), "bot"))
    return _render(
        "chat.html", backend.settings, 200, **_chat_context(backend, caller, bot), embedded=True
    )


def page_error(request: web.BaseRequest, refusal: Refusal) -> Response:
    if refusal.status == 401:
        # The browser then asks for the key, as a password, and sends it with every turn.
        refusal.headers["WWW-Authenticate"] = 'Basic realm="Dinah: the API key is the password"'
    if "text/html" not in request.headers.get("Accept", ""):
        return plain_error(request, refusal)
    return _render("error.html", None, refusal.status, problem=_for_visitor(refusal))


def _for_visitor(refusal: Refusal) -> str:
    return _PROBLEMS.get(refusal.status, _PROBLEMS[500])


def _chat_context(backend: Backend, caller: Caller, bot: BotInfo) -> dict[str, Any]:
    offered = caller.sees_rules(backend.settings)
    return {
        "bot": bot,
        "problems": _PROBLEMS,
        "rules_offered": offered,
        "rules_on": offered and caller.loopback,
    }


def _read_history(fields: Fields) -> list[Exchange]:
    encoded = text_field(fields, "history") or "[]"
    try:
        return msgspec.json.decode(encoded, type=list[Exchange])[-_HISTORY_TURNS:]
    except msgspec.DecodeError:
        raise bad_request("the field 'history' is damaged") from None


def _latest(history: list[Exchange]) -> list[Exchange]:
    while len(history) > _HISTORY_TURNS or len(msgspec.json.encode(history)) > HISTORY_BYTES:
        history = history[1:]
    return history


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _render(name: str, settings: HttpSettings | None, status: int, **context: Any) -> Response:
    response = Response(_templates().get_template(name).render(context).encode(), HTML, status)
    response.headers["Content-Security-Policy"] = (
        page_policy(settings.media_origins, settings.cors_origins) if settings else page_policy()
    )
    response.headers["Referrer-Policy"] = "same-origin"
    return response
