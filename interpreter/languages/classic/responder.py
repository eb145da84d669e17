"""Answering a sentence with paragraphs: by pattern, by what was taught, or by keyword."""

from collections.abc import Callable, Iterator
from functools import cache

from ....knowledge.clients.records import LearnedRule
from ....knowledge.sources.problems import Problem
from ....normalize import Sentence, english
from ....normalize.person import swap_person
from ....normalize.substitutions import swapper
from ...context import BotContext
from ...markup.tags import map_text
from ...rule import Rule
from ...turn import OutOfBudget, Turn
from ..language import Responder
from .capitals import Capitals
from .evaluation import Scope
from .functions import FUNCTIONS, star2
from .keywords import best_hits, keywords
from .nodes import Nodes, calls
from .patterns import PatternSet, compile_pattern, match_end, subject
from .taught import Lessons, as_rule

# The paragraphs being evaluated, which `search()` must not find again.
_RUNNING = "classic running"
_FIRST_PERSON = ("I", "I am", "I have", "I'm", "me", "my", "mine", "myself")
_THIRD_PERSON = [pair for pair in english.PERSON2 if pair[0] in _FIRST_PERSON]


class ClassicResponder(Responder):
    functions = FUNCTIONS

    def __init__(self, bot: BotContext) -> None:
        self._brain = brain = bot.brain
        # The count of literals, the rule and the pattern, best first.
        patterns: list[tuple[int, int, str]] = brain.part("classic patterns")
        self._specific = [entry for entry in patterns if entry[0]]
        self._specific_set = PatternSet([pattern for *_, pattern in self._specific])
        self._catch_alls = [entry for entry in patterns if not entry[0]]
        self._catch_all_set = PatternSet([pattern for *_, pattern in self._catch_alls])
        self._size: int = brain.part("classic size")
        self._files: dict[str, str] = brain.part("classic files")
        spellings = brain.part("classic spellings")
        self._capitals = Capitals(spellings) if spellings else None
        self._lessons = Lessons(bot.normalizer)
        self._part = cache(brain.part)
        self.swaps: Callable[[str], Callable[[str], str]] = cache(self._swaps)

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        place = self._specific_set.first(turn, subject(sentence))
        literals, rule_id, _ = (0, 0, "") if place is None else self._specific[place]
        learned = None
        for taught in reversed(self._lessons.of(turn)):
            if (column := taught.column(turn, sentence.words)) and column[0] >= literals:
                literals, _, learned = column
        if learned:
            return _recite(turn, learned, sentence)
        return self._evaluate(turn, self._brain.rule(rule_id), sentence) if rule_id else None

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        place = self._catch_all_set.first(turn, subject(sentence))
        if place is not None:
            return self._evaluate(turn, self._brain.rule(self._catch_alls[place][1]), sentence)
        answer = self.search(turn, sentence, sentence)
        turn.fallback |= answer is not None
        return answer

    def search(
        self, turn: Turn, query: Sentence, sentence: Sentence, is_nested: bool = False
    ) -> str | None:
        """Evaluate the paragraph that best matches the query's keywords, if there is one."""
        if not (words := keywords(query.words)):
            return None
        lessons = self._lessons.of(turn)
        turn.spend(sum(len(rule.shown) for rule in turn.learned) + 300 * bool(turn.learned))
        indexes = [self._brain.db, *(taught.index for taught in lessons)]
        size = self._size + sum(len(taught.texts) for taught in lessons)
        running = [(0, rule_id) for rule_id in turn.scratch.get(_RUNNING, ())]
        hits = best_hits(turn, indexes, size, words, running)
        turn.note(f"search for {' '.join(words):.200}: {len(hits)} found")
        if not hits:
            return None
        place, number = turn.choose(hits)
        details = {"searched_for": " ".join(words), "near_equals": str(len(hits) - 1)}
        turn.depth += is_nested
        try:
            if place:
                return _recite(turn, lessons[place - 1].texts[number], sentence, details)
            return self._evaluate(turn, self._brain.rule(number), sentence, details)
        finally:
            turn.depth -= is_nested

    def _evaluate(
        self, turn: Turn, rule: Rule, sentence: Sentence, details: dict[str, str] | None = None
    ) -> str:
        if rule.program is None:
            pattern, template = rule.body
            paragraph = template if isinstance(template, int) else rule.id
            rule.program = pattern, paragraph, self._brain.body(paragraph)[1]
        pattern, paragraph, template = rule.program
        scope = Scope(self, turn, sentence, pattern)
        captures = []
        if turn.trace is not None and not details:
            steps = turn.steps  # Asking for a trace must not change the turn.
            captures = list(filter(None, [star2(scope)]))
            turn.steps = steps
        turn.fire(rule, sentence, captures, details)
        running = turn.scratch.setdefault(_RUNNING, [])
        running.append(paragraph)
        try:
            return scope.run(template)
        finally:
            running.pop()

    def paragraphs_in(self, file: str) -> list[Nodes]:
        name = self._files.get(file.strip().lower())
        return [] if name is None else self._part(f"classic file {name}")

    def _swaps(self, table: str) -> Callable[[str], str]:
        if own := self._brain.substitutions.get(table):
            return swapper(own).apply
        return swap_person if table == "person" else swapper(_THIRD_PERSON).apply

    def finish(self, turn: Turn, responses: list[str]) -> list[str]:
        if self._capitals is None:
            return responses
        turn.spend(sum(map(len, responses)) >> 2)
        return [map_text(response, self._capitals.apply) for response in responses]

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        pattern, text = rule.body[0], subject(sentence)
        if not pattern:
            return "the paragraph has no pattern, so only search() finds it"
        if match_end(turn, compile_pattern(pattern), text) is None:
            return f"{pattern!r} is not found in {text.decode()!r}"
        return None

    def lint(self, blank_turn: Callable[[], Turn]) -> Iterator[Problem]:
        """Try each constant that `sr()` is given, as a new client would."""
        try_text = cache(lambda text: _fault_in_reducing(blank_turn(), text))
        for rule in self._brain.rules():
            if rule.language == "classic" and not isinstance(template := rule.body[1], int):
                for text, line in calls(template, "sr"):
                    if text is not None and (fault := try_text(text[:1000])):
                        message = f"sr({text[:80]!r}) {fault[0]}"
                        yield Problem(rule.file, line, "warning", message, fault[1])


def _fault_in_reducing(turn: Turn, text: str) -> tuple[str, str] | None:
    try:
        turn.reduce(text)
    except (OutOfBudget, RecursionError) as error:
        return f"runs {turn.describe_runaway(error)}", "cycle"
    return None if turn.fired else ("reaches no rule", "dead end")


def _recite(
    turn: Turn, learned: LearnedRule, sentence: Sentence, details: dict[str, str] | None = None
) -> str:
    """What a client taught is text, and is never evaluated."""
    turn.fire(as_rule(learned), sentence, (), details)
    return str(learned.template)
