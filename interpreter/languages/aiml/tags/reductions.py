"""Recursion back into the whole bot."""

from ..nodes import Attributes, Nodes
from .history import first_star
from .table import Aiml, Program, compile_nodes, operation


@operation("srai")
def srai(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    text = compile_nodes(children, aiml)
    if not isinstance(text, str):
        return lambda match: match.turn.reduce(text(match))
    sentences = aiml.normalizer.sentences(text)
    if len(sentences) > 1 or len(text) > 255:
        return lambda match: match.turn.reduce(text)
    sentence = sentences[0]
    return lambda match: match.turn.reduce_sentence(sentence)


@operation("sr")
def sr(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return lambda match: match.turn.reduce(first_star(match))
