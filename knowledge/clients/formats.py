"""What the stored formats share: a version, and a refusal of what a later release wrote."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import msgspec

from ..errors import DinahError

# What msgspec raises for a line that cannot be read.
UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class StoreError(DinahError):
    """Stored data cannot be read or written just now."""

    def __init__(self, message: str, public: str | None = None) -> None:
        super().__init__(message)
        # What a client may be told. The full message can name the store's address.
        self.public = public or message


class NewerFormat(DinahError):
    """Stored data is in a format that only a later release understands."""


class _Versioned(msgspec.Struct):
    v: int


def refuse_newer(line: bytes, known: int, place: object) -> None:
    with suppress(*UNREADABLE):
        found = msgspec.json.decode(line, type=_Versioned).v
        if found > known:
            raise NewerFormat(
                f"{place} is in format version {found}, and this release of Dinah reads up to "
                f"version {known}: upgrade Dinah"
            )


def mentions(client: str, bot: str | None = None) -> Callable[[bytes], bool]:
    """Tells whether a line, even a torn one, is this client's."""
    # Inside a JSON string every quote is escaped, so what a client typed cannot match.
    fields = {"client": client} if bot is None else {"client": client, "bot": bot}
    needles = [msgspec.json.encode({name: value})[1:-1] for name, value in fields.items()]
    return lambda line: all(needle in line for needle in needles)


def public_url(url: str) -> str:
    """A store's address as it may be shown: with no user, password or option but its prefix."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "a malformed URL"
    prefix = "".join(f"?prefix={each}" for each in parse_qs(parts.query).get("prefix", [])[-1:])
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{prefix}"
