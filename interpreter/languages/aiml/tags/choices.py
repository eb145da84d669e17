"""Choosing among items: at random, or by the value of a predicate."""

import re
from collections.abc import Callable
from typing import Any

from .....normalize.words import find_words, tidy
from ....markup.rendering import plain
from ....turn import reading_cost
from ...comparisons import COMPARISONS, compare
from ..matcher import Match
from ..nodes import Attributes, Nodes, TagNode, cost, is_item, tags_in, walk
from .memory import reader
from .table import Aiml, Program, Run, attribute, compile_nodes, operation

Test = Callable[[Match], bool]

_WILDCARD = re.compile(r"(?<!\S)([*_^#])(?!\S)")
# Stands in a value for any number of words. A "*" or "_" is one word, then this.
_GAP = None


class _Items(dict[int, Program]):
    """Items, each compiled when it is first chosen: a list may have thousands."""

    def __init__(self, items: list[TagNode], aiml: Aiml) -> None:
        self._items, self._aiml = items, aiml

    def __missing__(self, number: int) -> Program:
        program = self[number] = compile_nodes(self._items[number][2], self._aiml)
        return program


@operation("random")
def random(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    if not (listed := tags_in(children)):
        return ""
    items, numbers = _Items(listed, aiml), range(len(listed))

    def run(match: Match) -> str:
        item = items[match.turn.choose(numbers)]
        return item if isinstance(item, str) else item(match)

    return run


@operation("condition", attributes="name var value gt gte lt lte")
def condition(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    has_items = bool(children) and is_item(children[0])
    listed: list[TagNode] = tags_in(children) if has_items else [("li", attributes, children)]
    items = _Items(listed, aiml)
    subject: Attributes = {key: attributes[key] for key in ("name", "var") if key in attributes}
    tests: list[tuple[int, Test]] = []
    otherwise = None
    for number, (_, given, _) in enumerate(listed):
        named = given if "name" in given or "var" in given else subject
        if any(key in COMPARISONS for key in given):
            tests.append((number, _comparison(named, given, aiml)))
        elif "value" in given:
            tests.append((number, _test(named, given, aiml)))
        elif otherwise is None:
            otherwise = number

    def run_once(match: Match) -> str:
        chosen = otherwise
        for number, test in tests:
            if test(match):
                chosen = number
                break
        item = "" if chosen is None else items[chosen]
        return item if isinstance(item, str) else item(match)

    if not any(node[0] == "loop" for node in walk(children, into_learn=False)):
        return run_once
    return _looping(run_once, 5 + cost([("condition", attributes, children)]))


def _looping(run_once: Run, steps: int) -> Run:
    def run(match: Match) -> str:
        outer, match.loops = match.loops, True
        texts = []
        while match.loops:
            match.loops = False
            texts.append(run_once(match))
            match.turn.spend(steps + (len(texts[-1]) >> 4))
        match.loops = outer
        # Each round is a word or more of its own, as in the specification's counting example.
        return " ".join(texts)

    return run


@operation("li", attributes="name var value gt gte lt lte")
def item(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return compile_nodes(children, aiml)


@operation("loop")
def loop(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    def run(match: Match) -> str:
        match.loops = True
        return ""

    return run


def _comparison(subject: Attributes, item: Attributes, aiml: Aiml) -> Test:
    """All of an item's bounds must hold, so that two of them make a range."""
    read = reader(subject, aiml)
    bounds = [(key, attribute(item, key, aiml)) for key in COMPARISONS if key in item]
    equals = _test(subject, item, aiml) if "value" in item else None

    def test(match: Match) -> bool:
        is_within = all(compare(key, read(match), bound(match)) for key, bound in bounds)
        return is_within and (equals is None or equals(match))

    return test


def _test(subject: Attributes, item: Attributes, aiml: Aiml) -> Test:
    read = reader(subject, aiml)
    default = aiml.properties.get("default-get", "")
    written = item["value"]

    def actual(match: Match) -> list[str]:
        value = read(match)
        if value and not (len(value) < 40 and value.isascii() and value.isalnum()):
            match.turn.spend(2 + reading_cost(value))
        return _comparable(default if value is None else value)

    if not isinstance(written, str):
        # A computed value may be a client's words, so a * in it is only a character.
        computed = attribute(item, "value", aiml)
        return lambda match: actual(match) == _comparable(computed(match))
    if written.strip() == "*":
        given = reader(subject, aiml, with_defaults=False)
        return lambda match: (given(match) or default).lower() != default.lower()
    parts = _WILDCARD.split(written)
    if len(parts) == 1 or written.strip() in ("#", "^"):
        wanted = _comparable(written)
        return lambda match: actual(match) == wanted
    pattern: list[Any] = []
    for number, part in enumerate(parts):
        pattern += _comparable(part) if number % 2 == 0 else [""] * (part in "*_") + [_GAP]
    return lambda match: _fits(pattern, actual(match))


def _comparable(text: str) -> list[str]:
    """Letter case and punctuation aside. Signs count, so that -1 is not 1."""
    if text.isalnum() and text.isascii():
        return [text.upper()]
    text = tidy(plain(text))
    return find_words(text, {}, symbols=True)[0] or text.split()


def _fits(pattern: list[Any], words: list[str]) -> bool:
    reached = {0}
    for wanted in pattern:
        if wanted is _GAP:
            reached = set(range(min(reached), len(words) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(words) and wanted in ("", words[at])}
        if not reached:
            return False
    return len(words) in reached
