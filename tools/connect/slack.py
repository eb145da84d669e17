"""Slack's Socket Mode and Web API."""

import asyncio
import contextlib
import html
import re
from collections.abc import Iterator
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from .network import (
    Message,
    Network,
    Postbacks,
    RateLimited,
    Receive,
    Rejected,
    Settings,
    WrongToken,
    log,
    read_token,
    utf16_length,
    without_mention,
)
from .posts import WEB_ADDRESS, Post

_TOKEN = "DINAH_SLACK_TOKEN"
_APP_TOKEN = "DINAH_SLACK_APP_TOKEN"
_TOKEN_ERRORS = frozenset(
    "invalid_auth not_authed account_inactive token_revoked token_expired"
    " not_allowed_token_type missing_scope".split()
)
_SUBTYPES_OF_PEOPLE = (None, "file_share", "thread_broadcast")
_CONNECT_SECONDS = 30
_LABEL_LENGTH = 75

Json = dict[str, Any]


class _Socket(SocketModeClient):
    """Leaves reconnecting to the connector, since the library's wait does not grow."""

    lost: asyncio.Event

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        self.lost.set()


class Adapter(Network):
    limit = 4000
    most_buttons = 25

    def __init__(self, settings: Settings) -> None:
        self._web = AsyncWebClient(read_token(_TOKEN), base_url=f"{settings.server}/")
        self._app_token = read_token(_APP_TOKEN)
        self._postbacks = Postbacks(2000)

    def size(self, text: str) -> int:
        return utf16_length(html.escape(text, quote=False))

    async def listen(self, receive: Receive) -> None:
        with _translated_errors(_TOKEN):
            me = await self._web.auth_test()
        with _translated_errors(_APP_TOKEN):
            opened = await self._web.apps_connections_open(app_token=self._app_token)

        async def on_request(_: object, request: SocketModeRequest) -> None:
            payload = request.payload
            if payload.get("type") == "block_actions":
                await receive(self._read_press(payload))
            elif request.type == "events_api":
                await receive(_read_event(payload["event"], me["user_id"]))
            if not socket.closed:
                await socket.send_socket_mode_response({"envelope_id": request.envelope_id})

        socket = _Socket(self._app_token, web_client=self._web)
        socket.lost, socket.wss_uri = asyncio.Event(), opened["url"]
        socket.socket_mode_request_listeners.append(on_request)
        try:
            await asyncio.wait_for(socket.connect(), _CONNECT_SECONDS)  # type: ignore[no-untyped-call]
            log.info("connected as %s", me["user"])
            await socket.lost.wait()
        finally:
            await socket.close()  # type: ignore[no-untyped-call]

    def _read_press(self, payload: Json) -> list[Message]:
        action, room = payload["actions"][0], payload["channel"]["id"]
        text = self._postbacks.unpack(action.get("value", ""))
        thread = payload.get("message", {}).get("thread_ts", "")
        id_, person = f"{room}:{action['action_ts']}", payload["user"]["id"]
        return [Message(id_, person, text, room, room.startswith("D"), thread=thread)]

    async def send(self, to: Message, post: Post, key: str) -> None:
        blocks: list[Json] = []
        if post.picture:
            blocks.append({"type": "image", "image_url": post.picture, "alt_text": post.picture})
        if post.text:
            section = {"type": "rich_text_section", "elements": list(_rich_text(post.text))}
            blocks.append({"type": "rich_text", "elements": [section]})
        if post.buttons:
            buttons = [
                {"type": "button", "text": {"type": "plain_text", "text": text[:_LABEL_LENGTH]}}
                | ({"url": url} if url else {"value": self._postbacks.pack(number, postback)})
                for number, (text, postback, url) in enumerate(post.buttons)
            ]
            blocks.append({"type": "actions", "elements": buttons})
        with _translated_errors(_TOKEN):
            await self._web.chat_postMessage(
                channel=to.room,
                thread_ts=to.thread or None,
                blocks=blocks,
                # For notifications.
                text=html.escape(post.text or post.picture or "…", quote=False),
                mrkdwn=False,
            )


def _read_event(event: Json, me: str) -> list[Message]:
    is_direct = event["type"] == "message" and event.get("channel_type") == "im"
    if not (is_direct or event["type"] == "app_mention") or event.get("bot_id"):
        return []
    if event.get("subtype") not in _SUBTYPES_OF_PEOPLE or event.get("user") in (me, "USLACKBOT"):
        return []
    text = without_mention(event.get("text", ""), rf"<@{me}(?:\|[^>]*)?>")
    # Slack wraps each address and mention as <target> or <target|what was typed>.
    text = html.unescape(re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text))
    room, thread = event["channel"], event.get("thread_ts") or ("" if is_direct else event["ts"])
    return [Message(f"{room}:{event['ts']}", event["user"], text, room, is_direct, thread=thread)]


def _rich_text(text: str) -> Iterator[Json]:
    """Slack finds no markup in these elements, and no links unless they are marked."""
    for number, piece in enumerate(re.split(f"({WEB_ADDRESS.pattern})", text)):
        if piece:
            yield {"type": "link", "url": piece} if number % 2 else {"type": "text", "text": piece}


@contextlib.contextmanager
def _translated_errors(variable: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        response = error.response
        # Where the body is not JSON, the library passes on aiohttp's response.
        status = getattr(response, "status_code", None)
        if status == 429:
            raise RateLimited(float(response.headers.get("Retry-After", 0))) from None
        if status != 200:
            raise
        if response["error"] in _TOKEN_ERRORS:
            raise WrongToken(f"{variable} ({response['error']})") from None
        raise Rejected(response["error"]) from None
