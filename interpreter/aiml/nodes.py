"""The shape of a template, as the brain and learned rules store it.

A node is text, or (tag, attributes, children). An attribute is text, or a list of nodes where the
author wrote it as an element. Learned rules keep this shape as JSON, so it is a stored format.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

Node = Any
Nodes = Sequence[Node]
Attributes = dict[str, Any]

_INDEX = ("index",)
_VARIABLE = ("name", "var")
_DATE = ("format", "jformat", "locale", "timezone")

# Every AIML template tag, with the attributes that may also be written as child elements.
TAGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys("star thatstar topicstar that input request response".split(), _INDEX),
    **dict.fromkeys("person person2 gender".split(), _INDEX),
    **dict.fromkeys(("get", "set"), _VARIABLE),
    **dict.fromkeys(("condition", "li"), (*_VARIABLE, "value")),
    **dict.fromkeys(("bot", "map"), ("name",)),
    "sraix": ("service", "bot", "botid", "host", "default", "hint", "apikey", "limit"),
    "date": _DATE,
    "interval": (*_DATE, "style", "from", "to"),
    "system": ("timeout",),
    **dict.fromkeys(
        "srai sr think random loop learn learnf eval normalize denormalize formal uppercase oob "
        "lowercase sentence explode first rest id size vocabulary program version gossip".split(),
        (),
    ),
}


def walk(nodes: Nodes, *, into_learn: bool = True) -> Iterator[tuple[str, Attributes, Nodes]]:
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
                tests = sum(cost([("", child[1], ())]) for child in children if child[1])
                total += tests + max(cost(child[2]) for child in children)
            elif children:
                total += cost(children)
    return total


def height(nodes: Nodes) -> int:
    """How deep the tags nest."""
    elements = (node for node in nodes if not isinstance(node, str))
    inners = (inner for node in elements for inner in (*node[1].values(), node[2]))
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
