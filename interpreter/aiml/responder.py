"""Answering a sentence with AIML rules: the bot's own, and those that clients taught."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...knowledge.problems import Problem
from ...normalize import Sentence
from ..brain import Rule
from ..languages import Responder
from ..turn import Turn
from . import tags
from .learning import LearnedTries
from .matcher import Match, walk
from .patterns import is_catch_all, punctuation_words, read_pattern
from .tables import LoadedTables
from .trie import RULE, SYMBOLIC, Trie, end_of

if TYPE_CHECKING:
    from ..engine import Engine

_UNKNOWN = Sentence(["UNKNOWN"], "unknown")
# Stands for an input with no words, so that `*` still answers it.
_SILENCE = [""]
_may_hold_symbol = re.compile(r"[^\w ,'\".:;!?()]").search


class AimlResponder(Responder):
    def __init__(self, engine: "Engine") -> None:
        self.engine = engine
        self.normalizer = engine.normalizer
        self.properties = engine.brain.properties
        self.tables = LoadedTables(engine.brain, engine.normalizer)
        self.root: Trie = engine.brain.part("aiml trie")
        self._learned = LearnedTries(self.root)
        self._loaded_rules = engine.brain.loaded_rules

    def answer_alone(self, turn: Turn, sentence: Sentence, specific: bool = False) -> str | None:
        rule, match = self.find(turn, sentence)
        if rule is None or (specific and self.is_catch_all(rule)):
            return None
        if turn.trace is None and not rule.fallback:
            turn.fired.append(rule)
        else:
            turn.fire(rule, sentence, tags.captures(match))
        if rule.program is None:
            cost, template = rule.body
            rule.program = cost, tags.compile_nodes(template, self)
        cost, program = rule.program
        if type(program) is str:
            return program
        turn.steps -= cost
        answer: str = program(match)
        return answer

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        return self.answer_alone(turn, sentence, specific=True)

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        return self.answer_alone(turn, sentence)

    def find(self, turn: Turn, sentence: Sentence) -> tuple[Rule | None, Match]:
        root = self.root
        if turn.learned or turn.record.learned or self.engine.shared:
            root = self._learned.trie_for(turn)
        found = None
        if sentence.spans is not None and SYMBOLIC in root:
            found, match = self._find_with_symbols(root[SYMBOLIC], turn, sentence)
        if not found:
            match = Match(self, turn, sentence, sentence.words or _SILENCE)
            found = walk(root, 0, match)
        if type(found) is int:
            found = self._loaded_rules.get(found) or self.engine.brain.rule(found)
        return found, match

    def _find_with_symbols(self, trie: Trie, turn: Turn, sentence: Sentence) -> tuple[Any, Any]:
        readings = []
        if not sentence.words:
            marks = punctuation_words(sentence.text)
            readings.append(Sentence(marks, " ".join(marks)))
        if _may_hold_symbol(sentence.text):
            turn.spend(len(sentence.text) >> 1)
            readings.append(self.normalizer.with_symbols(sentence.text))
        for reading in readings:
            match = Match(self, turn, reading, reading.words)
            if found := walk(trie, 0, match):
                return found, match
        return None, None

    def is_catch_all(self, rule: Rule) -> bool:
        return rule.fallback and is_catch_all(*_segments(rule))

    def that(self, turn: Turn) -> Sentence:
        if turn.that is None:
            history = turn.record.history
            that = self.normalizer.last_sentence(history[-1][1]) if history else None
            turn.that = that or _UNKNOWN
        return turn.that

    def topic(self, turn: Turn) -> Sentence:
        text = turn.get("topic")
        if not text:
            return _UNKNOWN
        turn.steps -= len(text) >> 1
        topic = self.normalizer.phrase(text)
        return topic if topic.words else _UNKNOWN

    def lint(self) -> Iterable[Problem]:
        from .lint import AimlLint

        return AimlLint(self).problems()

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        given = {"input": sentence, "that": self.that(turn), "topic": self.topic(turn)}
        written = (rule.pattern, rule.that, rule.topic)
        for (part, actual), pattern in zip(given.items(), written, strict=True):
            trie: Trie = {}
            end_of(trie, [read_pattern(pattern)])[RULE] = True
            if SYMBOLIC in trie:
                found = self._find_with_symbols(trie[SYMBOLIC], turn, actual)[0]
            else:
                found = walk(trie, 0, Match(self, turn, actual, actual.words or _SILENCE))
            if not found:
                return f"the {part} is {actual.normalized!r}, and the rule needs {pattern!r}"
        return None


def _segments(rule: Rule) -> tuple[Any, Any, Any]:
    return read_pattern(rule.pattern), read_pattern(rule.that), read_pattern(rule.topic)
