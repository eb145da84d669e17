"""Running a template."""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ....normalize import Sentence
from ...markup.rendering import plain
from ...turn import Turn
from .narration import begin_narration
from .nodes import Node, Nodes

# Punctuation that takes no space before it. ".NET" and ":-)" do take one.
_PUNCTUATION = re.compile(r"[,!?)\]}…。、，！？।॥؟،]|\.(?!\w)|[:;](?!\S)")


class Function(NamedTuple):
    run: Callable[..., str]
    # How many arguments it may be given.
    counts: tuple[int, ...]
    # It evaluates its arguments itself, to tell what the author wrote from what is computed.
    takes_nodes: bool = False


class ClassicBot(Protocol):
    """What a template can reach besides its turn. The responder provides it."""

    functions: dict[str, Function]
    swaps: Callable[[str], Callable[[str], str]]

    def paragraphs_in(self, file: str) -> list[Nodes]: ...

    def search(
        self, turn: Turn, query: Sentence, sentence: Sentence, is_nested: bool
    ) -> str | None: ...


class Scope:
    """One evaluation of one paragraph."""

    __slots__ = ("classic", "pattern", "sentence", "turn")

    def __init__(self, classic: ClassicBot, turn: Turn, sentence: Sentence, pattern: str) -> None:
        self.classic = classic
        self.turn = turn
        self.sentence = sentence
        self.pattern = pattern

    def run(self, nodes: Nodes) -> str:
        """Pieces join with a space, and none comes before punctuation."""
        pieces: list[str] = []
        clings = True
        for node in nodes:
            if not (piece := self.value(node).strip()):
                continue
            is_text = node[0] == "text"
            if not (clings or (is_text and node[2]) or _PUNCTUATION.match(piece)):
                pieces.append(" ")
            elif pieces and pieces[-1].endswith((".", "!", "?")) and piece[:2] in (".", ". "):
                piece = piece[1:]  # The statement brought its own end mark.
            pieces.append(piece)
            clings = node[3] if is_text else node[0] == "tag"
        return "".join(pieces)

    def value(self, node: Node) -> str:
        value = _HANDLERS[node[0]](self, node)
        self.turn.spend(2 + (len(value) >> 5))
        return value

    def run_silently(self, nodes: Nodes) -> str:
        """For text that the client never sees: a catch-all in it does not make a fallback."""
        turn = self.turn
        flags = turn.fallback, turn.dead_end
        value = self.run(nodes)
        turn.fallback, turn.dead_end = flags
        return value

    def words(self, text: str) -> Sentence:
        if text == self.sentence.text:
            self.turn.spend(len(text) >> 4)
            return self.sentence
        self.turn.spend(5 + (len(text) >> 1))
        return self.turn.bot.normalizer.phrase(plain(text))


def _call(scope: Scope, node: Node) -> str:
    function = scope.classic.functions[node[1]]
    return function.run(scope, *(node[2] if function.takes_nodes else map(scope.value, node[2])))


def _tag(scope: Scope, node: Node) -> str:
    return "".join(p[1] if p[0] == "text" else plain(scope.value(p)).strip() for p in node[1])


def _ifeq(scope: Scope, node: Node) -> str:
    first, second = (scope.words(scope.run_silently([argument])).words for argument in node[1])
    return scope.run(node[2] if first == second else node[3])


def _randomsent(scope: Scope, node: Node) -> str:
    chosen = scope.turn.choose(range(len(node[1])))
    values = [
        (scope.run if at == chosen else scope.run_silently)(c) for at, c in enumerate(node[1])
    ]
    return values[chosen]


_HANDLERS: dict[str, Callable[[Scope, Node], str]] = {
    "text": lambda scope, node: node[1],
    "string": lambda scope, node: node[1],
    "tag": _tag,
    "call": _call,
    "ifeq": _ifeq,
    "randomsent": _randomsent,
    "randomeval": lambda scope, node: scope.run(scope.turn.choose(node[1])),
    "narration": lambda scope, node: begin_narration(scope.turn, scope.run(node[1])),
}
