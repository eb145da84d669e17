"""CHAT-L: topics of keyword patterns, with gambits and follow-ups."""

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ..language import Language, Responder


class Chatl(Language):
    suffixes = (".chatl",)

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import ChatlCompiler

        ChatlCompiler(builder).compile(sources)

    def open(self, bot: BotContext) -> Responder:
        from .responder import ChatlResponder

        return ChatlResponder(bot)

    def fingerprint(self, sources: list[Source]) -> bytes:
        from ....knowledge.english import lexicon

        return lexicon.fingerprint()


LANGUAGE = Chatl()
