"""Discord's gateway and HTTP API."""

import contextlib
import re
from typing import Any

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from .network import (
    ZERO_WIDTH_SPACE,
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

_TOKEN = "DINAH_DISCORD_TOKEN"
_AUTHENTICATION_FAILED = 4004
_LABEL_LENGTH = 80
# The library's own escaping misses mentions, and whatever lies between two masked links.
_MARKUP = re.compile(rf"({WEB_ADDRESS.pattern})|[\\*_~|`<>\[\]#]|^-", re.MULTILINE)


class Adapter(Network):
    limit = 2000
    most_buttons = 25

    def __init__(self, settings: Settings) -> None:
        self._token = read_token(_TOKEN)
        self._postbacks = Postbacks(100)
        Route.BASE = settings.server

    def size(self, text: str) -> int:
        return utf16_length(_escape(text))

    async def listen(self, receive: Receive) -> None:
        # Direct messages and mentions come with their text, so no privileged intent is needed.
        self._client = client = discord.Client(
            intents=discord.Intents(guilds=True, messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )

        @client.event
        async def on_connect() -> None:
            log.info("connected as %s", client.user)

        @client.event
        async def on_message(said: discord.Message) -> None:
            if said.author.bot or said.webhook_id or said.is_system() or not client.user:
                return
            is_direct = isinstance(said.channel, discord.DMChannel)
            if is_direct or client.user in said.mentions:
                text = without_mention(said.content, f"<@!?{client.user.id}>")
                id_, room = str(said.id), str(said.channel.id)
                await receive([Message(id_, str(said.author.id), text, room, is_direct, id_)])

        @client.event
        async def on_interaction(press: discord.Interaction) -> None:
            if press.type is not discord.InteractionType.component or not press.data:
                return
            with contextlib.suppress(discord.HTTPException):
                await press.response.defer()
            text = self._postbacks.unpack(str(press.data.get("custom_id")))
            person, room = str(press.user.id), str(press.channel_id)
            await receive([Message(str(press.id), person, text, room, not press.guild_id)])

        try:
            async with client:
                await client.login(self._token)
                # The library would not ask, and so would ignore --server.
                gateway = await client.http.request(Route("GET", "/gateway"))
                DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway["url"])
                # It still resumes a session by itself, where Discord allows that.
                await client.connect(reconnect=False)
        except discord.LoginFailure:
            raise WrongToken(_TOKEN) from None
        except discord.ConnectionClosed as error:
            if error.code == _AUTHENTICATION_FAILED:
                raise WrongToken(_TOKEN) from None
            raise

    async def send(self, to: Message, post: Post, key: str) -> None:
        extras: dict[str, Any] = {}
        if post.picture:
            extras["embed"] = discord.Embed().set_image(url=post.picture)
        if post.buttons:
            extras["view"] = view = discord.ui.View()
            for number, (text, postback, url) in enumerate(post.buttons):
                data = None if url else self._postbacks.pack(number, postback)
                label = text[:_LABEL_LENGTH]
                view.add_item(discord.ui.Button(label=label, url=url or None, custom_id=data))
            # The library keeps a running view in memory. Presses arrive without it.
            view.stop()
        if to.reply_to and not to.is_direct:
            extras["reference"] = discord.MessageReference(
                message_id=int(to.reply_to), channel_id=int(to.room), fail_if_not_exists=False
            )
        channel = self._client.get_partial_messageable(int(to.room))
        try:
            # The library waits out most rate limits itself.
            await channel.send(_escape(post.text) or None, nonce=key, **extras)
        except discord.HTTPException as error:
            if error.status == 429:
                raise RateLimited(float(error.response.headers.get("Retry-After", 0))) from None
            if error.status < 500:
                raise Rejected(str(error)) from None
            raise


def _escape(text: str) -> str:
    text = _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", text)
    return re.sub("@(?=everyone|here)", f"@{ZERO_WIDTH_SPACE}", text)
