"""The loop that every network shares: messages in, turns over AITP, posts out."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from ipaddress import IPv6Address

from ...knowledge.errors import DinahError
from ...servers.client import AitpError, Answer, AsyncClient, BotInfo
from ...servers.shared.rate_limit import RateLimiter
from .network import Message, Network, RateLimited, Receive, Recent, Rejected, digest, log
from .posts import Button, Post, chosen, fit, read_posts, spell_out

BURST = 10
# Fewer than the receipts that a record keeps, so that all of them can be delivered again.
MOST_WAITING = 32
# Discord resets the token of a bot that logs in 1,000 times a day.
_LONGEST_NETWORK_WAIT = 120.0
_LONGEST_AITP_WAIT = 4.0
_TRIES = 9
# How long one person's slow reply may hold up the next poll, or an acknowledgement.
_PATIENCE = 1.0


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0


class Connector:
    def __init__(self, name: str, network: Network, aitp: AsyncClient, bot: str, rate: float):
        self._name = name
        self._network = network
        self._aitp = aitp
        self._bot = bot
        self._limiter = RateLimiter(rate, BURST) if rate else None
        self._tasks = asyncio.TaskGroup()
        self._queues: dict[str, _Queue] = {}
        self._seen: Recent[None] = Recent()
        self._choices: Recent[list[Button]] = Recent()
        self._aitp_is_down = False

    async def run(self) -> None:
        try:
            async with self._aitp, self._tasks:
                self._tasks.create_task(self._check_bot())
                await _stay_connected(self._network, self._receive)
        except* DinahError as errors:
            raise errors.exceptions[0] from None
        finally:
            await self._network.close()

    async def _check_bot(self) -> None:
        for wait in _waits(_LONGEST_AITP_WAIT):
            try:
                await self._bot_info()
                return
            except AitpError as error:
                if not error.retryable:
                    raise
            await asyncio.sleep(wait)

    async def _bot_info(self) -> BotInfo:
        bots = await self._aitp.bots()
        for bot in bots:
            if self._bot in ("", bot.name):
                return bot
        names = ", ".join(bot.name for bot in bots)
        raise DinahError(f"the server has no bot named {self._bot!r}; it has {names}")

    async def _receive(self, messages: list[Message]) -> None:
        pending = set()
        for message in messages:
            if message.id in self._seen or not (message.text.strip() or message.event):
                continue
            self._seen[message.id] = None
            queue = self._queues.setdefault(message.person, _Queue())
            if queue.length < MOST_WAITING:
                queue.length += 1
                pending.add(self._tasks.create_task(self._serve(message, queue)))
            else:
                log.warning("dropped a message from %s, who has too many waiting", message.person)
        while pending:
            _, pending = await asyncio.wait(pending, timeout=_PATIENCE)
            if not self._aitp_is_down:
                return

    async def _serve(self, message: Message, queue: _Queue) -> None:
        try:
            async with queue.lock:
                place = f"{message.person} {message.room}"
                text = chosen(message.text, self._choices.pop(place, []))
                choices = await self._reply(message, await self._ask(message, text))
                if choices:
                    self._choices[place] = choices
        except Exception as error:
            if _is_fatal(error):
                raise
            log.error("could not answer %s: %s", message.person, _describe(error))
        finally:
            queue.length -= 1
            if not queue.length:
                del self._queues[message.person]

    async def _ask(self, message: Message, text: str) -> Answer:
        client = f"{self._name}:{message.person}"
        ip = _private_address(client)
        while self._limiter and (delay := self._limiter.delay(ip)):
            await asyncio.sleep(delay)
        waits, failures = _waits(_LONGEST_AITP_WAIT), 0
        while True:
            try:
                answer = await self._aitp.ask(
                    None if message.event else text,
                    event=message.event,
                    client=client,
                    ip=ip,
                    bot=self._bot,
                    request=message.id,
                )
                self._aitp_is_down = False
                if message.event and not (answer.reply or answer.html):
                    answer.reply = (await self._bot_info()).greeting
                return answer
            except AitpError as error:
                if error.code == "unavailable":
                    # An outage is waited out, but not a turn that fails on a healthy server.
                    self._aitp_is_down = not await self._aitp.ping()
                    failures += not self._aitp_is_down
                if not error.retryable or failures == _TRIES:
                    raise
                await asyncio.sleep(error.retry_after or next(waits))

    async def _reply(self, to: Message, answer: Answer) -> list[Button]:
        """Returns the choices that were offered by number."""
        network, numbers = self._network, itertools.count()
        choices: list[Button] = []

        def parts(post: Post) -> list[Post]:
            return fit(post, network.limit, network.size, network.most_buttons)

        for post in read_posts(answer):
            await asyncio.sleep(post.delay)
            unsent = deque(parts(post if network.most_buttons else spell_out(post, choices)))
            while unsent:
                part = unsent.popleft()
                try:
                    await self._send(to, part, digest(f"{to.id} {next(numbers)}"))
                except Rejected:
                    if not (part.picture or part.buttons):
                        raise
                    unsent.extendleft(reversed(parts(spell_out(part, choices))))
        return choices

    async def _send(self, to: Message, post: Post, key: str) -> None:
        for tries, wait in enumerate(_waits(_LONGEST_NETWORK_WAIT), 1):
            try:
                await self._network.send(to, post, key)
                return
            except Exception as error:
                if isinstance(error, Rejected | DinahError) or tries == _TRIES:
                    raise
                await _wait_after(error, wait)


async def _stay_connected(network: Network, receive: Receive) -> None:
    waits = _waits(_LONGEST_NETWORK_WAIT)
    while True:
        began = time.monotonic()
        try:
            await network.listen(receive)
            raise ConnectionError("the server closed the connection")
        except DinahError:
            raise
        except Exception as error:
            if time.monotonic() - began > _LONGEST_NETWORK_WAIT:
                waits = _waits(_LONGEST_NETWORK_WAIT)
            await _wait_after(error, next(waits))


async def _wait_after(error: Exception, seconds: float) -> None:
    if isinstance(error, RateLimited):
        seconds = max(seconds, error.seconds)
    log.warning("%s; trying again in %g s", _describe(error), seconds)
    await asyncio.sleep(seconds)


def _waits(longest: float) -> Iterator[float]:
    wait = 0.5
    while True:
        yield wait
        wait = min(wait * 2, longest)


def _is_fatal(error: Exception) -> bool:
    if isinstance(error, AitpError):
        return error.code in ("unauthorized", "unknown_bot")
    return isinstance(error, DinahError)


def _describe(error: Exception) -> str:
    return str(error) or type(error).__name__


def _private_address(client: str) -> str:
    """Rate limits go by address, so each person gets a /64 of their own in fd00::/8."""
    return str(IPv6Address(bytes.fromhex(f"fd{digest(client)[:14]}") + bytes(8)))
