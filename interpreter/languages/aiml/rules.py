"""Finding the category that answers a sentence, and running its template."""

import re
from typing import Any, Final

from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule, event_pattern
from ...turn import OutOfBudget, Turn, reading_cost
from .detours import trie_without_circles
from .learning import LearnedTries
from .matcher import Match, walk
from .nodes import height
from .patterns import is_catch_all, punctuation_words, read_pattern
from .tables import LoadedTables
from .tags.history import captures
from .tags.table import compile_nodes
from .trie import SYMBOLIC, Trie

_UNKNOWN: Final = Sentence(["UNKNOWN"], "unknown")
# Stands for an input with no words, so that `*` still answers it.
_SILENCE: Final = [""]
_may_hold_symbol: Final = re.compile(r"[^\w ,'\".:;!?()]").search
# Bounds the stack: the tags that may be open at once, over all the reductions past the first few.
_SHALLOW: Final = 8
_OPEN_TAGS: Final = 2000
# Bots repeat their replies, so the normal forms of this many short ones are kept.
_THATS_KEPT: Final = 5000


class Template:
    def __init__(self, rule: Rule, aiml: "AimlRules") -> None:
        cost, nodes = rule.body
        self.cost: int = cost
        self.program = compile_nodes(nodes, aiml)
        # Measured when it first matters.
        self.height = 0


class AimlRules:
    """The bot's own categories, and those that clients taught."""

    def __init__(self, bot: BotContext) -> None:
        self.bot = bot
        self.normalizer = bot.normalizer
        self.properties: dict[str, str] = bot.brain.properties
        self.tables = LoadedTables(bot.brain, bot.normalizer)
        self.root: Trie = bot.brain.part("aiml trie")
        self._learned = LearnedTries(self.root)
        self._loaded_rules: dict[int, Rule] = bot.brain.loaded_rules
        self._thats: dict[str, Sentence] = {}

    def answer(self, turn: Turn, sentence: Sentence, takes_catch_alls: bool = False) -> str | None:
        rule, match = self.find(turn, sentence)
        if rule is None:
            return None
        if turn.trace is None and not rule.fallback:
            turn.fired.append(rule)
        elif not (takes_catch_alls or self.bot.has_one_stage) and rule_is_catch_all(rule):
            return None
        else:
            turn.fire(rule, sentence, () if turn.trace is None else captures(match))
        return self._run(turn, rule, match)

    def answer_event(self, turn: Turn, name: str) -> str | None:
        """Only the event's own branch of the trie is searched, so no wildcard can take it."""
        key = event_pattern(name)
        match = Match(self, turn, Sentence([key], ""), [key])
        if key not in self.root or not (found := walk({key: self.root[key]}, 0, match)):
            return None
        rule = self.bot.brain.rule(found)
        turn.fire(rule, match.sentence)
        return self._run(turn, rule, match)

    def _run(self, turn: Turn, rule: Rule, match: Match) -> str:
        template: Template | None = rule.program
        if template is None:
            template = rule.program = Template(rule, self)
        program = template.program
        if isinstance(program, str):
            return program
        turn.steps -= template.cost
        if turn.depth < _SHALLOW:
            return program(match)
        template.height = template.height or height(rule.body[1])
        turn.open_tags += template.height
        try:
            if turn.open_tags > _OPEN_TAGS:
                raise OutOfBudget(f"more than {_OPEN_TAGS} tags open at once")
            return program(match)
        finally:
            turn.open_tags -= template.height

    def find(self, turn: Turn, sentence: Sentence) -> tuple[Rule | None, Match]:
        root = self.root
        if turn.learned or turn.record.learned or self.bot.shared:
            root = self._learned.trie_for(turn)
        if turn.circles:
            root = trie_without_circles(self, root, turn, sentence)
        found, match = self.search(root, turn, sentence)
        if isinstance(found, int):
            found = self._loaded_rules.get(found) or self.bot.brain.rule(found)
        return found, match

    def search(self, root: Trie, turn: Turn, sentence: Sentence) -> tuple[Any, Match]:
        """Patterns that hold symbols come first, since they ask for more."""
        if sentence.spans is not None and SYMBOLIC in root:
            for reading in self._symbolic_readings(turn, sentence):
                match = Match(self, turn, reading, reading.words)
                if found := walk(root[SYMBOLIC], 0, match):
                    return found, match
        match = Match(self, turn, sentence, sentence.words or _SILENCE)
        return walk(root, 0, match), match

    def _symbolic_readings(self, turn: Turn, sentence: Sentence) -> list[Sentence]:
        readings = []
        if not sentence.words:
            marks = punctuation_words(sentence.text)
            readings.append(Sentence(marks, " ".join(marks)))
        if _may_hold_symbol(sentence.text):
            turn.spend(reading_cost(sentence.text))
            readings.append(self.normalizer.with_symbols(sentence.text))
        return readings

    def that(self, turn: Turn) -> Sentence:
        that = turn.that
        if that is None:
            history = turn.record.history
            reply: str = history[-1][1] if history else ""
            that = self._thats.get(reply)
            if that is None:
                that = self.normalizer.last_sentence(reply) or _UNKNOWN
                if len(self._thats) >= _THATS_KEPT:
                    self._thats.clear()
                if len(reply) < 256:
                    self._thats[reply] = that
            turn.that = that
        return that

    def topic(self, turn: Turn) -> Sentence:
        text = turn.get("topic")
        if not text:
            return _UNKNOWN
        turn.steps -= reading_cost(text)
        topic = self.normalizer.phrase(text)
        return topic if topic.words else _UNKNOWN


def rule_is_catch_all(rule: Rule) -> bool:
    written = rule.pattern, rule.that, rule.topic
    return rule.fallback and is_catch_all(*[read_pattern(part) for part in written])
