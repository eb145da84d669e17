"""What meaning answered in a replay, and which of its suggestions the clients took."""

import re
from collections import Counter

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...logs.formats import LogEntry
from .rules import RuleName

# As a reply's text spells it out.
_BUTTON = re.compile(r"\[([^][]*)\]")


class MeaningAnswer(msgspec.Struct, frozen=True, order=True):
    confidence: float
    text: str
    reply: str
    rule: RuleName
    count: int = 0


class Confirmation(msgspec.Struct):
    text: str
    # The wording on the button that was pressed next.
    chosen: str
    count: int


class ByMeaning:
    def __init__(self) -> None:
        self._answers: Counter[MeaningAnswer] = Counter()
        self._confirmations: Counter[tuple[str, str]] = Counter()
        # Each client's latest turn, and what it offered.
        self._latest: dict[str, tuple[LogEntry, list[str]]] = {}

    def see(self, entry: LogEntry, outcome: Outcome, count: int, engine: Engine) -> None:
        reply = outcome.reply
        if reply.confidence is not None and outcome.rules:
            steps = zip(outcome.rules, reply.trace, strict=False)
            rule = next((r for r, step in steps if "confidence" in step.details), outcome.rules[0])
            answer = MeaningAnswer(reply.confidence, entry.text, reply.text, RuleName.of(rule))
            self._answers[answer] += count
        if not entry.client:
            return
        if entry.client in self._latest and reply.confidence is None and not reply.fallback:
            earlier, offered = self._latest[entry.client]
            # The bot may have changed since it offered the buttons that the log shows.
            logged = (earlier.reply or "").partition(engine.settings.meaning.did_you_mean + " ")[2]
            keys = (
                engine.normalizer.whole(text).key for text in [*offered, *_BUTTON.findall(logged)]
            )
            if engine.normalizer.whole(entry.text).key in keys:
                self._confirmations[earlier.text, entry.text] += 1
        self._latest[entry.client] = entry, reply.suggestions

    def merge(self, other: "ByMeaning") -> None:
        self._answers.update(other._answers)
        self._confirmations.update(other._confirmations)

    def answers(self) -> list[MeaningAnswer]:
        """The least sure first."""
        return [msgspec.structs.replace(a, count=n) for a, n in sorted(self._answers.items())]

    def confirmations(self) -> list[Confirmation]:
        found = [Confirmation(*pair, count) for pair, count in sorted(self._confirmations.items())]
        return sorted(found, key=lambda each: -each.count)
