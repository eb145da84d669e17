"""Answering with a bot's ELIZA scripts, of which it may have several."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...knowledge.problems import Problem
from ...normalize import Sentence
from ...normalize.words import tidy
from ..languages import Responder
from ..rule import Rule
from ..turn import Turn
from .script import Script, alphabet_of

if TYPE_CHECKING:
    from ..engine import Engine

_PLAIN_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


class ElizaResponder(Responder):
    reads_whole_input = True

    def __init__(self, engine: "Engine") -> None:
        self._brain = engine.brain
        self._scripts = [_open(*stored) for stored in engine.brain.part("eliza scripts")]
        self._is_alone = len(engine.brain.languages) == 1
        self._is_substituted = bool(engine.brain.substitutions.get("normal"))

    def answer_alone(self, turn: Turn, sentence: Sentence) -> str | None:
        if len(self._scripts) == 1:
            return self.answer_catch_all(turn, sentence)
        return super().answer_alone(turn, sentence)

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        text = self._as_typed(turn, sentence)
        for script in self._scripts:
            if (answer := script.answer(turn, sentence, text, specific=True)) is not None:
                return answer
        return None

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        """A script that writes as the client does has the first try."""
        text, scripts = self._as_typed(turn, sentence), self._scripts
        if len(scripts) > 1:
            alphabet = alphabet_of(text or " ")
            scripts = sorted(scripts, key=lambda script: script.alphabet != alphabet)
        for script in scripts:
            if (answer := script.answer(turn, sentence, text, specific=False)) is not None:
                return answer
        return None

    def _as_typed(self, turn: Turn, sentence: Sentence) -> str:
        text = turn.text if self._is_alone else sentence.text + sentence.mark
        if self._is_substituted and not self._is_alone and not turn.depth:
            # The bot's substitutions have been at the sentence, but not at the turn's text.
            typed = turn.scratch.get("eliza typed")
            if typed is None:
                typed = turn.scratch["eliza typed"] = turn.engine.normalizer.split(turn.text)
            if len(typed) == len(turn.sentences):
                text = "".join(typed[turn.position])
        turn.spend(5 + (len(text) >> 2))
        return text if text.isascii() else tidy(text).translate(_PLAIN_APOSTROPHES)

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        script = next(script for script in self._scripts if script.file == rule.file)
        return script.explain(turn, rule, self._as_typed(turn, sentence))

    def lint(self) -> Iterator[Problem]:
        for script in self._scripts:
            for rule_id, message in script.lint():
                rule = self._brain.rule(rule_id)
                yield Problem(rule.file, rule.line, "warning", message, "slow pattern")


def _open(notation: str, stored: Any) -> Script:
    if notation == "regex":
        from .regex_script import RegexScript

        return RegexScript(stored)
    from .keyword_script import KeywordScript

    return KeywordScript(stored)
