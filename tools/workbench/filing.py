"""The answers that an input could be filed under."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.languages.language import ANY_WORDS
from ...interpreter.languages.registry import languages
from ...interpreter.request import TurnRequest
from ...interpreter.rule import Rule
from ...knowledge.clients.records import ClientRecord
from ..onslaught.player import UNTIMED
from ..onslaught.rules import RuleName, literal_words, rules_of
from ..verify.shadows import has_fired


class Choice(msgspec.Struct):
    rule: RuleName
    # An input that reaches the rule, and the reply that it gets.
    wording: str
    reply: str


class Choices:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._rules = {(rule.ref, rule.pattern): rule for rule in rules_of(engine)}
        self._samples: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for text, file, line in engine.brain.samples():
            self._samples[file, line].append(text)

    def among(self, names: Iterable[RuleName], words: list[str]) -> list[Choice]:
        """One for each answer that an input of these words could be sent to."""
        found: dict[str, Choice] = {}
        for name in names:
            rule = self._rules.get((name.place, name.pattern))
            choice = rule and self._choice(rule)
            if choice and self._engine.normalizer.words(choice.wording) != words:
                found.setdefault(choice.reply, choice)
        return list(found.values())

    def _choice(self, rule: Rule) -> Choice | None:
        """None if no input is known to reach the rule. Its pattern may be no such input."""
        words = literal_words(rule)
        examples = languages()[rule.language].examples(rule)
        whole = [text for text in examples if ANY_WORDS not in text]
        guesses = (text + mark for text in (" ".join(words), *words) for mark in ("", "?"))
        for text in (*whole, *self._samples[rule.file, rule.line], *guesses, *examples):
            request = TurnRequest(
                text,
                now=UNTIMED,
                sentences=self._engine.normalizer.sentences(text),
                by_meaning=False,
            )
            outcome = self._engine.run(ClientRecord(), request)
            is_real = not outcome.reply.fallback and ANY_WORDS not in outcome.reply.text.upper()
            if is_real and has_fired(rule, outcome):
                return Choice(RuleName.of(rule), text, outcome.reply.text)
        return None
