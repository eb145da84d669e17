"""The one process that holds the model, however many pumps ask it.

A pump connects to its Unix socket, sends one call, and reads the verdicts.
"""

import asyncio
import logging
import socket
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.outside import Call, Result
from .bots import Bots

if TYPE_CHECKING:
    from ...interpreter.meaning.matcher import Matcher

# A few seconds' work. Past this, a pump refuses turns that need meaning.
MOST_WAITING = 256
_SECONDS = 25.0

log = logging.getLogger("dinah.meaning")


async def ask_meaning(address: str, call: Call) -> Result:
    """The supervisor holds the socket, so a call waits there while the process is replaced."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            for _attempt in range(2):
                with suppress(OSError):
                    reader, writer = await asyncio.open_unix_connection(address)
                    try:
                        writer.write(msgspec.json.encode(call) + b"\n")
                        if (answer := await reader.read()).endswith(b"\n"):
                            return Result(answer.decode())
                    finally:
                        writer.close()
    return Result(error="matching by meaning is not answering; try again shortly")


def serve_meaning(listener: socket.socket, bots: Bots) -> None:
    from ...interpreter.meaning.cache import fetched_encoder, open_index, usable_encoder

    # Pumps switch to reloaded bots one after another.
    @lru_cache(maxsize=len(bots.engines) + 1)
    def matcher_of(brain: str) -> "Matcher":
        engine = Engine(Path(brain))
        return open_index(engine, engine.run, fetched_encoder(engine.settings.meaning.model))

    def fetch_model(engine: Engine) -> None:
        if encoder := usable_encoder(engine.settings.meaning.model):
            open_index(engine, engine.run, encoder)
            matcher_of.cache_clear()

    for engine in bots.engines.values():
        if (
            engine.meaning
            and not matcher_of(str(engine.brain.path)).encoder
            and engine in bots.eager
        ):
            threading.Thread(
                target=fetch_model, args=[Engine(engine.brain.path)], daemon=True
            ).start()
    while True:
        peer, _ = listener.accept()
        with peer, peer.makefile("rb") as lines:
            peer.settimeout(_SECONDS)
            try:
                call = msgspec.json.decode(lines.readline(), type=Call)
                verdicts = [matcher_of(call.target).judge(text) for text in call.arguments]
                peer.sendall(msgspec.json.encode(verdicts) + b"\n")
            except (OSError, msgspec.DecodeError):
                continue  # The pump has gone.
            except Exception:
                log.exception("a text could not be matched")
