"""Forms, which collect values over several turns."""

from ....knowledge.sources.files import Source
from ...brain.builder import BrainBuilder
from ...context import BotContext
from ...rule import Rule
from ..language import Language, Responder


class Forms(Language):
    suffixes = (".form.toml",)
    needs_meaning = True

    def compile(self, sources: list[Source], builder: BrainBuilder) -> None:
        from .compiler import compile_forms

        compile_forms(sources, builder)

    def open(self, bot: BotContext) -> Responder:
        from .responder import FormsResponder

        return FormsResponder(bot)

    def examples(self, rule: Rule) -> list[str]:
        return [rule.body] if rule.body else []


LANGUAGE = Forms()
