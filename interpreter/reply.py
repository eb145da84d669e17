"""What a turn gives back."""

from typing import Any

import msgspec


class TraceStep(msgspec.Struct):
    """One rule that fired."""

    # The normalized sentence that the rule answered.
    input: str
    pattern: str
    that: str
    topic: str
    file: str
    line: int
    language: str
    # 0 for the client's own sentence, 1 more for each reduction.
    depth: int
    captures: list[str]
    # Whatever else explains the step in its language, such as ELIZA's reflected words.
    details: dict[str, str]


class Reply(msgspec.Struct):
    # Plain text. It may hold line breaks.
    text: str
    # No rule answered, or a catch-all did, directly or through a reduction.
    fallback: bool
    # The reply to each sentence of the input.
    responses: list[str]
    # Outermost first. Empty unless a trace was asked for.
    trace: list[TraceStep] = []
    # The sanitized HTML form, or None when the author wrote no markup or rich media. Show it
    # with `media`: unlike `text`, it does not spell the media out.
    html: str | None = None
    # Buttons, cards and so on, each with a "type". See docs/aiml.md.
    media: list[dict[str, Any]] = []
    # Out-of-band actions and eye movements, each with a "type".
    actions: list[dict[str, Any]] = []
    # From 0 to 1, if meaning chose the answer. Of several, the lowest.
    confidence: float | None = None
    # The wordings that "Did you mean…" offers.
    suggestions: list[str] = []
