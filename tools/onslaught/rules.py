"""A bot's rules as the reports show them."""

from functools import lru_cache
from typing import Any, Self

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.languages.registry import languages
from ...interpreter.rule import Rule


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
    return languages()[rule.language].literal_words(rule)


@lru_cache(maxsize=4)
def rules_of(engine: Engine) -> list[Rule]:
    return list(engine.brain.rules())
