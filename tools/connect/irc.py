"""IRC, with IRCv3's tags where the server has them."""

import asyncio
import contextlib
import re
import secrets
from typing import Any
from urllib.parse import urlsplit

import pydle

from ...knowledge.errors import DinahError
from ...servers.shared.rate_limit import RateLimiter
from .network import (
    Message,
    Network,
    Receive,
    Recent,
    Settings,
    WrongToken,
    after_name,
    log,
    read_token,
)
from .posts import Post

_TOKEN = "DINAH_IRC_TOKEN"
_BURST = 5
_WHOIS_SECONDS = 10
_FORMATTING = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d-\x1f]")


class Adapter(Network):
    # Of a line's 512 bytes, the rest is for the bot's mask, the channel and the person's nick.
    limit = 300

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._password = read_token(_TOKEN, required=False)
        self._pace = RateLimiter(settings.lines_per_second, _BURST, addresses=1)
        self._next_in_line = asyncio.Lock()

    def size(self, text: str) -> int:
        return len(text.encode())

    async def listen(self, receive: Receive) -> None:
        server = urlsplit(self._settings.server)
        self._client = client = _Client(self, self._settings, receive)
        try:
            await client.connect(
                server.hostname,
                server.port,
                password=self._password or None,
                tls=server.scheme == "ircs",
                tls_verify=True,
            )
            await client.ended
        finally:
            await client.disconnect()

    async def send(self, to: Message, post: Post, key: str) -> None:
        # After a nick, a line cannot be taken for another bot's !command.
        prefix = "" if to.is_direct else f"{to.reply_to}: "
        for line in filter(str.strip, post.text.split("\n")):
            await self.say("PRIVMSG", to.room, prefix + line)

    async def say(self, *words: str) -> None:
        """Servers announce no rate limit, and drop a client that passes theirs."""
        async with self._next_in_line:
            while delay := self._pace.delay("0.0.0.0"):
                await asyncio.sleep(delay)
            if not self._client.registered:
                raise ConnectionError("not connected")
            await self._client.rawmsg(*words)


class _Client(pydle.Client):  # type: ignore[misc]
    """One connection. `on_raw_N` handles the reply with that number."""

    RECONNECT_ON_ERROR = False
    READ_TIMEOUT = 120

    def __init__(self, adapter: Adapter, settings: Settings, receive: Receive) -> None:
        super().__init__(settings.nick, username="dinah")
        self.ended = asyncio.get_running_loop().create_future()
        self._adapter, self._settings, self._receive = adapter, settings, receive
        self._offered = ""
        self._bot_mode = ""
        # By nick: the mask last seen with it, and whether WHOIS calls that a bot.
        self._lookups: Recent[tuple[str, asyncio.Future[bool]]] = Recent()

    def _end(self, error: Exception) -> None:
        if not self.ended.done():
            self.ended.set_exception(error)

    async def handle_forever(self) -> None:
        try:
            await super().handle_forever()
            # Let the last lines be handled, since they may give the reason.
            await asyncio.sleep(0)
            raise ConnectionError("the server closed the connection")
        except Exception as error:
            self._end(error)

    async def rawmsg(self, *words: str) -> None:
        """Handlers may outlive the connection, whose loss `handle_forever` reports."""
        if self.connected:
            with contextlib.suppress(ConnectionError):
                await super().rawmsg(*words)

    async def whois(self, nickname: str) -> None:
        """The library would ask about everyone it sees, at a pace that floods the server."""

    async def on_raw_error(self, message: Any) -> None:
        reason = " ".join(message.params)
        is_password = not self.registered and "password" in reason.lower()
        self._end(WrongToken(_TOKEN) if is_password else ConnectionError(reason))

    async def on_raw_464(self, message: Any) -> None:
        self._end(WrongToken(_TOKEN))

    async def on_raw_432(self, message: Any) -> None:
        self._end(DinahError(f"the server refused --nick: {message.params[-1]}"))

    async def on_raw_433(self, message: Any) -> None:
        self._end(ConnectionError(f"the nick {self._settings.nick} is in use"))

    async def on_unknown(self, message: Any) -> None:
        if isinstance(message.command, int) and 400 <= message.command < 600:
            log.warning("the server says: %s", " ".join(message.params[1:]))

    async def on_raw_cap_ls(self, params: list[str]) -> None:
        """The library misreads a list of capabilities that takes several lines."""
        self._offered += f" {params[-1]}"
        if len(params) == 1:
            offered, self._offered = self._offered, ""
            await super().on_raw_cap_ls([offered])

    async def on_capability_batch_available(self, value: str | None) -> bool:
        """A channel's history then comes in a batch."""
        return True

    async def on_raw_004(self, message: Any) -> None:
        await super().on_raw_004(message)
        self._bot_mode = "B" if "B" in message.params[3] else ""

    async def on_isupport_bot(self, letter: str) -> None:
        self._bot_mode = letter

    async def on_connect(self) -> None:
        if self._bot_mode:
            await self._adapter.say("MODE", self.nickname, f"+{self._bot_mode}")
        for channel in self._settings.rooms:
            await self._adapter.say("JOIN", *channel.split())
        log.info("connected as %s", self.nickname)

    async def on_raw_privmsg(self, message: Any) -> None:
        nick, is_person, _ = (message.source or "").partition("!")
        (target, text), tags = message.params, message.tags
        if not is_person or self.is_same_nick(nick, self.nickname) or text.startswith("\x01"):
            return
        is_direct, text = self.is_same_nick(target, self.nickname), _FORMATTING.sub("", text)
        rest = after_name(text, [self.nickname])
        if (rest is None and not is_direct) or tags.keys() & {"bot", "draft/bot", "batch"}:
            return
        if self._bot_mode and await self._is_bot(nick, message.source):
            return
        name = self.normalize(f"account/{tags['account']}" if "account" in tags else nick)
        person = f"{urlsplit(self._settings.server).hostname}/{name}"
        id_ = str(tags.get("msgid") or secrets.token_hex(12))
        room, text = nick if is_direct else target, text if rest is None else rest
        await self._receive([Message(id_, person, text, room, is_direct, nick)])

    async def _is_bot(self, nick: str, mask: str) -> bool:
        key, loop = self.normalize(nick), asyncio.get_running_loop()
        if key not in self._lookups or self._lookups[key][0] != mask:
            self._decide(nick, is_bot=False)
            self._lookups[key] = mask, loop.create_future()
            # In a task, so that this message starts to wait before the person's next one does.
            self._asking = loop.create_task(self._ask_whois(nick))
        return await self._lookups[key][1]

    async def _ask_whois(self, nick: str) -> None:
        with contextlib.suppress(OSError):
            await self._adapter.say("WHOIS", nick)
        asyncio.get_running_loop().call_later(_WHOIS_SECONDS, self._decide, nick, False)

    async def on_raw_335(self, message: Any) -> None:
        self._decide(message.params[1], is_bot=True)

    async def on_raw_318(self, message: Any) -> None:
        self._decide(message.params[1], is_bot=False)

    def _decide(self, nick: str, is_bot: bool) -> None:
        with contextlib.suppress(KeyError, asyncio.InvalidStateError):
            self._lookups[self.normalize(nick)][1].set_result(is_bot)
