"""What the bot knows about itself, and its maps."""

from functools import cache

from ..matcher import Match
from ..nodes import Attributes, Nodes
from .table import Aiml, Program, attribute, operation, words


@operation("bot", attributes="name")
def bot(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    properties = aiml.properties
    default = properties.get("default-property", "")
    if isinstance(fixed := attributes.get("name", ""), str):
        return properties.get(fixed.strip().lower(), default)
    name = attribute(attributes, "name", aiml)
    return lambda match: properties.get(name(match).lower(), default)


@operation("map", attributes="name")
def map_(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    name, key = attribute(attributes, "name", aiml), words(children, aiml)
    default = aiml.properties.get("default-map", "")

    def run(match: Match) -> str:
        match.turn.spend(4)
        value = aiml.tables.look_up(name(match).lower(), key(match))
        return default if value is None else value

    return run


@operation("id", is_empty=True)
def id_(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return lambda match: match.turn.client


@operation("size", is_empty=True)
def size(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return str(aiml.bot.brain.part("aiml size"))


@operation("vocabulary")
def vocabulary(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return str(aiml.bot.brain.part("aiml vocabulary"))


@operation("version", is_empty=True)
def version(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return _version()


@operation("program", is_empty=True)
def program(attributes: Attributes, children: Nodes, aiml: Aiml) -> Program:
    return f"Dinah {_version()}"


@cache
def _version() -> str:
    from importlib import metadata

    return metadata.version("dinah")
