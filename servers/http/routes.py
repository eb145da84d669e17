"""The table of routes, and the checks that come before any of them."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web

from . import api, openai, openai_responses, page, pandorabots, visitors
from .backend import Backend, rate_limited
from .identity import Caller, locate
from .openapi import openapi_document
from .origins import allowed_origin, share_with
from .responses import TEXT, Refusal, Response, json_error, plain_error
from .static import Asset, load_assets

log = logging.getLogger("dinah.http")

Handler = Callable[[Backend, web.BaseRequest, Caller], Awaitable[Response]]
READ = ("GET", "HEAD")


@dataclass(frozen=True, slots=True)
class Route:
    methods: tuple[str, ...]
    handler: Handler
    # Each API has a shape of its own for errors.
    error: Callable[[web.BaseRequest, Refusal], Response] = plain_error
    # Open to every origin and never rate-limited: it tells nothing and costs next to nothing.
    free: bool = False


def route_table() -> dict[str, Route]:
    assets = {name: Route(READ, asset, free=True) for name, asset in load_assets().items()}
    return {
        "/": Route((*READ, "POST"), page.page, page.page_error),
        "/chat": Route(("GET", "POST"), api.chat),
        "/bots": Route(READ, api.bots, json_error),
        "/data": Route(("POST",), visitors.show, json_error),
        "/data/erase": Route(("POST",), visitors.erase, json_error),
        "/healthz": Route(READ, api.health, free=True),
        "/metrics": Route(READ, api.metrics),
        "/v1/chat/completions": Route(("POST",), openai.complete, openai.error),
        "/v1/responses": Route(("POST",), openai_responses.respond, openai.error),
        "/v1/models": Route(READ, openai.models, openai.error),
        "/v1/models/*": Route(READ, openai.model, openai.error),
        "/talk": Route(("POST",), pandorabots.talk, pandorabots.error),
        "/talk/*/*": Route(("POST",), pandorabots.talk, pandorabots.error),
        "/atalk": Route(("POST",), pandorabots.talk, pandorabots.error),
        "/atalk/*/*": Route(("POST",), pandorabots.talk, pandorabots.error),
        "/widget.html": Route(READ, page.panel, json_error),
        "/widget.js": assets.pop("widget.js"),
        "/openapi.json": Route(READ, Asset("openapi.json", openapi_document()), free=True),
        "/favicon.ico": assets["icon.svg"],
        **{f"/assets/{name}": route for name, route in assets.items()},
    }


class Router:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._routes = route_table()

    async def answer(self, request: web.BaseRequest, peer: Caller) -> Response:
        settings = self._backend.settings
        route = self._routes.get(request.raw_path.partition("?")[0]) or self._find(request.path)
        origin = None
        try:
            if route is None:
                raise Refusal(404, "not_found", "there is no such route")
            caller = locate(request, peer, settings)
            if not route.free:
                origin = allowed_origin(request, settings)
            if request.method in route.methods:
                limiter = None if route.free else settings.rate_limiter
                if limiter and (delay := limiter.delay(caller.ip, caller.loopback)):
                    raise rate_limited(delay)
                response = await route.handler(self._backend, request, caller)
            else:
                response = _other_method(request, route)
        except Exception as error:
            response = _refuse(request, route, error)
        if origin:
            share_with(origin, request, response)
        return response

    def _find(self, path: str) -> Route | None:
        """A route whose last parts, one or two, are parameters."""
        parts = path.split("/")
        for count in (0, 1, 2):
            if route := self._routes.get("/".join(parts[: len(parts) - count] + ["*"] * count)):
                return route
        return None


def _other_method(request: web.BaseRequest, route: Route) -> Response:
    allow = {"Allow": ", ".join((*route.methods, "OPTIONS"))}
    if request.method != "OPTIONS":
        raise Refusal(405, "bad_method", f"this route takes {', '.join(route.methods)}", allow)
    response = Response(b"", TEXT, 204)
    response.headers.update(allow)
    return response


def _refuse(request: web.BaseRequest, route: Route | None, error: Exception) -> Response:
    if not isinstance(error, Refusal):
        log.error("a request failed", exc_info=error)
        error = Refusal(500, "internal", "the server failed; its log has the cause")
    if route:
        response = route.error(request, error)
    else:
        response = (openai.error if request.path.startswith("/v1/") else plain_error)(
            request, error
        )
    response.headers.update(error.headers)
    if error.status == 408:
        response.keep_alive = False
    return response
