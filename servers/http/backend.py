"""What every route uses: the settings, the keys, the rate limit and the AITP servers."""

import time

import msgspec

from ..client import AsyncClient
from ..client.node import LinkFailure
from ..shared.messages import Answer, BotInfo, Failure, Request
from .fields import too_long
from .identity import NAME_LENGTH, Caller, Keys
from .responses import Refusal, bad_request, try_later
from .settings import HttpSettings

# How soon a reload shows on the chat page.
BOTS_CACHE_SECONDS = 1.0
# A text with more characters than this is checked here against the bot's limit.
_SHORT_TEXT = 2048
# How long an operation that reads the whole log may take.
_SLOW_SECONDS = 600.0
_STATUS = {"bad_request": 400, "forbidden": 403, "unknown_bot": 404, "too_long": 413}


class Backend:
    def __init__(self, settings: HttpSettings) -> None:
        self.settings = settings
        self.keys = Keys(settings)
        self._aitp, self._slow_aitp = (
            AsyncClient(
                settings.nodes, token=settings.aitp_token, tls=settings.aitp_tls, timeout=seconds
            )
            for seconds in (settings.turn_timeout, _SLOW_SECONDS)
        )
        self._pending = 0
        self._bots: list[BotInfo] = []
        self._bots_expire = 0.0

    async def turn(
        self,
        caller: Caller,
        client: str,
        text: str | None,
        bot: str = "",
        request_id: str = "",
        trace: bool = False,
        driving: Request | None = None,
        retold: bool = False,
    ) -> Answer:
        if len(bot) > NAME_LENGTH or len(request_id) > NAME_LENGTH:
            raise bad_request(f"a bot's name or request id is at most {NAME_LENGTH} characters")
        if text and len(text) > _SHORT_TEXT:
            limit = (await self.bot(bot)).input_bytes
            if len(text.encode()) > limit:
                raise too_long("input", limit)
        turn = Request(
            text=text, client=client, ip=caller.ip, bot=bot, request=request_id, trace=trace
        )
        if driving is not None:
            turn.event, turn.predicates, turn.read = driving.event, driving.predicates, driving.read
        turn.retold = retold
        return await self._exchange(turn)

    async def slow_operation(self, request: Request) -> object:
        answer = await self._slow_aitp.exchange(request)
        if answer.error is not None:
            raise _refusal(answer.error)
        return answer.result

    async def close(self) -> None:
        await self._aitp.close()
        await self._slow_aitp.close()

    async def check(self) -> None:
        await self._exchange(Request(op="ping"))

    async def bots(self) -> list[BotInfo]:
        if time.monotonic() >= self._bots_expire:
            answer = await self._exchange(Request(op="bots"))
            self._bots = msgspec.convert(answer.result, list[BotInfo])
            self._bots_expire = time.monotonic() + BOTS_CACHE_SECONDS
        return self._bots

    async def bot(self, name: str) -> BotInfo:
        """The bot of this name, or with no name the default one."""
        bots = await self.bots()
        for bot in bots:
            if bot.name == name or not name:
                return bot
        names = ", ".join(bot.name for bot in bots)
        raise Refusal(404, "unknown_bot", f"there is no such bot; this server has: {names}")

    async def _exchange(self, request: Request) -> Answer:
        if self._pending >= self.settings.max_pending:
            raise try_later(503, "overloaded", "the server is too busy; try again shortly")
        self._pending += 1
        try:
            answer = await self._aitp.exchange(request)
        finally:
            self._pending -= 1
        if answer.error is not None:
            raise _refusal(answer.error)
        return answer


def rate_limited(seconds: float | None) -> Refusal:
    return try_later(429, "rate_limited", "too many requests from this address", seconds)


def _refusal(failure: Failure) -> Refusal:
    if isinstance(failure, LinkFailure) or failure.code == "unauthorized":
        # The server's log has the address and the cause, which are not the public's business.
        return try_later(503, "unavailable", "the AITP server is not answering; try again shortly")
    if failure.code == "rate_limited":
        return rate_limited(failure.retry_after)
    if failure.code in ("overloaded", "unavailable"):
        return try_later(503, failure.code, failure.message, failure.retry_after)
    return Refusal(_STATUS.get(failure.code, 500), failure.code, failure.message)
