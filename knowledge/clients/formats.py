"""What the stored formats share: a version, and a refusal of what a later release wrote."""

import re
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


def storable(client: str) -> str:
    """A client's key with each lone surrogate, which UTF-8 cannot hold, spelled out."""
    if client.isascii():
        return client
    return re.sub("[\ud800-\udfff]", lambda found: f"\ufffd{ord(found[0]):x}", client)


def public_url(url: str) -> str:
    """A store's address as it may be shown: with no user, password or option but its prefix."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "a malformed URL"
    prefix = "".join(f"?prefix={each}" for each in parse_qs(parts.query).get("prefix", [])[-1:])
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}{prefix}"
