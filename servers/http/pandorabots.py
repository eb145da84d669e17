"""Pandorabots' Talk and Anonymous Talk APIs."""

import re
import secrets

from aiohttp import web

from .api import request_id
from .backend import Backend
from .fields import Fields, flag_field, input_field, read_fields, text_field
from .identity import Caller
from .pandorabots_markup import marked_up_responses
from .responses import Refusal, Response, json_response


async def talk(backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    fields = await read_fields(request, backend.settings)
    botkey = text_field(fields, "botkey")
    caller = backend.keys.admit(request, caller, text_field(fields, "user_key"), botkey)
    # /talk, /atalk, or either followed by /APP_ID/BOTNAME.
    _, route, *parameters = request.path.split("/")
    bot = await _choose_bot(backend, parameters[-1] if parameters else botkey, caller)
    document: dict[str, object] = {"status": "ok", "sessionid": _session_id(fields)}
    name = text_field(fields, "client_name")
    markup = flag_field(fields, "markup")
    if route == "atalk":
        document["client_name"] = name = name or secrets.token_hex(16)
    answer = await backend.turn(
        caller, caller.client(name), input_field(fields), bot, request_id(request, {})
    )
    responses = marked_up_responses(answer) if markup else answer.responses or [answer.reply or ""]
    return json_response({**document, "responses": responses})


def error(request: web.BaseRequest, refusal: Refusal) -> Response:
    status = 412 if refusal.code == "unknown_bot" else refusal.status
    return json_response({"status": "error", "message": refusal.message}, status)


async def _choose_bot(backend: Backend, wanted: str, caller: Caller) -> str:
    """A Pandorabots botkey is no bot's name here, so a server with one bot ignores it."""
    names = [bot.name for bot in await backend.bots()]
    for name in (wanted, caller.key):
        if name in names:
            return name
    if len(names) == 1 or not wanted or backend.keys.name_of(wanted):
        return names[0]
    return (await backend.bot(wanted)).name


def _session_id(fields: Fields) -> int | str:
    """As at Pandorabots, it is a label that has no bearing on memory."""
    given = fields.get("sessionid")
    # Scripts that have no session yet send their language's null as text.
    if given in (None, "", "null", "undefined", "None"):
        return 1 + secrets.randbelow(2**31 - 1)
    if re.fullmatch(r"-?[0-9]{1,18}", str(given)):
        return int(given)
    # Some clients make up a label of their own, such as a UUID.
    return text_field(fields, "sessionid")
