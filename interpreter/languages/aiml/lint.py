"""The faults that show only in the whole bot: reductions, shadowed rules, missing tables."""

import re
from collections.abc import Callable, Iterator

from ....knowledge.sources.problems import Problem, did_you_mean
from ....normalize import Sentence
from ...rule import Rule, event_in
from ...turn import OutOfBudget, Turn
from .inline_sets import is_inline
from .matcher import Match, walk
from .nodes import Nodes, text_of
from .nodes import walk as walk_nodes
from .patterns import DOLLAR, SETS, Key, is_symbol, is_word, read_pattern
from .rules import AimlRules, rule_is_catch_all
from .tables import BUILT_IN_MAPS, BUILT_IN_SETS

# A word that no pattern holds, for a wildcard to take.
_ANY_WORD = "QZXANYWORD"


class AimlLint:
    def __init__(self, aiml: AimlRules, blank_turn: Callable[[], Turn]) -> None:
        self._blank_turn = blank_turn
        self._aiml = aiml
        self._bot = aiml.bot
        # For each rule, the rules that it always reduces to.
        self._reductions: dict[int, list[int]] = {}
        self._reported_names: set[tuple[str, str]] = set()
        # Where the context decides, a reduction may reach a rule that it does not reach here.
        self._contextual: set[str] = set()

    def problems(self) -> Iterator[Problem]:
        rules = [rule for rule in self._bot.brain.rules() if rule.language == "aiml"]
        self._contextual = {rule.pattern for rule in rules if (rule.that, rule.topic) != ("*", "*")}
        for rule in rules:
            template = rule.body[1]
            findings = [
                *self._missing_names(rule, template),
                *self._shadowing(rule),
                *self._dead_ends(rule, template),
            ]
            for message, kind in findings:
                yield Problem(rule.file, rule.line, "warning", message, kind)
        yield from self._cycles()

    def _missing_names(self, rule: Rule, template: Nodes) -> Iterator[tuple[str, str]]:
        tables = self._aiml.tables
        known = {
            "set": (*tables.set_names, *BUILT_IN_SETS),
            "map": (*tables.map_names, *BUILT_IN_MAPS),
            "property": self._aiml.properties,
        }
        written = f"{rule.pattern} {rule.that} {rule.topic}"
        used = [
            ("set", name) for name in re.findall("<set>(.*?)</set>", written) if not is_inline(name)
        ]
        for tag, attributes, _ in walk_nodes(template):
            if tag in ("map", "bot") and isinstance(name := attributes.get("name"), str):
                used.append(("map" if tag == "map" else "property", name.strip().lower()))
        for kind, name in used:
            if name not in known[kind] and (kind, name) not in self._reported_names:
                # Every rule that needs a set is lost. A property is one thing to mend.
                if kind != "set":
                    self._reported_names.add((kind, name))
                hint = did_you_mean(name, sorted(known[kind]))
                yield f"there is no {kind} named {name!r}{hint}", f"missing {kind}"

    def _shadowing(self, rule: Rule) -> Iterator[tuple[str, str]]:
        """A rule can never fire if it loses even the inputs that suit it best."""
        segments = [read_pattern(part) for part in (rule.pattern, rule.that, rule.topic)]
        if event_in(rule.pattern) or any(
            SETS in keys or any(map(is_symbol, keys)) for keys in segments
        ):
            return
        winner = None
        for width in (1, 0, 2, 5):
            winner = self._winner(*(_example(keys, width) for keys in segments))
            if winner is None or winner.id == rule.id:
                return
        if winner and not _passes_it_on(winner):
            message = f"{rule.pattern} never fires: {winner.pattern} ({winner.ref}) always wins"
            yield message, "never fires"

    def _winner(self, said: Sentence, that: Sentence, topic: Sentence) -> Rule | None:
        turn = self._turn()
        turn.that = that
        turn.predicates["topic"] = topic.text
        try:
            found = walk(self._aiml.root, 0, Match(self._aiml, turn, said, said.words))
        except OutOfBudget:
            return None
        return self._bot.brain.rule(found) if found else None

    def _dead_ends(self, rule: Rule, template: Nodes) -> Iterator[tuple[str, str]]:
        elements = list(walk_nodes(template, into_learn=False))
        sets_topic = any(
            tag == "set" and given.get("name") == "topic" for tag, given, _ in elements
        )
        for node in elements:
            if node[0] != "srai" or not (text := text_of(node[2])):
                continue
            for sentence in self._aiml.normalizer.sentences(text):
                try:
                    target, _ = self._aiml.find(self._turn(rule), sentence)
                except OutOfBudget:
                    continue
                if target and not rule_is_catch_all(target):
                    if not sets_topic and node in template:
                        self._reductions.setdefault(rule.id, []).append(target.id)
                elif not sets_topic and self._is_dead_end(sentence):
                    reached = "only a catch-all" if target else "no rule"
                    yield f"<srai>{sentence.text:.60}</srai> reaches {reached}", "dead-end srai"

    def _is_dead_end(self, sentence: Sentence) -> bool:
        if sentence.normalized in self._contextual:
            return False
        try:
            return self._bot.has_one_stage or self._turn().answer_specific(sentence) is None
        except OutOfBudget:
            return False

    def _turn(self, rule: Rule | None = None) -> Turn:
        """A fresh client's turn, in the context that a rule asks for."""
        turn = self._blank_turn()
        if rule is not None and (rule.that, rule.topic) != ("*", "*"):
            turn.that = _example(read_pattern(rule.that), 1)
            turn.predicates["topic"] = _example(read_pattern(rule.topic), 1).text
        return turn

    def _cycles(self) -> Iterator[Problem]:
        finished: set[int] = set()
        for start in self._reductions:
            path = {start: iter(self._reductions[start])} if start not in finished else {}
            while path:
                last = next(reversed(path))
                target = next(path[last], None)
                if target is None:
                    finished.add(last)
                    del path[last]
                elif target in path:
                    ids = list(path)[list(path).index(target) :]
                    cycle = [self._bot.brain.rule(rule_id) for rule_id in (*ids, target)]
                    message = f"srai cycle: {' -> '.join(rule.pattern for rule in cycle):.300}"
                    yield Problem(cycle[0].file, cycle[0].line, "warning", message, "srai cycle")
                elif target not in finished:
                    path[target] = iter(self._reductions.get(target, ()))


def _example(keys: list[Key], width: int) -> Sentence:
    """An input that fits a pattern, each wildcard taking `width` words or the least it may."""
    words: list[str] = []
    for key in keys:
        if is_word(key):
            words.append(key)
        elif key not in (DOLLAR, SETS):
            words += [_ANY_WORD] * max(width, key in read_pattern("* _"))
    return Sentence(words, " ".join(words))


def _passes_it_on(winner: Rule) -> bool:
    """A rule that sets a topic and asks again does let the others fire."""
    tags = [(tag, given.get("name")) for tag, given, _ in walk_nodes(winner.body[1])]
    return ("set", "topic") in tags and any(tag in ("sr", "srai") for tag, _ in tags)
