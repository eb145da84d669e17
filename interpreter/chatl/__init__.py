"""CHAT-L: topics of keyword patterns, with gambits and follow-ups."""

from typing import TYPE_CHECKING

from ...knowledge.sources import Source
from ..languages import Responder

if TYPE_CHECKING:
    from ..builder import BrainBuilder
    from ..engine import Engine


def claim(sources: list[Source]) -> list[Source]:
    return [source for source in sources if source.path.suffix == ".chatl"]


def compile_rules(sources: list[Source], builder: "BrainBuilder") -> None:
    from .compiler import ChatlCompiler

    ChatlCompiler(builder).compile(sources)


def open_rules(engine: "Engine") -> Responder:
    from .responder import ChatlResponder

    return ChatlResponder(engine)
