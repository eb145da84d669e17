"""AIML as one of a bot's languages."""

from collections.abc import Callable, Iterable

from ....knowledge.clients.records import ClientRecord
from ....knowledge.sources.problems import Problem
from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule
from ...turn import Turn
from ..language import Responder
from .patterns import example_of, read_pattern
from .rules import AimlRules
from .trie import RULE, Trie, end_of


class AimlResponder(Responder):
    def __init__(self, bot: BotContext) -> None:
        self.rules = AimlRules(bot)
        # Skips a Python call for each reduction, which shows in benchmarks/replies.py.
        self.answer_specific = self.rules.answer  # type: ignore[method-assign]

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        return None if turn.bot.has_one_stage else self.rules.answer(turn, sentence, True)

    def answer_event(self, turn: Turn, name: str) -> str | None:
        return self.rules.answer_event(turn, name)

    def lint(self, blank_turn: Callable[[], Turn]) -> Iterable[Problem]:
        from .lint import AimlLint

        return AimlLint(self.rules, blank_turn).problems()

    def record_for(self, rule: Rule) -> ClientRecord:
        record = ClientRecord()
        if rule.that != "*":
            record.history.append(("", example_of(rule.that)))
        if rule.topic != "*":
            record.predicates["topic"] = example_of(rule.topic)
        return record

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        given = {"input": sentence, "that": self.rules.that(turn), "topic": self.rules.topic(turn)}
        written = (rule.pattern, rule.that, rule.topic)
        for (part, actual), pattern in zip(given.items(), written, strict=True):
            trie: Trie = {}
            end_of(trie, [read_pattern(pattern)])[RULE] = rule
            if not self.rules.search(trie, turn, actual)[0]:
                return f"the {part} is {actual.normalized!r}, and the rule needs {pattern!r}"
        return None
