"""A template as the brain stores it: tuples whose first item is their kind.

("text", text, clings_left, clings_right)    what the author wrote, HTML already read
("tag", parts)                               an HTML tag with statements in its attributes
("string", text)                             a string or integer constant
("call", name, arguments, line)              a function, or one of the two named constants
("ifeq", arguments, then, otherwise)
("randomsent", choices), ("randomeval", choices), ("narration", nodes)
"""

from collections.abc import Iterator
from typing import Any

Node = tuple[Any, ...]
Nodes = list[Node]


def walk(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        yield node
        match node:
            case ("tag" | "narration", inner) | ("call", _, inner, _):
                yield from walk(inner)
            case ("ifeq", *parts) | ("randomsent" | "randomeval", parts):
                for part in parts:
                    yield from walk(part)


def calls(nodes: Nodes, name: str) -> Iterator[tuple[str | None, int]]:
    """For each call of a function: its last argument, if that is a constant, and its line."""
    for node in walk(nodes):
        if node[:2] == ("call", name):
            argument = node[2][-1]
            yield (argument[1] if argument[0] == "string" else None), node[3]
