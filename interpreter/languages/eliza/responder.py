"""Answering with a bot's ELIZA scripts, of which it may have several."""

from collections.abc import Callable, Iterator
from typing import Any

from ....knowledge.sources.problems import Problem
from ....normalize import Sentence
from ....normalize.words import tidy
from ...context import BotContext
from ...rule import Rule
from ...turn import Turn
from ..language import Responder
from .script import ElizaScript, alphabet_of

_PLAIN_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


class ElizaResponder(Responder):
    reads_whole_input = True

    def __init__(self, bot: BotContext) -> None:
        self._brain = bot.brain
        self._scripts = [_open(*stored) for stored in bot.brain.part("eliza scripts")]
        self._is_alone = len(bot.brain.languages) == 1
        self._is_substituted = bool(bot.brain.substitutions.get("normal"))
        # A lone script's rules compete in the order written, catch-alls among them.
        self._is_one_pass = bot.has_one_stage and len(self._scripts) == 1

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        return None if self._is_one_pass else self._answer(turn, sentence, specific=True)

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        return self._answer(turn, sentence, specific=False)

    def _answer(self, turn: Turn, sentence: Sentence, specific: bool) -> str | None:
        text, scripts = self._as_typed(turn, sentence), self._scripts
        if not specific and len(scripts) > 1:
            # A stock reply should come from a script in the client's own alphabet.
            alphabet = alphabet_of(text or " ")
            scripts = sorted(scripts, key=lambda script: script.alphabet != alphabet)
        for script in scripts:
            if (answer := script.answer(turn, sentence, text, specific)) is not None:
                return answer
        return None

    def _as_typed(self, turn: Turn, sentence: Sentence) -> str:
        text = turn.text if self._is_alone else sentence.text + sentence.mark
        if self._is_substituted and not self._is_alone and not turn.depth:
            # The bot's substitutions have changed the sentence, so take it from the turn's text.
            typed = turn.scratch.get("eliza typed")
            if typed is None:
                typed = turn.scratch["eliza typed"] = turn.bot.normalizer.split(turn.text)
            if len(typed) == len(turn.sentences):
                text = "".join(typed[turn.position])
        turn.spend(5 + (len(text) >> 2))
        return text if text.isascii() else tidy(text).translate(_PLAIN_APOSTROPHES)

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        script = next(script for script in self._scripts if script.file == rule.file)
        return script.explain(turn, rule, self._as_typed(turn, sentence))

    def lint(self, blank_turn: Callable[[], Turn]) -> Iterator[Problem]:
        for script in self._scripts:
            for rule_id, message in script.lint():
                rule = self._brain.rule(rule_id)
                yield Problem(rule.file, rule.line, "warning", message, "slow pattern")


def _open(notation: str, stored: Any) -> ElizaScript:
    if notation == "regex":
        from .regex_script import RegexScript

        return RegexScript(stored)
    if notation == "hayden":
        from .hayden_script import HaydenScript

        return HaydenScript(stored)
    from .keyword_script import KeywordScript

    return KeywordScript(stored)
