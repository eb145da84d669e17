"""What was said: wildcards, and earlier inputs and replies."""

import re
import sys
from collections.abc import Callable

from .....normalize.spelling import spelled
from ....markup.tags import collapse
from ....turn import reading_cost
from ..matcher import INPUT, THAT, TOPIC, Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Operation, Program, Run, attribute, operation

_INDEX = re.compile(r"\s*(\d{1,6})\s*(?:,\s*(\d{1,6}|\*)\s*)?")


def captured(match: Match, span: tuple[int, int]) -> str:
    sentence = match.sentence
    if span[0] == span[1]:
        return match.aiml.properties.get("nullstar", "")
    if len(sentence.text) > 255:
        match.turn.spend(len(sentence.text) >> 5)
    return spelled(sentence, span[0], span[1]) if sentence.words else sentence.text


def captures(match: Match) -> list[str]:
    """For the trace, which must cost the turn nothing, or a traced turn would not be the same."""
    steps = match.turn.steps
    match.turn.steps = sys.maxsize
    texts = [captured(match, span) for span in reversed(match.spans)]
    match.turn.steps = steps
    return texts


def first_star(match: Match) -> str:
    return captured(match, match.spans[-1]) if match.spans else ""


def _star(level: int) -> Callable[[Match, int, int], str]:
    def read(match: Match, number: int, _: int) -> str:
        while match.level < level:
            match = match.context()
        # A that or topic of `*` alone is not walked, so it leaves no span.
        spans = match.spans or ([(0, len(match.words))] if level != INPUT else [])
        return captured(match, spans[-number]) if 0 < number <= len(spans) else ""

    return read


def _input(match: Match, number: int, _: int) -> str:
    turn = match.turn
    sentences = turn.sentences[: turn.position + 1]
    for request, _reply in reversed(turn.record.history):
        if len(sentences) >= number:
            break
        turn.spend(5 + reading_cost(request))
        sentences = match.aiml.normalizer.sentences(request) + sentences
    return sentences[-number].text if 0 < number <= len(sentences) else ""


def _exchange(side: int) -> Callable[[Match, int, int], str]:
    def read(match: Match, number: int, _: int) -> str:
        history = match.turn.record.history
        return collapse(history[-number][side]) if 0 < number <= len(history) else ""

    return read


def _that(match: Match, number: int, sentence: int) -> str:
    reply = _exchange(1)(match, number, 0)
    if not sentence:
        return reply
    match.turn.spend(5 + reading_cost(reply))
    sentences = [text for text, _ in match.aiml.normalizer.split(reply) if text]
    return sentences[-sentence] if sentence <= len(sentences) else ""


def _numbers(index: str) -> tuple[int, int]:
    """An index "m" or "m,n". The second number is 0 for "m,*", which is every sentence."""
    found = _INDEX.fullmatch(index or "1")
    if found is None:
        return 0, 1
    return int(found[1]), 0 if found[2] == "*" else int(found[2] or 1)


def _indexed(read: Callable[[Match, int, int], str]) -> Operation:
    def build(attributes: Attributes, children: Nodes, aiml: Aiml) -> Run:
        written = attributes.get("index", "")
        if isinstance(written, str):
            first, second = _numbers(written)
            return lambda match: read(match, first, second)
        index = attribute(attributes, "index", aiml)
        return lambda match: read(match, *_numbers(index(match)))

    return build


_numbered_star = _indexed(_star(INPUT))


@operation("star", attributes="index")
def star(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return _numbered_star(attributes, children, aiml) if attributes else first_star


operation("thatstar", attributes="index")(_indexed(_star(THAT)))
operation("topicstar", attributes="index")(_indexed(_star(TOPIC)))
operation("input", attributes="index", is_empty=True)(_indexed(_input))
operation("request", attributes="index", is_empty=True)(_indexed(_exchange(0)))
operation("response", attributes="index", is_empty=True)(_indexed(_exchange(1)))
operation("that", attributes="index")(_indexed(_that))
