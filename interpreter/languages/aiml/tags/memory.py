"""Predicates, which the client's record keeps, and variables, which last for one template."""

from collections.abc import Callable

from ....markup.tags import collapse
from ..matcher import Match
from ..nodes import Attributes, Nodes, walk
from .queries import tuple_values
from .table import Aiml, Program, Run, attribute, compile_nodes, content, operation


def reader(
    attributes: Attributes, aiml: Aiml, with_defaults: bool = True
) -> Callable[[Match], str | None]:
    """Reads the predicate or variable that the attributes name. None means unset."""
    if "name" in attributes:
        name = attribute(attributes, "name", aiml)
        return lambda match: match.turn.get(name(match), with_defaults)
    variable = attribute(attributes, "var", aiml)
    return lambda match: match.variables.get(variable(match)) if match.variables else None


@operation("get", attributes="name var tuple")
def get(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    if "tuple" in attributes:
        return tuple_values(attributes, aiml)
    read = reader(attributes, aiml)
    default = aiml.properties.get("default-get", "")

    def run(match: Match) -> str:
        value = read(match)
        if value is None:
            return default
        kept = match.turn.kept_fallbacks
        if kept is not None and value in kept:
            if value:
                match.turn.fallback = True
            else:
                match.turn.dead_end = True
        return value

    return run


@operation("set", attributes="name var")
def set_(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    value_of = content(children, aiml)
    if any(node[0] in ("srai", "sr", "get") for node in walk(children)):
        value_of = _keeping_fallbacks(value_of)
    written = attributes.get("name")
    name = written.strip() if isinstance(written, str) else ""
    store = None if isinstance(written, str) else _storing(attributes, aiml)
    is_pronoun = name in aiml.tables.pronouns

    def run(match: Match) -> str:
        value = collapse(value_of(match))
        if len(value) > 255:
            match.turn.spend(len(value) >> (6 if value.isascii() else 2))
        if store is None:
            match.turn.set(name, value)
        else:
            store(match, value)
        return name if is_pronoun else value

    return run


def _keeping_fallbacks(value_of: Run) -> Run:
    """Note a value that came from a catch-all or from no rule, in case <get> speaks it."""

    def run(match: Match) -> str:
        turn = match.turn
        fallback, dead_end = turn.fallback, turn.dead_end
        turn.fallback = turn.dead_end = False
        value = value_of(match)
        if turn.fallback or (turn.dead_end and not value.strip()):
            turn.kept_fallbacks = {*(turn.kept_fallbacks or ()), collapse(value)}
            turn.spend(len(turn.kept_fallbacks))
        turn.fallback, turn.dead_end = turn.fallback or fallback, turn.dead_end or dead_end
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
