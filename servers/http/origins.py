"""Which web pages may call this server, and what the chat page itself may load."""

from collections.abc import Iterable

from aiohttp import web

from .responses import Refusal, Response
from .settings import HttpSettings


def allowed_origin(request: web.BaseRequest, settings: HttpSettings) -> str | None:
    """The foreign origin to name in the response, if any. Refuses one that is not listed.

    Leaving out the CORS headers would not be enough: the browser would hide the reply, but the
    turn would have been taken, in the name of whoever sits at that address.
    """
    headers = request.headers
    origin = headers.get("Origin")
    site = headers.get("Sec-Fetch-Site")
    if origin is None:
        if site not in ("cross-site", "same-site") or headers.get("Sec-Fetch-Mode") == "navigate":
            return None
    elif origin in settings.cors_origins:
        return origin
    elif "*" in settings.cors_origins:
        return "*"
    elif site == "same-origin" or (site is None and _is_own(origin, request)):
        return None
    raise Refusal(403, "forbidden", "this site is not on the server's CORS list (--cors)")


def _is_own(origin: str, request: web.BaseRequest) -> bool:
    hosts = (request.headers.get(name, "").lower() for name in ("Host", "X-Forwarded-Host"))
    host = origin.partition("://")[2]
    return bool(host) and host in hosts


def share_with(origin: str, request: web.BaseRequest, response: Response) -> None:
    headers = response.headers
    headers["Access-Control-Allow-Origin"] = origin
    headers["Access-Control-Expose-Headers"] = "Retry-After"
    headers["Vary"] = "Origin"
    if request.method == "OPTIONS":
        headers["Access-Control-Allow-Methods"] = "GET, POST"
        # The wildcard, for what SDKs add, does not cover Authorization.
        headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, *"
        headers["Access-Control-Max-Age"] = "600"


def page_policy(media_origins: Iterable[str] = (), framing_origins: Iterable[str] = ()) -> str:
    media = " ".join(["'self'", *media_origins])
    frames = " ".join(["'self'", *sorted(framing_origins)])
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        f"img-src {media}; media-src {media}; form-action 'self'; base-uri 'none'; "
        f"frame-ancestors {frames}"
    )
