"""Reading the tags in a template's output into a tree, and the plain text of that tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .tags import (
    BLOCK_HTML,
    END,
    FIELD,
    HIDDEN_HTML,
    OPEN,
    TAG,
    VOID_HTML,
    collapse,
    restore_space,
)

# Reductions can nest markup without end. Tags deeper than this are left out.
_DEEPEST = 40
_BREAKS = re.compile(" *\n *")
# Stands between blocks, where any number of them in a row make one line break.
EDGE = "\0"
_EDGES = re.compile(f" *{EDGE}[ {EDGE}]*")


class Element(NamedTuple):
    name: str
    attributes: dict[str, str]
    children: "list[Element | str]"

    def named(self, name: str) -> "list[Element]":
        return [c for c in self.children if isinstance(c, Element) and c.name == name]


Content = list[Element | str]


def parse(text: str) -> Content:
    stack = [Element("", {}, [])]
    for number, piece in enumerate(TAG.split(text)):
        if number % 2 == 0:
            if piece:
                stack[-1].children.append(piece)
            continue
        name, *fields = piece[1:].removesuffix(END).split(FIELD)
        if piece[0] != OPEN:
            depths = [depth for depth, element in enumerate(stack) if element.name == name]
            del stack[max(1, depths[-1]) if depths else len(stack) :]
        elif len(stack) <= _DEEPEST:
            element = Element(name, dict(zip(fields[::2], fields[1::2], strict=False)), [])
            stack[-1].children.append(element)
            if name.removeprefix("html:") not in VOID_HTML:
                stack.append(element)
    return stack[0].children


def text_of(content: Content, spell_media: Callable[[Element], str | None] | None = None) -> str:
    """`spell_media` gives the text of a rich media element, or None to use its content."""
    text = _flatten(content, spell_media)
    if EDGE in text:
        text = _EDGES.sub("\n", text)
    if " \n" in text or "\n " in text:
        text = _BREAKS.sub("\n", text)
    return restore_space(collapse(text))


def _flatten(content: Content, spell_media: Callable[[Element], str | None] | None) -> str:
    pieces = []
    for child in content:
        if isinstance(child, str):
            pieces.append(child)
            continue
        family, _, name = child.name.partition(":")
        if family == "oob" or (family == "html" and name in HIDDEN_HTML):
            continue
        spelled = spell_media(child) if spell_media and family == "media" else None
        inner = _flatten(child.children, spell_media) if spelled is None else spelled
        if family != "html":
            pieces.append(inner)
        elif name == "br":
            pieces.append("\n")
        elif name in BLOCK_HTML:
            pieces.append(EDGE + inner + EDGE)
        else:
            pieces.append(f" {inner} " if name in ("td", "th") else inner)
    return "".join(pieces)
