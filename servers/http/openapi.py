"""The OpenAPI document of the routes that programs call."""

from importlib.metadata import version
from typing import Any

import msgspec

from ..shared.messages import BotInfo
from ..shared.visitors import MOST_TOKENS, KeptClient
from .api import ChatReply
from .identity import NAME_LENGTH
from .openai import CompletionRequest
from .openai_responses import ResponseRequest
from .responses import JSON

Schema = dict[str, Any]

_FORM = "application/x-www-form-urlencoded"
_STRING: Schema = {"type": "string"}
_INTEGER: Schema = {"type": "integer"}
_NULL_OR_STRING: Schema = {"type": ["string", "null"]}
_PLAIN = {"text/plain": _STRING}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _text(description: str, **more: object) -> Schema:
    return {**_STRING, "description": description, **more}


def _name(description: str) -> Schema:
    return _text(description, maxLength=NAME_LENGTH)


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(required: dict[str, Schema], **optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


_INPUT = {"input": _text("What the client says; at most 8 KiB by default.", examples=["Hello"])}
_SESSION = {"type": ["integer", "string"]}
_TALK = {"responses": _array(_STRING), "status": {"const": "ok"}, "sessionid": _SESSION}
_SCHEMAS = {
    "ChatRequest": _object(
        {},
        **_INPUT,
        event=_text("Raised in place of an input."),
        predicates={"type": "object", "description": "Set first. A null unsets one."},
        read={**_array(_STRING), "description": "The predicates to send back."},
        client=_name("A name for the client, scoped to the API key, or else to the address."),
        token=_text("A secret that alone names a client.", pattern="^[A-Za-z0-9_-]{22,128}$"),
        bot=_name("The bot to ask. The default is the server's first."),
        request=_name("A retry with the same value gets the first reply and changes nothing."),
        trace={"type": "boolean", "description": "Include the rules, if the caller may see them."},
    ),
    "DataRequest": _object({"token": _text(f"Up to {MOST_TOKENS}, with commas between.")}),
    "Error": _object({"error": _object({"code": _STRING, "message": _STRING})}),
    "Model": _object(
        {"id": _STRING, "object": {"const": "model"}, "created": _INTEGER, "owned_by": _STRING}
    ),
    "CompletionChoice": _object(
        {
            "index": _INTEGER,
            "message": _object({"role": {"const": "assistant"}, "content": _STRING}),
            "finish_reason": {"const": "stop"},
        }
    ),
    "Completion": _object(
        {
            "id": _STRING,
            "object": {"const": "chat.completion"},
            "created": _INTEGER,
            "model": _STRING,
            "choices": _array(_ref("CompletionChoice")),
            "usage": _object(
                dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), _INTEGER)
            ),
        }
    ),
    "ResponseMessage": _object(
        {
            "type": {"const": "message"},
            "content": _array(_object({"type": {"const": "output_text"}, "text": _STRING})),
        }
    ),
    "Response": _object(
        {
            "id": _text("Send it as previous_response_id to go on."),
            "object": {"const": "response"},
            "model": _STRING,
            "output": _array(_ref("ResponseMessage")),
        }
    ),
    "CompletionError": _object(
        {
            "error": _object(
                {"message": _STRING, "type": _STRING, "param": _NULL_OR_STRING, "code": _STRING}
            )
        }
    ),
    "TalkRequest": _object(
        _INPUT,
        botkey=_text("A bot's name, or an API key. On a server with one bot, anything."),
        user_key=_text("An API key."),
        client_name=_name("A name for the client, scoped to the API key, or else to the address."),
        sessionid={**_SESSION, "description": "Given back; it keeps no memory."},
        markup={"type": "boolean", "description": "Keep HTML, rich media and <oob> as tags."},
    ),
    "TalkReply": _object(_TALK, client_name=_text("Only from /atalk.")),
    "TalkError": _object({"status": {"const": "error"}, "message": _STRING}),
}


def _content(forms: dict[str, Schema]) -> Schema:
    return {kind: {"schema": schema} for kind, schema in forms.items()}


def _query(name: str, may_be_in_body: bool = False) -> list[Schema]:
    """The fields of a request's schema, as parameters of the query."""
    schema = _SCHEMAS[name]
    required = [] if may_be_in_body else schema["required"]
    return [
        {"name": field, "in": "query", "required": field in required, "schema": shape}
        for field, shape in schema["properties"].items()
    ]


def _path(*names: str) -> list[Schema]:
    return [{"name": name, "in": "path", "required": True, "schema": _STRING} for name in names]


def _body(name: str, *kinds: str, required: bool = True) -> Schema:
    return {"required": required, "content": _content(dict.fromkeys(kinds, _ref(name)))}


def _operation(
    name: str, summary: str, success: dict[str, Schema], error: str = "Error", **more: object
) -> Schema:
    # A request that never reaches its route is refused in plain text.
    errors = _content({JSON: _ref(error), **_PLAIN})
    wait = {"Retry-After": {"description": "Seconds.", "schema": _INTEGER}}
    responses = {
        "200": {"description": "Success.", "content": _content(success)},
        "4XX": {"description": "Refused; the message says why.", "content": errors},
        "429": {"description": "Past the rate limit.", "headers": wait, "content": errors},
        "503": {"description": "Busy or restarting.", "headers": wait, "content": errors},
    }
    return {"operationId": name, "summary": summary, "responses": responses, **more}


def _talk_paths(route: str, summary: str) -> Schema:
    def post(name: str, parameters: list[Schema]) -> Schema:
        operation = _operation(
            name,
            f"{summary} Fields go in the query or the body.",
            {JSON: _ref("TalkReply")},
            "TalkError",
            parameters=parameters + _query("TalkRequest", may_be_in_body=True),
            requestBody=_body("TalkRequest", _FORM, JSON, required=False),
        )
        return {"post": operation}

    return {
        f"/{route}": post(route, []),
        f"/{route}/{{app_id}}/{{botname}}": post(f"{route}ByName", _path("app_id", "botname")),
    }


def _paths() -> Schema:
    reply = {**_PLAIN, JSON: _ref("ChatReply")}
    turn = "Take a turn. The reply is JSON if the request is JSON or accepts only JSON."
    bots = _object({"bots": _array(_ref("BotInfo"))})
    models = _object({"object": {"const": "list"}, "data": _array(_ref("Model"))})
    completion = _operation(
        "createChatCompletion",
        "Continue a conversation, as with OpenAI. The model is the bot.",
        {JSON: _ref("Completion"), "text/event-stream": {}},
        "CompletionError",
        requestBody=_body("CompletionRequest", JSON),
    )
    response = _operation(
        "createResponse",
        "The same, as with OpenAI's Responses API.",
        {JSON: _ref("Response"), "text/event-stream": {}},
        "CompletionError",
        requestBody=_body("ResponseRequest", JSON),
    )
    model = _operation(
        "getModel", "One bot.", {JSON: _ref("Model")}, "CompletionError", parameters=_path("model")
    )
    body = _body("ChatRequest", JSON, _FORM, "multipart/form-data")
    tokens = _body("DataRequest", JSON, _FORM)
    kept = _object({"clients": _array(_ref("KeptClient"))})
    erased = _object(dict.fromkeys(("records", "log_lines", "lessons", "kept"), _INTEGER))
    show = _operation("showData", "What is kept of a visitor.", {JSON: kept}, requestBody=tokens)
    erase = _operation("eraseData", "Erase it, for good.", {JSON: erased}, requestBody=tokens)
    return {
        "/chat": {
            "get": _operation("chatByQuery", turn, reply, parameters=_query("ChatRequest")),
            "post": _operation("chat", turn, reply, requestBody=body),
        },
        "/bots": {"get": _operation("listBots", "The bots, the default first.", {JSON: bots})},
        "/data": {"post": show},
        "/data/erase": {"post": erase},
        "/healthz": {"get": _operation("health", "Whether a turn could be answered.", _PLAIN)},
        "/metrics": {"get": _operation("metrics", "Prometheus metrics; not public.", _PLAIN)},
        "/v1/chat/completions": {"post": completion},
        "/v1/responses": {"post": response},
        "/v1/models": {
            "get": _operation("listModels", "The bots.", {JSON: models}, "CompletionError")
        },
        "/v1/models/{model}": {"get": model},
        **_talk_paths("talk", "Take a turn, as with Pandorabots."),
        **_talk_paths("atalk", "Take a turn, and make up a client_name if none is given."),
    }


def openapi_document() -> bytes:
    _, structs = msgspec.json.schema_components(
        [ChatReply, BotInfo, KeptClient, CompletionRequest, ResponseRequest],
        ref_template="#/components/schemas/{name}",
    )
    structs["CompletionRequest"]["examples"] = [
        {"model": "dinah", "messages": [{"role": "user", "content": "Hello"}]}
    ]
    structs["ResponseRequest"]["examples"] = [{"model": "dinah", "input": "Hello"}]
    document = {
        "openapi": "3.1.0",
        "info": {"title": "Dinah", "version": version("dinah")},
        "paths": _paths(),
        # A key is needed only where the operator has set some.
        "security": [{}, {"bearer": []}, {"header": []}],
        "components": {
            "schemas": _SCHEMAS | structs,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
            },
        },
    }
    return msgspec.json.format(msgspec.json.encode(document))
