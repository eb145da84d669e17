"""XML AIML 1.0.1, 2.0 and 2.1."""

import re
from typing import TYPE_CHECKING

from ...knowledge.encoding import decode
from ...knowledge.sources import Source
from ..languages import Responder

if TYPE_CHECKING:
    from ..builder import BrainBuilder
    from ..engine import Engine

_XML = re.compile(r"\s*<(?:\?xml|!--|!doctype)|.*?<(?:\w+:)?(?:aiml|category)[\s>]", re.I | re.S)
_ARROW_LINE = re.compile(r"^[ \t]*--+>[ \t]*$", re.MULTILINE)


def is_xml(source: Source) -> bool:
    """The 1998 language uses the suffix `.aiml` too. Its paragraphs may well mention a tag."""
    text = decode(source.data[:65536])
    return bool(_XML.match(text)) and (text.lstrip()[0] == "<" or not _ARROW_LINE.search(text))


def claim(sources: list[Source]) -> list[Source]:
    written = [source for source in sources if source.path.suffix == ".aiml"]
    names = {source.path.name for source in written}
    if not written:
        others = sources if len(sources) == 1 else [s for s in sources if s.path.suffix == ".xml"]
        written = [s for s in others if "<category" in decode(s.data[:65536]).lower()]
    return [
        source
        for source in sources
        if (source in written and is_xml(source))
        or (source.path.name.endswith(".aiml.csv") and source.path.stem not in names)
    ]


def compile_rules(sources: list[Source], builder: "BrainBuilder") -> None:
    from .compiler import AimlCompiler

    AimlCompiler(builder).compile(sources)


def open_rules(engine: "Engine") -> Responder:
    from .responder import AimlResponder

    return AimlResponder(engine)
