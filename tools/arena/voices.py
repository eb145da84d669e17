"""The three ways of reaching a machine. Each is an ordinary client of it."""

import asyncio
import os
import re
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Annotated, NamedTuple, Protocol

import aiohttp
import msgspec
from yarl import URL

from ...interpreter import Bot
from ...knowledge.clients.formats import UNREADABLE
from ...knowledge.errors import DinahError
from ...servers.client import AsyncClient
from .contest import Machine
from .documents import FieldError
from .judge.evidence import Utterance
from .text import clean, shortened

_RESPONSE_BYTES = 1024 * 1024
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
# Some servers leave out the opening tag, and a reply that ran out of tokens lacks the closing one.
_REASONING = re.compile(
    rf"<{_THOUGHT}>.*?(?:</{_THOUGHT}>|\Z)|\A(?:(?!<{_THOUGHT}>).)*?</{_THOUGHT}>", re.S | re.I
)


class Busy(DinahError):
    def __init__(self, problem: str, retry_after: float) -> None:
        super().__init__(f"{problem}, and asked for a wait of {retry_after:.0f} seconds")
        self.retry_after = retry_after


class ChatPrompt(NamedTuple):
    # A random name, for machines that keep a memory for each client.
    client: str
    instructions: str
    # The last line is the one to answer.
    lines: list[Utterance]

    @property
    def heard(self) -> list[str]:
        return [line.text for line in self.lines if not line.mine]

    def then(self, *lines: Utterance) -> "ChatPrompt":
        return self._replace(lines=[*self.lines, *lines])


class Voice(Protocol):
    async def reply(self, prompt: ChatPrompt) -> str:
        """Raises DinahError if the machine cannot answer."""

    async def close(self) -> None: ...


async def open_voice(machine: Machine, field: str, folder: Path, seed: int | None) -> Voice:
    """A bot's path is taken from `folder`. A remote machine need not be up yet."""
    key = os.environ.get(machine.key_env, "").strip() if machine.key_env else None
    if key is not None and not (key and key.isprintable()):
        problem = f"the environment variable {machine.key_env!r} does not hold a key"
        raise FieldError(f"{field}.key_env", problem)
    setting = "openai" if machine.openai else "aitp" if machine.aitp else "bot"
    try:
        if machine.openai:
            return ChatEndpoint(machine, key)
        if machine.aitp:
            return RemoteBot(machine, key)
        return await LocalBot.load(_beside(folder, machine.bot), seed)
    except DinahError as error:
        raise FieldError(f"{field}.{setting}", str(error)) from error


def _beside(folder: Path, bot: str) -> str:
    path = os.path.join(folder, os.path.expanduser(bot))  # noqa: PTH111, PTH118 - never raise
    return path if os.path.exists(path) else bot  # noqa: PTH110


class LocalBot:
    """A bot in this process, on a thread of its own so that a slow turn holds up no page."""

    def __init__(self, bot: Bot, thread: ThreadPoolExecutor) -> None:
        self._bot = bot
        self._thread = thread
        self._told: dict[str, int] = {}

    @classmethod
    async def load(cls, spec: str, seed: int | None) -> "LocalBot":
        thread = ThreadPoolExecutor(1)
        return cls(await asyncio.wrap_future(thread.submit(Bot.load, spec, seed=seed)), thread)

    async def reply(self, prompt: ChatPrompt) -> str:
        return await asyncio.wrap_future(self._thread.submit(self._respond, prompt))

    def _respond(self, prompt: ChatPrompt) -> str:
        *earlier, latest = prompt.heard
        # After a restart the bot hears the conversation again, and so remembers it.
        for text in earlier[self._told.get(prompt.client, 0) :]:
            self._bot.respond(text, client=prompt.client)
        self._told[prompt.client] = len(earlier) + 1
        return self._bot.respond(latest, client=prompt.client).text

    async def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)


class RemoteBot:
    def __init__(self, machine: Machine, token: str | None) -> None:
        self._client = AsyncClient(machine.aitp, token=token, timeout=machine.timeout_seconds)
        self._bot = machine.bot

    async def reply(self, prompt: ChatPrompt) -> str:
        heard = prompt.heard
        # With a request id, a retry or a restart does not make the bot hear a line twice.
        request = f"{len(heard)}-{zlib.crc32(heard[-1].encode()):x}"
        answer = await self._client.ask(
            heard[-1], client=prompt.client, bot=self._bot, request=request
        )
        return answer.reply or ""

    async def close(self) -> None:
        await self._client.close()


class _Content(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Content


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class ChatEndpoint:
    def __init__(self, machine: Machine, key: str | None) -> None:
        try:
            base = URL(machine.openai)
        except ValueError:
            base = URL()
        if base.scheme not in ("http", "https") or not base.host or base.user:
            raise DinahError("expected an address such as http://127.0.0.1:8080/v1")
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        self._url = base.with_path(f"{path}/chat/completions").with_query(base.query)
        self._machine = machine
        self._key = key
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            # Cookies would link one game to the next.
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def reply(self, prompt: ChatPrompt) -> str:
        system = f"{self._machine.persona} {prompt.instructions}".strip()
        messages = [{"role": "system", "content": system}]
        for line in prompt.lines:
            messages.append({"role": "assistant" if line.mine else "user", "content": line.text})
        # `user` gives an endpoint with a memory of its own, such as Dinah's, one for each game.
        request = {"model": self._machine.model, "messages": messages, "user": prompt.client}
        try:
            async with self._session.post(self._url, json=request, allow_redirects=False) as answer:
                body = b""
                async for chunk in answer.content.iter_any():
                    body += chunk
                    if len(body) > _RESPONSE_BYTES:
                        raise DinahError("the endpoint's answer is larger than 1 MiB")
            if answer.status != 200:
                raise self._refusal(answer, body)
            content = msgspec.json.decode(body, type=_Completion).choices[0].message.content or ""
        except aiohttp.ClientError as error:
            raise DinahError(f"the endpoint cannot be reached ({type(error).__name__})") from error
        except UNREADABLE as error:
            raise DinahError(f"the endpoint did not send a chat completion: {error}") from error
        reply = _REASONING.sub("", content).strip()
        if content.strip() and not reply:
            raise DinahError("the endpoint sent its reasoning and no reply")
        return reply

    def _refusal(self, answer: aiohttp.ClientResponse, body: bytes) -> DinahError:
        problem = f"the endpoint answered with status {answer.status}"
        explanation = _explanation(body)
        if self._key:
            # Players read this in the results, and some servers quote a key that they refuse.
            explanation = explanation.replace(self._key, "…")
        if explanation:
            problem += f" ({shortened(explanation, 300)})"
        wait = _seconds_until(answer.headers.get("Retry-After", ""))
        return Busy(problem, wait) if wait > 0 else DinahError(problem)

    async def close(self) -> None:
        await self._session.close()


def _explanation(body: bytes) -> str:
    """Servers give it in plain text, in a page, or under one of a few names in JSON."""
    text = body[:10_000].decode(errors="replace")
    try:
        found = msgspec.json.decode(body)
    except UNREADABLE:
        return clean(re.sub(r"<[^<>]*>", " ", text))
    while isinstance(found, dict):
        found = found.get("error") or found.get("message") or found.get("detail")
    return clean(found if isinstance(found, str) else text)


def _seconds_until(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time.time()
    return 0.0
