"""ELIZA, in Weizenbaum's notation, in Hayden's, and in regular expressions (`*.eliza.toml`)."""

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ..language import Language, Responder
from .notations import is_published_script


class Eliza(Language):
    suffixes = (".eliza", ".eliza.toml")

    def claim(self, sources: list[Source]) -> list[Source]:
        return [s for s in sources if self.reads(s.path.name) or is_published_script(s)]

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import compile_scripts

        compile_scripts(sources, builder)

    def open(self, bot: BotContext) -> Responder:
        from .responder import ElizaResponder

        return ElizaResponder(bot)


LANGUAGE = Eliza()
