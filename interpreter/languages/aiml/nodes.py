"""The shape of a template, as the brain and learned rules store it.

A node is text, or (tag, attributes, children). An attribute is text, or a list of nodes where the
author wrote it as an element. Learned rules keep this shape as JSON, so it is a stored format.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, TypeAlias

Attributes: TypeAlias = dict[str, "str | Nodes"]
TagNode: TypeAlias = tuple[str, Attributes, "Nodes"]
Node: TypeAlias = str | TagNode
Nodes: TypeAlias = Sequence[Node]


def from_json(stored: Any) -> Nodes:
    """Raises ValueError unless `stored` has the shape of a template."""
    if not isinstance(stored, list | tuple):
        raise ValueError("not a list of nodes")
    nodes: list[Node] = []
    for node in stored:
        match node:
            case str():
                nodes.append(node)
            case [str(tag), dict(given), children]:
                attributes = {
                    k: v if isinstance(v, str) else from_json(v) for k, v in given.items()
                }
                nodes.append((tag, attributes, from_json(children)))
            case _:
                raise ValueError("not a node")
    return nodes


def tags_in(nodes: Nodes) -> list[TagNode]:
    return [node for node in nodes if not isinstance(node, str)]


def text_of(nodes: Nodes) -> str | None:
    """None unless all the nodes are text."""
    texts = [node for node in nodes if isinstance(node, str)]
    return "".join(texts) if len(texts) == len(nodes) else None


def walk(nodes: Nodes, *, into_learn: bool = True) -> Iterator[TagNode]:
    """Every element, outermost first, those inside attributes included."""
    for node in nodes:
        if not isinstance(node, str):
            yield node
            if into_learn or node[0] not in ("learn", "learnf"):
                for inner in (*node[1].values(), node[2]):
                    if not isinstance(inner, str):
                        yield from walk(inner, into_learn=into_learn)


def cost(nodes: Nodes) -> int:
    """The most steps that one evaluation takes, loops, reductions and long texts aside."""
    total = 0
    for node in nodes:
        if not isinstance(node, str):
            tag, attributes, children = node
            total += 1
            for value in attributes.values():
                total += 1 if isinstance(value, str) else cost(value)
            if tag in ("random", "condition") and children and is_item(children[0]):
                items = tags_in(children)
                tests = sum(cost([("", item[1], ())]) for item in items if item[1])
                total += tests + max(cost(item[2]) for item in items)
            elif children:
                total += cost(children)
    return total


def height(nodes: Nodes) -> int:
    """How deep the tags nest."""
    inners = (inner for node in tags_in(nodes) for inner in (*node[1].values(), node[2]))
    return max((1 + height(inner) for inner in inners if not isinstance(inner, str)), default=0)


def is_item(node: Node) -> bool:
    return not isinstance(node, str) and node[0] == "li"


def as_xml(nodes: Nodes) -> str:
    """For a person to read."""
    pieces = []
    for node in nodes:
        if isinstance(node, str):
            pieces.append(escape(node, quote=False))
        elif node[0] == "eval":
            pieces.append(as_xml(node[2]))
        else:
            tag = node[0].rpartition(":")[2]
            plain = "".join(f' {k}="{escape(v)}"' for k, v in node[1].items() if isinstance(v, str))
            computed: Nodes = [(k, {}, v) for k, v in node[1].items() if not isinstance(v, str)]
            content = as_xml([*computed, *node[2]])
            pieces.append(f"<{tag}{plain}>{content}</{tag}>" if content else f"<{tag}{plain}/>")
    return "".join(pieces)
