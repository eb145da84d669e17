"""Predicates, which the client's record keeps, and variables, which last for one template."""

from collections.abc import Callable

from ....markup.tags import collapse
from ..matcher import Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Program, attribute, compile_nodes, content, operation


def reader(
    attributes: Attributes, aiml: Aiml, with_defaults: bool = True
) -> Callable[[Match], str | None]:
    """Reads the predicate or variable that the attributes name. None means unset."""
    if "name" in attributes:
        name = attribute(attributes, "name", aiml)
        return lambda match: match.turn.get(name(match), with_defaults)
    variable = attribute(attributes, "var", aiml)
    return lambda match: match.variables.get(variable(match)) if match.variables else None


@operation("get", attributes="name var")
def get(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    read = reader(attributes, aiml)
    default = aiml.properties.get("default-get", "")

    def run(match: Match) -> str:
        value = read(match)
        return default if value is None else value

    return run


@operation("set", attributes="name var")
def set_(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    value_of = content(children, aiml)
    written = attributes.get("name")
    name = written.strip() if isinstance(written, str) else ""
    store = None if isinstance(written, str) else _storing(attributes, aiml)

    def run(match: Match) -> str:
        value = collapse(value_of(match))
        if len(value) > 255:
            match.turn.spend(len(value) >> (6 if value.isascii() else 2))
        if store is None:
            match.turn.set(name, value)
        else:
            store(match, value)
        return value

    return run


def _storing(attributes: Attributes, aiml: Aiml) -> Callable[[Match, str], None]:
    """For a variable, or a predicate whose name is computed."""
    if "name" in attributes:
        name = attribute(attributes, "name", aiml)
        return lambda match, value: match.turn.set(name(match), value)
    variable = attribute(attributes, "var", aiml)

    def store(match: Match, value: str) -> None:
        match.variables = {**(match.variables or {}), variable(match): value}

    return store


@operation("think")
def think(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    effects = compile_nodes([node for node in children if not isinstance(node, str)], aiml)
    if isinstance(effects, str):
        return ""

    def run(match: Match) -> str:
        # A catch-all whose words are thrown away has not answered the client.
        turn = match.turn
        fallback, dead_end = turn.fallback, turn.dead_end
        effects(match)
        turn.fallback, turn.dead_end = fallback, dead_end
        return ""

    return run
