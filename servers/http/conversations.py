"""Finds the client behind a transcript, for an API whose requests name no conversation.

After each turn a worker notes which client that transcript belongs to. The request
that carries the same transcript takes the note, and with it the client, so no two conversations
ever share one. A request that finds no note gets a new client, and the transcript is replayed.
"""

import asyncio
import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from .backend import Backend, rate_limited
from .identity import Caller
from .responses import Refusal

# How many of the caller's messages are replayed, at most.
REPLAYED_MESSAGES = 200


class Utterance(NamedTuple):
    by_caller: bool
    text: str


async def continue_conversation(
    backend: Backend, caller: Caller, bot: str, user: str, transcript: Sequence[Utterance]
) -> str:
    """The bot's reply to a transcript that ends with a line of the caller's."""
    keys = _running_keys((caller.key or caller.ip, bot, user), transcript)
    answered = max((n + 1 for n, line in enumerate(transcript) if not line.by_caller), default=0)
    table = backend.settings.conversations
    with table:
        note = table.pop(keys[answered]) if answered else None
    number = note[1] if note else secrets.randbits(63)
    client = caller.client(f"chat-{number:016x}")
    unsaid = [n for n in range(answered if note else 0, len(transcript)) if transcript[n].by_caller]

    async def say(n: int) -> str:
        # With this request id, a retry after a failure does not take the turn twice.
        answer = await backend.turn(caller, client, transcript[n].text, bot, f"{keys[n + 1]:x}")
        return answer.reply or ""

    deadline = time.monotonic() + backend.settings.turn_timeout
    try:
        for n in unsaid[-REPLAYED_MESSAGES - 1 : -1]:
            await _keep_pace(backend, caller, deadline)
            try:
                await say(n)
            except Refusal as refusal:
                # It was refused the first time too, and so is no part of the conversation.
                if refusal.code != "too_long":
                    raise
        reply = await say(unsaid[-1])
    except Refusal:
        if note:
            with table:
                table.add(keys[answered], *note)
        raise
    with table:
        table.add(_extend(keys[-1], Utterance(False, reply)), time.monotonic(), number)
    return reply


async def _keep_pace(backend: Backend, caller: Caller, deadline: float) -> None:
    """A replayed message counts against the rate limit like any other."""
    limiter = backend.settings.rate_limiter
    while limiter and (delay := limiter.delay(caller.ip, caller.loopback)):
        if time.monotonic() + delay > deadline:
            raise rate_limited(delay)
        await asyncio.sleep(delay)


def _running_keys(scope: object, transcript: Sequence[Utterance]) -> list[int]:
    """Item n is a hash of the scope and the first n lines."""
    keys = [_hash(scope)]
    for line in transcript:
        keys.append(_extend(keys[-1], line))
    return keys


def _extend(key: int, line: Utterance) -> int:
    # Chat programs trim what they send back.
    return _hash((key, line.by_caller, line.text.strip()))


def _hash(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(value), digest_size=8).digest()) >> 1
