"""What the connector asks of a network's adapter, and the parts that adapters share."""

import logging
import os
import re
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import TypeVar

from ...knowledge.errors import DinahError
from .posts import Post

Value = TypeVar("Value")
log = logging.getLogger("dinah.connect")
# After an @, this keeps a name from being a mention.
ZERO_WIDTH_SPACE = "\u200b"
_REMEMBERED = 10_000


@dataclass(frozen=True)
class Settings:
    server: str
    nick: str
    rooms: tuple[str, ...]
    lines_per_second: float


@dataclass(frozen=True)
class Message:
    """What a person said to the bot, or the button that they pressed."""

    # The same when the network delivers it again.
    id: str
    person: str
    text: str
    room: str
    is_direct: bool
    # The network's ids of the message to reply to, and of its thread.
    reply_to: str = ""
    thread: str = ""
    # Raised in place of the text.
    event: str | None = None


# Returns once the network may be told that the messages arrived.
Receive = Callable[[list[Message]], Awaitable[None]]


class Rejected(Exception):
    """The network will not take this post, however often it is sent."""


class RateLimited(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__("the network's rate limit was reached")
        self.seconds = seconds


class WrongToken(DinahError):
    def __init__(self, variable: str) -> None:
        super().__init__(f"the server refused the token in {variable}")


class Network(ABC):
    """A DinahError from an adapter ends the connector. After any other, the call is made again."""

    # The longest text of a post, as `size` counts.
    limit: int
    # Buttons on a post. With none, buttons and pictures are spelled out.
    most_buttons = 0

    @abstractmethod
    def __init__(self, settings: Settings) -> None: ...

    @abstractmethod
    async def listen(self, receive: Receive) -> None:
        """Connect, and pass on what people say to the bot until the connection is lost."""

    @abstractmethod
    async def send(self, to: Message, post: Post, key: str) -> None:
        """`key` is the same whenever this post is sent again."""

    @abstractmethod
    def size(self, text: str) -> int: ...

    async def close(self) -> None:
        return


class Recent(OrderedDict[str, Value]):
    """Keeps only the latest entries."""

    def __setitem__(self, key: str, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > _REMEMBERED:
            self.popitem(last=False)


class Postbacks:
    """Fits postbacks into the few bytes that a button carries, distinct within a post."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._long: Recent[str] = Recent()

    def pack(self, number: int, postback: str) -> str:
        if len((data := f"{number}={postback}").encode()) <= self._limit:
            return data
        self._long[digest(postback)] = postback
        return f"{number}#{digest(postback)}"

    def unpack(self, data: str) -> str:
        number, equals, postback = data.partition("=")
        return postback if equals else self._long.get(number.partition("#")[2], "")


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def read_token(variable: str, required: bool = True) -> str:
    token = os.environ.get(variable, "").strip()
    if required and not token:
        raise DinahError(f"set {variable} to the bot's token")
    if not (token.isascii() and token.isprintable()):
        raise DinahError(f"{variable} must be one line of printable ASCII")
    return token


def after_name(text: str, names: Iterable[str]) -> str | None:
    """The rest of a text that begins `name:`, `name,` or `@name`."""
    name = "|".join(re.escape(each.removeprefix("@")) for each in names if each)
    # `@name:server` is someone else.
    found = re.match(rf"\s*(?:(?:{name})[:,]|@(?:{name})[:,]?(?!\S))\s*", text, re.IGNORECASE)
    return text[found.end() :] if found else None


def without_mention(text: str, pattern: str) -> str:
    return re.sub(rf" ?(?:{pattern})[:,]?", "", text, flags=re.I).strip()
