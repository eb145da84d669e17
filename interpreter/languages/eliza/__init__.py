"""ELIZA, in Weizenbaum's notation (`*.eliza`) and in regular expressions (`*.eliza.toml`)."""

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ..language import Language, Responder


class Eliza(Language):
    suffixes = (".eliza", ".eliza.toml")

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import compile_scripts

        compile_scripts(sources, builder)

    def open(self, bot: BotContext) -> Responder:
        from .responder import ElizaResponder

        return ElizaResponder(bot)


LANGUAGE = Eliza()
