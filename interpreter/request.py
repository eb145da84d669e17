"""What a turn is asked."""

import msgspec

from ..normalize import Sentence
from .outside import Answers


class TurnRequest(msgspec.Struct, gc=False):
    """With the client's record and the bot's seed, this decides the turn."""

    text: str
    client: str = ""
    # Seconds since the epoch. None is the present.
    now: float | None = None
    ip: str = ""
    host: str = ""
    # The text's sentences, if a normalize pump has found them already.
    sentences: list[Sentence] | None = None
    # The outside answers fetched so far. With None, every outside call fails at once.
    answers: Answers | None = None
    trace: bool = False
    by_meaning: bool = True
    # Set before any rule runs. None unsets.
    predicates: dict[str, str | None] | None = None
    # Raised in place of a text. No rule takes the event "", so it only sets the predicates.
    event: str | None = None
    # Said before, and told again to rebuild a memory: it makes no calls and offers no lessons.
    retold: bool = False
