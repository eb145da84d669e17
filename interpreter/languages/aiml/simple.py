"""The categories that most of a large bot is made of, read without an XML parser.

Such a category is a pattern, and a text or one reduction, in plain ASCII. This takes an eighth off
ALICE's cold start in benchmarks/start.py.
"""

import re

from .nodes import Node
from .reader import Category
from .scanner import Piece

_TEXT = r"[ -%'-;=?-~]"  # Printable, without & < >.
_SIMPLE = re.compile(
    rf"<category>[ \t\n]*<pattern>({_TEXT}++)</pattern>[ \t\n]*<template>"
    rf"(?:<srai>((?:{_TEXT}++|<star/>)++)</srai>|({_TEXT}++))</template>[ \t\n]*</category>"
)
_STAR = re.compile("(<star/>)")


def read_simple(piece: Piece) -> Category | None:
    found = _SIMPLE.fullmatch(piece.xml)
    if found is None:
        return None
    pattern, reduction, text = found.groups()
    template: list[Node]
    if reduction is None:
        template = [" ".join(text.split())] if text.strip() else []
    else:
        parts = _STAR.split(re.sub("  +", " ", reduction) if "  " in reduction else reduction)
        children: list[Node] = [
            ("star", {}, []) if part == "<star/>" else part for part in parts if part
        ]
        template = [("srai", {}, children)]
    return Category(
        piece.line, [pattern], [], [] if piece.topic is None else [piece.topic], template
    )
