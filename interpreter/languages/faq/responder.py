"""Answering a sheet's own wordings. All other ways to ask are left to meaning."""

from collections.abc import Callable, Iterator

from ....knowledge.sources.problems import Problem
from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule
from ...turn import OutOfBudget, Turn
from ..language import Responder


class FaqResponder(Responder):
    def __init__(self, bot: BotContext) -> None:
        self._brain = bot.brain
        self._rule_ids: dict[str, int] = bot.brain.part("faq rules")

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        if not (rule_id := self._rule_ids.get(sentence.key)):
            return None
        rule = self._brain.rule(rule_id)
        turn.fire(rule, sentence)
        *_, answer, then = rule.body
        return f"{answer} {turn.reduce(then)}" if then else str(answer)

    def answer_message(self, turn: Turn, message: Sentence) -> str | None:
        """A wording may have several sentences."""
        return self.answer_specific(turn, message)

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        if rule.pattern in (sentence.key, turn.bot.normalizer.whole(turn.text).key):
            return None
        return f"the input is not {rule.body[0]!r}, so only meaning could choose this row"

    def lint(self, blank_turn: Callable[[], Turn]) -> Iterator[Problem]:
        rules = reversed([self._brain.rule(rule_id) for rule_id in self._rule_ids.values()])
        for then, rule in {rule.body[-1]: rule for rule in rules}.items():
            turn = blank_turn()
            try:
                turn.reduce(then)
            except OutOfBudget as error:
                fault = f"runs {turn.describe_runaway(error)}"
            else:
                fault = "reaches no rule" if turn.fallback or turn.dead_end else ""
            if fault:
                yield Problem(rule.file, rule.line, "warning", f"{then!r:.60} {fault}", "dead end")
