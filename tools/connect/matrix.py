"""Matrix's client-server API, by sync."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import nio

from .network import (
    ZERO_WIDTH_SPACE,
    Message,
    Network,
    Receive,
    Rejected,
    Settings,
    WrongToken,
    after_name,
    log,
    read_token,
)
from .posts import Post

_TOKEN = "DINAH_MATRIX_TOKEN"
# The account data that says how far the connector has read, so that it needs no file.
_POSITION = "dinah.connect.position"
_POLL_MILLISECONDS = 30_000
_NOTHING = {"not_types": ["*"]}
_FILTER = {
    "presence": _NOTHING,
    "account_data": _NOTHING,
    "room": {"timeline": {"limit": 100}, "ephemeral": _NOTHING, "account_data": _NOTHING},
}


class Adapter(Network):
    # An event may have 65,536 bytes in all.
    limit = 60_000

    def __init__(self, settings: Settings) -> None:
        # The library waits out rate limits. A lost connection is left to the connector.
        self._client = nio.AsyncClient(
            settings.server, config=nio.AsyncClientConfig(max_timeouts=0)
        )
        self._client.access_token = read_token(_TOKEN)
        self._rooms = settings.rooms
        self._new_direct_rooms: set[str] = set()

    def size(self, text: str) -> int:
        return len(json.dumps(_escape(text)))

    async def close(self) -> None:
        await self._client.close()

    async def listen(self, receive: Receive) -> None:
        client = self._client
        client.user_id = _checked(await client.whoami()).user_id
        # Otherwise the library would fall back on a position of its own.
        client.next_batch = ""
        since = await self._position()
        sync = await client.sync(0, _FILTER, since, full_state=True)
        if since and sync.transport_response.status == 400:
            log.warning("the server does not know the stored position, so history is skipped")
            since, sync = None, await client.sync(0, _FILTER, full_state=True)
        _checked(sync)
        if not since:
            await self._position(sync.next_batch)
        for room in self._rooms:
            await self._join(room)
        log.info("connected as %s", client.user_id)
        while True:
            for room, invitation in sync.rooms.invite.items():
                if since and any(map(self._is_direct_invitation, invitation.invite_state)):
                    self._new_direct_rooms.add(room)
                await self._join(room)
            if since and sync.rooms.join:
                await receive([each for room in sync.rooms.join for each in self._read(room, sync)])
                await self._position(sync.next_batch)
            since = sync.next_batch
            sync = _checked(await client.sync(_POLL_MILLISECONDS, _FILTER, since))

    async def _position(self, since: str | None = None) -> str | None:
        """Read it, or store a new one. The library has no call for account data."""
        client = self._client
        async with await client.send(
            "PUT" if since else "GET",
            f"/_matrix/client/v3/user/{quote(client.user_id, safe='')}/account_data/{_POSITION}",
            json.dumps({"v": 1, "since": since}) if since else None,
            {"Authorization": f"Bearer {client.access_token}"},
        ) as response:
            if response.status == 404:
                return None
            response.raise_for_status()
            stored = await response.json()
        return str(stored["since"]) if stored.get("v") == 1 else None

    async def _join(self, room: str) -> None:
        if isinstance(refusal := await self._client.join(room), nio.ErrorResponse):
            log.warning("could not join %s: %s", room, refusal.message)

    def _is_direct_invitation(self, event: Any) -> bool:
        is_mine = getattr(event, "state_key", None) == self._client.user_id
        return is_mine and bool(event.content.get("is_direct"))

    def _read(self, room_id: str, sync: Any) -> Iterator[Message]:
        me, room = self._client.user_id, self._client.rooms[room_id]
        events = sync.rooms.join[room_id].timeline.events
        # A direct chat's first message is sent with the invitation, and is not history.
        entry = "invite" if room_id in self._new_direct_rooms else "join"
        self._new_direct_rooms.discard(room_id)
        start = 0
        for number, event in enumerate(events):
            is_mine = isinstance(event, nio.RoomMemberEvent) and event.state_key == me
            if is_mine and event.membership == entry != event.prev_membership:
                start = number
        for event in events[start:]:
            if isinstance(event, nio.MegolmEvent):
                log.warning("cannot read %s, which is encrypted", room_id)
            # Bots send notices, which are of another class.
            elif isinstance(event, nio.RoomMessageText) and event.sender != me:
                yield from _read_text(event, room, me)

    async def send(self, to: Message, post: Post, key: str) -> None:
        content: dict[str, Any] = {"msgtype": "m.notice", "body": _escape(post.text)}
        content["m.mentions"] = {}
        if to.thread or not to.is_direct:
            thread = {"rel_type": "m.thread", "event_id": to.thread} if to.thread else {}
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": to.reply_to}, **thread}
        _checked(await self._client.room_send(to.room, "m.room.message", content, tx_id=key))


def _read_text(event: Any, room: Any, me: str) -> Iterator[Message]:
    content, text = event.source["content"], event.body
    relation, mentions = (_field(content, name, dict) for name in ("m.relates_to", "m.mentions"))
    if relation.get("rel_type") == "m.replace":
        return
    if "m.in_reply_to" in relation:
        text = re.sub(r"\A(?:>.*\n)+\n", "", text)
    rest = after_name(text, [me, room.user_name(me)])
    is_direct = room.member_count <= 2 and not room.is_named
    if is_direct or rest is not None or me in _field(mentions, "user_ids", list):
        thread = _field(relation, "event_id", str) if relation.get("rel_type") == "m.thread" else ""
        id_, text = event.event_id, text if rest is None else rest
        yield Message(id_, event.sender, text, room.room_id, is_direct, id_, thread)


def _field(content: dict[str, Any], name: str, kind: type) -> Any:
    """A sender may put anything in an event's content."""
    return value if isinstance(value := content.get(name), kind) else kind()


def _escape(text: str) -> str:
    """For servers from before `m.mentions`."""
    return re.sub(r"@(?=room\b)", f"@{ZERO_WIDTH_SPACE}", text)


def _checked(response: Any) -> Any:
    if not isinstance(response, nio.ErrorResponse):
        return response
    status = response.transport_response.status
    if status == 401:
        raise WrongToken(_TOKEN)
    raise (Rejected if status < 500 else ConnectionError)(f"HTTP {status}: {response.message}")
