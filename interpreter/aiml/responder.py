"""AIML as one of a bot's languages."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...knowledge.problems import Problem
from ...normalize import Sentence
from ..languages import Answer, Responder
from ..rule import Rule
from ..turn import Turn
from .patterns import read_pattern
from .rules import AimlRules
from .trie import RULE, Trie, end_of

if TYPE_CHECKING:
    from ..engine import Engine


class AimlResponder(Responder):
    def __init__(self, engine: "Engine") -> None:
        self.rules = AimlRules(engine)

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        return self.rules.answer(turn, sentence, True)

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        return self.rules.answer(turn, sentence)

    def answerer(self) -> Answer:
        return self.rules.answer

    def lint(self) -> Iterable[Problem]:
        from .lint import AimlLint

        return AimlLint(self.rules).problems()

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        given = {"input": sentence, "that": self.rules.that(turn), "topic": self.rules.topic(turn)}
        written = (rule.pattern, rule.that, rule.topic)
        for (part, actual), pattern in zip(given.items(), written, strict=True):
            trie: Trie = {}
            end_of(trie, [read_pattern(pattern)])[RULE] = rule
            if not self.rules.search(trie, turn, actual)[0]:
                return f"the {part} is {actual.normalized!r}, and the rule needs {pattern!r}"
        return None
