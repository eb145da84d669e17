"""A visitor, who is whoever holds a token, and what they are shown of their own data."""

import hashlib
import re

import msgspec

TOKEN = re.compile(r"[A-Za-z0-9_-]{22,128}")
TOKEN_RULE = "a token is 22 to 128 random letters, digits, '-' and '_'"
# In one request.
MOST_TOKENS = 100


def client_of(token: str) -> str:
    """Hashed, so that reading a log does not give away a visitor's token."""
    return "web:" + hashlib.sha256(token.encode()).hexdigest()[:32]


def fault_in(tokens: list[str]) -> str | None:
    if not 0 < len(tokens) <= MOST_TOKENS:
        return f"send 1 to {MOST_TOKENS} tokens: only a token shows whose data is meant"
    return None if all(map(TOKEN.fullmatch, tokens)) else TOKEN_RULE


class KeptTurn(msgspec.Struct, omit_defaults=True):
    input: str
    reply: str
    # These are the log's. A turn that is left only in the client's record has none.
    time: float | None = None
    ip: str = ""
    event: str | None = None
    predicates: dict[str, str | None] = {}
    # The values of each form that the turn finished.
    forms: dict[str, dict[str, str]] = {}


class KeptLesson(msgspec.Struct, frozen=True):
    pattern: str
    template: str


class KeptClient(msgspec.Struct):
    """What is kept of one token with one bot."""

    bot: str
    client: str
    predicates: dict[str, str] = {}
    lessons: list[KeptLesson] = []
    turns: list[KeptTurn] = []
    # How many turns before these there was no room for.
    earlier_turns: int = 0
    # Whether the operator keeps any of the predicates from view.
    withheld: bool = False
