"""Saying which part of a pattern a sentence fails."""

from ....normalize import Sentence
from . import nodes
from .matcher import Matcher
from .nodes import ALL, ANY, GAP, NOT, ROW, TEST, Node

_SIGNS = {nodes.STAR: "*", nodes.REST: "*", nodes.START: "<", nodes.END: ">"}


def explain_pattern(node: Node, matcher: Matcher, sentence: Sentence) -> str | None:
    if matcher.holds(node):
        return None
    kind, text = node[0], repr(sentence.normalized)
    if kind in (ALL, ROW):
        reasons = (explain_pattern(child, matcher, sentence) for child in node[1:])
        out_of_order = f"{text} has the parts of {_written(node)}, but not placed like that"
        return next(filter(None, reasons), out_of_order)
    if (TEST, nodes.PREDICATE) in (node[:2], node[1][:2] if kind == NOT else ()):
        return f"the condition {_written(node)} does not hold"
    if kind == NOT:
        return f"{text} has {_written(node[1])}, which the rule forbids"
    if kind == TEST:
        return f"{text} fails the test {_written(node)}"
    return f"{text} has {'none of' if kind == ANY else 'no'} {_written(node)}"


def _written(node: Node) -> str:
    kind = node[0]
    if kind in (ANY, ALL):
        return f"({(' ' if kind == ANY else ' AND ').join(map(_written, node[1:]))})"
    if kind == ROW:
        parts = " NEXT ".join("THEN" if child[0] == GAP else _written(child) for child in node[1:])
        return f"({parts.replace('NEXT THEN NEXT', 'THEN')})"
    if kind == NOT:
        return f"NOT {_written(node[1])}"
    if node[:2] == (TEST, nodes.PREDICATE):
        return "$" + "".join(node[2])
    if kind == TEST:
        return f"%{node[1]}={node[2]}".rstrip("=")
    if kind in (nodes.WORD, nodes.SET, nodes.SYMBOL):
        return str(node[1]).lower()
    return _SIGNS.get(kind) or f"%{node[-1]}"
