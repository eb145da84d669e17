"""A bot's rules as the reports show them."""

import re
from functools import lru_cache
from typing import Any, Self

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.rule import Rule
from ...normalize import Normalizer

# A word that no bot has a rule for, and what each AIML wildcard needs at the least.
STAND_IN = "SOMEWORDS"
WILDCARDS = {"*": STAND_IN, "_": STAND_IN, "^": "", "#": ""}

_NOT_WORDS = re.compile(r"<set\b.*?</set>|<[^<>]*>|~\w+|\\\w|(?<!\S)[_$]", re.IGNORECASE)
_AIML_MARKUP = re.compile("[<$]")
_words = Normalizer().words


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


def is_set(context: str) -> bool:
    return context not in ("", "*")


def literal_words(rule: Rule) -> list[str]:
    """The words that a rule's pattern spells out, in any of the languages."""
    if rule.language == "aiml" and not _AIML_MARKUP.search(rule.pattern):
        return [word for word in rule.pattern.split() if word not in WILDCARDS]
    return _words(_NOT_WORDS.sub(" ", rule.pattern))


@lru_cache(maxsize=4)
def rules_of(engine: Engine) -> list[Rule]:
    return list(engine.brain.rules())


def example_of(pattern: str) -> str:
    """A text that an AIML pattern of words and wildcards matches."""
    words = (WILDCARDS.get(word, word.lstrip("$\\")) for word in pattern.split())
    return " ".join(filter(None, words))
