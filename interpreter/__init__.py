"""Sentence and client record in, reply out. These names are the public library."""

from . import native

native.activate()

from ..knowledge.errors import BotError, DinahError, InputTooLong  # noqa: E402
from .bot import Bot  # noqa: E402
from .reply import Reply, TraceStep  # noqa: E402

__all__ = ["Bot", "BotError", "DinahError", "InputTooLong", "Reply", "TraceStep"]
