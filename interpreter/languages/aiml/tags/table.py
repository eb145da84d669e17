"""Turning a template into closures, through the table of tags."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ....markup.media import VALUE
from ....markup.rendering import plain
from ....markup.tags import closing, collapse, opening
from ....turn import reading_cost
from ..matcher import Match
from ..nodes import Attributes, Node, Nodes, TagNode

if TYPE_CHECKING:
    from ..rules import AimlRules

Aiml: TypeAlias = "AimlRules"
Run = Callable[[Match], str]
# A text stands for itself.
Program = str | Run
Operation = Callable[[Attributes, Nodes, "AimlRules"], Program]


class Tag(NamedTuple):
    build: Operation
    # Those that may also be written as child elements.
    attributes: tuple[str, ...]
    # It takes no content, so inside <oob> one that has some is data under the same name.
    is_empty: bool


# Every AIML template tag.
TAGS: dict[str, Tag] = {}

_ADDRESSES = ("media:url", "media:link", "media:image", "media:video")
# What these give inside an address is the author's to spell, slashes and all.
_AUTHORED = ("bot", "map", "srai", "sr", "think", "loop")


def operation(
    *names: str, attributes: str = "", is_empty: bool = False
) -> Callable[[Operation], Operation]:
    def enter(build: Operation) -> Operation:
        TAGS.update(dict.fromkeys(names, Tag(build, tuple(attributes.split()), is_empty)))
        return build

    return enter


def compile_nodes(nodes: Nodes, aiml: Aiml) -> Program:
    parts: list[Program] = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif tag := TAGS.get(node[0]):
            parts.append(tag.build(node[1], node[2], aiml))
        else:
            parts.append(marked_up(node, aiml))
    if len(parts) <= 1:
        return parts[0] if parts else ""

    def run(match: Match) -> str:
        text = ""
        for part in parts:
            text += part if isinstance(part, str) else part(match)
            if len(text) > 255:
                # Text can double at every step, so its growth is work like any other.
                match.turn.spend(len(text) >> 8)
        return text

    return run


def marked_up(node: TagNode, aiml: Aiml) -> Program:
    """HTML, media and actions are not run: they pass into the reply."""
    given = {key: value for key, value in node[1].items() if isinstance(value, str)}
    children = [_as_value(child) for child in node[2]] if node[0] in _ADDRESSES else node[2]
    return compile_nodes([opening(node[0], given), *children, closing(node[0])], aiml)


def _as_value(node: Node) -> Node:
    """A part of an address, marked for percent-encoding if it may hold a client's text."""
    if isinstance(node, str) or node[0] in _AUTHORED:
        return node
    if node[0] in ("random", "condition", "li"):
        return node[0], node[1], [_as_value(child) for child in node[2]]
    return (VALUE, {}, [node]) if node[0] in TAGS else node


def runnable(program: Program) -> Run:
    if isinstance(program, str):
        return lambda match: program
    return program


def content(nodes: Nodes, aiml: Aiml) -> Run:
    return runnable(compile_nodes(nodes, aiml))


def words(nodes: Nodes, aiml: Aiml) -> Run:
    """Content without markup or spare white space, for an operation that reads it."""
    run = content(nodes, aiml)

    def run_plainly(match: Match) -> str:
        text = run(match)
        match.turn.spend(reading_cost(text))
        return collapse(plain(text))

    return run_plainly


def attribute(attributes: Attributes, name: str, aiml: Aiml, default: str = "") -> Run:
    value = attributes.get(name, default)
    return runnable(value.strip()) if isinstance(value, str) else words(value, aiml)
