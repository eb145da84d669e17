"""What a player may send. People and machines go through the same cleaning and limits."""

import unicodedata

from ...knowledge.errors import DinahError
from .state import StepKind

LIMITS: dict[StepKind, int] = {
    "chat": 500,
    "topic": 80,
    "constraints": 500,
    "story": 2000,
    "pair": 300,
    # A model may reason at length, and give its answer last.
    "answer": 4000,
}


class Refused(DinahError):
    """A move is against the rules. The message is for the player."""


def clean(text: str, kind: StepKind = "chat") -> str:
    """Only stories and answers keep their line breaks: a chat box cannot make them."""
    lines = text.splitlines() if kind in ("story", "answer") else [text]
    spaced = (" ".join(filter(None, map(_visible, line.split()))) for line in lines)
    return "\n".join(filter(None, spaced))


def _visible(word: str) -> str:
    return "".join(c for c in word if unicodedata.category(c) not in ("Cc", "Cs"))


def checked(text: str, kind: StepKind) -> str:
    text = clean(text, kind)
    if not text:
        raise Refused("Write something first.")
    if len(text) > LIMITS[kind]:
        raise Refused(f"Keep it to {LIMITS[kind]} characters: this has {len(text)}.")
    return text


def shortened(text: str, limit: int) -> str:
    """Cut at the end of a sentence if possible, or else of a word."""
    if len(text) <= limit:
        return text
    head = text[: limit + 1]
    sentence_end = max(head.rfind(mark) for mark in (". ", "? ", "! ")) + 1
    return head[:sentence_end] or head.rpartition(" ")[0] or text[:limit]
