"""Sentence and client record in, reply out. These names are the public library."""

from .. import normalize  # noqa: F401 - puts the native modules in place before any is imported
from ..knowledge.errors import BotError, DinahError, InputTooLong
from .bot import Bot
from .reply import Reply, TraceStep

__all__ = ["Bot", "BotError", "DinahError", "InputTooLong", "Reply", "TraceStep"]
