"""The paragraph language of the 1998 ALICE."""

from typing import TYPE_CHECKING

from ..languages import Responder
from .files import claim

if TYPE_CHECKING:
    from ...knowledge.sources import Source
    from ..builder import BrainBuilder
    from ..engine import Engine

__all__ = ["claim", "compile_rules", "open_rules"]


def compile_rules(sources: "list[Source]", builder: "BrainBuilder") -> None:
    from .compiler import ClassicCompiler

    ClassicCompiler(builder).compile(sources)


def open_rules(engine: "Engine") -> Responder:
    from .responder import ClassicResponder

    return ClassicResponder(engine)
