"""The routes by which visitors see and erase what is kept about them.

Only a token will do. An address or a name may be shared, and another site cannot know a token.
"""

from functools import partial

from aiohttp import web

from ..shared.messages import Request
from ..shared.visitors import client_of, fault_in
from .backend import Backend
from .fields import read_fields, text_field
from .identity import Caller
from .responses import Response, bad_request, json_response


async def _operate(op: str, backend: Backend, request: web.BaseRequest, caller: Caller) -> Response:
    backend.keys.admit(request, caller)
    listed = text_field(await read_fields(request, backend.settings), "token")
    tokens = listed.split(",") if listed else []
    if fault := fault_in(tokens):
        raise bad_request(fault)
    # `client` chooses the node.
    frame = Request(op=op, tokens=tokens, client=client_of(tokens[0]), ip=caller.ip)
    return json_response(await backend.slow_operation(frame))


show = partial(_operate, "show")
erase = partial(_operate, "erase")
