"""The paragraph language of the 1998 ALICE."""

from ....knowledge.clients.records import LearnedRule
from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ..language import Language, Responder
from .files import LISTING, is_prose, is_written_in_classic, side_files


class Classic(Language):
    suffixes = (".alice", ".aiml")
    last_duplicate_wins = True

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import ClassicCompiler

        ClassicCompiler(builder).compile(sources)

    def open(self, bot: BotContext) -> Responder:
        from .responder import ClassicResponder

        return ClassicResponder(bot)

    def claim(self, sources: list[Source]) -> list[Source]:
        return [*side_files(sources, LISTING), *filter(is_written_in_classic, sources)]

    def claim_leftovers(self, sources: list[Source]) -> list[Source]:
        return list(filter(is_prose, sources))

    def can_hold(self, rule: LearnedRule) -> bool:
        return rule.language not in ("classic", "gossip") or isinstance(rule.template, str)


LANGUAGE = Classic()
