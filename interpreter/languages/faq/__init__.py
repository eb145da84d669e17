"""Sheets of questions and answers."""

import re

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ...rule import Rule
from ..language import Language, Responder

_KINDS = (".csv", ".tsv", ".xlsx", ".ods")
# Bots' folders hold other tables. Excel keeps a lock file, starting with ~$, beside an open one.
_NAMED_FAQ = re.compile(r"(?!~\$)(?:.*\.)?faq\.")


class Faq(Language):
    suffixes = tuple(f"faq{kind}" for kind in _KINDS)
    needs_meaning = True

    def reads(self, name: str) -> bool:
        return _is_table(name) and bool(_NAMED_FAQ.match(name))

    def claim(self, sources: list[Source]) -> list[Source]:
        # A table of any other name is among the sources only if it was given as the bot.
        return [source for source in sources if _is_table(source.path.name)]

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import compile_sheets

        compile_sheets(sources, builder)

    def open(self, bot: BotContext) -> Responder:
        from .responder import FaqResponder

        return FaqResponder(bot)

    def examples(self, rule: Rule) -> list[str]:
        return [rule.body[0]]


def _is_table(name: str) -> bool:
    return name.endswith(_KINDS) and not name.endswith(".aiml.csv")


LANGUAGE = Faq()
