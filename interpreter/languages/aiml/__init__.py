"""XML AIML 1.0.1, 2.0 and 2.1."""

import re

from ....knowledge.clients.records import LearnedRule
from ....knowledge.sources.encoding import decode
from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ...rule import Rule
from ..language import Language, Responder
from .nodes import from_json
from .patterns import WILDCARDS, example_of

_XML = re.compile(r"\s*<(?:\?xml|!--|!doctype)|.*?<(?:\w+:)?(?:aiml|category)[\s>]", re.I | re.S)
_ARROW_LINE = re.compile(r"^[ \t]*--+>[ \t]*$", re.MULTILINE)


def is_xml(source: Source) -> bool:
    """The 1998 language uses the suffix `.aiml` too. Its paragraphs may well mention a tag."""
    text = decode(source.data[:65536])
    return bool(_XML.match(text)) and (text.lstrip()[0] == "<" or not _ARROW_LINE.search(text))


class Aiml(Language):
    suffixes = (".aiml", ".aiml.csv")
    last_duplicate_wins = True
    # `_` and `#` come before words.
    catch_alls_can_outrank = True

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import AimlCompiler

        AimlCompiler(builder).compile(sources)

    def open(self, bot: BotContext) -> Responder:
        from .responder import AimlResponder

        return AimlResponder(bot)

    def claim(self, sources: list[Source]) -> list[Source]:
        written = [source for source in sources if source.path.suffix == ".aiml"]
        names = {source.path.name for source in written}
        if not written:
            others = (
                sources if len(sources) == 1 else [s for s in sources if s.path.suffix == ".xml"]
            )
            written = [s for s in others if "<category" in decode(s.data[:65536]).lower()]
        return [
            source
            for source in sources
            if (source in written and is_xml(source))
            or (source.path.name.endswith(".aiml.csv") and source.path.stem not in names)
        ]

    def examples(self, rule: Rule) -> list[str]:
        needs_more = (rule.that, rule.topic) != ("*", "*") or "</" in rule.pattern
        return [] if needs_more else [example_of(rule.pattern)]

    def literal_words(self, rule: Rule) -> list[str]:
        if "<" in rule.pattern or "$" in rule.pattern:
            return super().literal_words(rule)
        return [word for word in rule.pattern.split() if word not in WILDCARDS]

    def can_hold(self, rule: LearnedRule) -> bool:
        try:
            return rule.language != "aiml" or from_json(rule.template) is not None
        except (ValueError, RecursionError):
            return False


LANGUAGE = Aiml()
