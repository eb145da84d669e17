"""A bot's rules as the reports show them."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, Self

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.languages.registry import languages
from ...interpreter.rule import Rule
from ...knowledge.english import small_words

# Two questions may differ only in these, so here they are not small.
SMALL_WORDS = small_words.SMALL_WORDS.difference("WHAT WHEN WHERE WHICH WHO WHY HOW NO NOT".split())


class RuleName(msgspec.Struct, frozen=True, order=True):
    file: str
    line: int
    pattern: str
    that: str
    topic: str

    @classmethod
    def of(cls, rule: Rule, **more: Any) -> Self:
        return cls(rule.file, rule.line, rule.pattern, rule.that, rule.topic, **more)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def shown(self) -> str:
        context = (("that", self.that), ("topic", self.topic))
        return self.pattern + "".join(f" <{tag}> {text}" for tag, text in context if is_set(text))

    def __str__(self) -> str:
        return f"{self.shown} ({self.place})"


def is_set(context: str) -> bool:
    return context not in ("", "*")


def literal_words(rule: Rule) -> list[str]:
    language = languages().get(rule.language)  # "Did you mean" has none.
    return language.literal_words(rule) if language else []


def telling_words(words: Sequence[str]) -> Sequence[str]:
    """Small words alone must not make DO YOU HAVE WIFI like DO YOU HAVE PARKING."""
    return [word for word in words if word not in SMALL_WORDS] or words


def entry_of(rule: Rule) -> Hashable:
    """Equal for the wordings of one answer in a sheet, of which meaning may fire any."""
    return rule.body[1:] if rule.language == "faq" else rule.id


@lru_cache(maxsize=4)
def rules_of(engine: Engine) -> list[Rule]:
    return list(engine.brain.rules())


def out_of_scope(engine: Engine) -> set[str]:
    """The keys of the inputs that the author has filed under no answer."""
    return {engine.normalizer.whole(text).key for text in engine.brain.part("out of scope")}
