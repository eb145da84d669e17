"""What the matcher makes of a text."""

import msgspec

from ...normalize import Sentence


class Candidate(msgspec.Struct, array_like=True):
    # Its number in the index.
    entry: int
    # The entry's example that is nearest to the text, and its plainest wording.
    example: str
    wording: str
    confidence: float


class Verdict(msgspec.Struct, array_like=True):
    # The best first. Empty if nothing is near.
    candidates: list[Candidate] = []
    # A greeting, thanks or the like, which needs no answer in a message that holds more.
    is_aside: bool = False

    def sure(self, threshold: float) -> Candidate | None:
        return next((best for best in self.candidates[:1] if best.confidence >= threshold), None)


def matchable(sentence: Sentence) -> str:
    """The form in which both examples and inputs are compared."""
    return sentence.key.lower()
