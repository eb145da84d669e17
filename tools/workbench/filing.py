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

    def among(self, names: Iterable[RuleName]) -> list[Choice]:
        """One for each answer. A rule that no input is known to reach is left out."""
        found: dict[str, Choice] = {}
        for name in names:
            rule = self._rules.get((name.place, name.pattern))
            if rule and (choice := self._choice(rule)):
                found.setdefault(choice.reply, choice)
        return list(found.values())

    def _choice(self, rule: Rule) -> Choice | None:
        words = literal_words(rule)
        examples = languages()[rule.language].examples(rule)
        whole = [text for text in examples if ANY_WORDS not in text]
        for text in (
            *whole,
            *self._samples[rule.file, rule.line],
            " ".join(words),
            *words,
            *examples,
        ):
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
