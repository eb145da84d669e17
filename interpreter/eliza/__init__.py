"""ELIZA, in Weizenbaum's notation (`*.eliza`) and in regular expressions (`*.eliza.toml`)."""

from typing import TYPE_CHECKING

from ...knowledge.sources import Source
from ..languages import Responder

if TYPE_CHECKING:
    from ..builder import BrainBuilder
    from ..engine import Engine


def claim(sources: list[Source]) -> list[Source]:
    return [source for source in sources if source.path.name.endswith((".eliza", ".eliza.toml"))]


def compile_rules(sources: list[Source], builder: "BrainBuilder") -> None:
    from .compiler import compile_scripts

    compile_scripts(sources, builder)


def open_rules(engine: "Engine") -> Responder:
    from .responder import ElizaResponder

    return ElizaResponder(engine)
