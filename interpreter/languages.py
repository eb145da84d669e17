"""What a rule language provides, and the list of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from ..knowledge.problems import Problem
from ..knowledge.sources import Source
from ..normalize import Sentence
from .rule import Rule

if TYPE_CHECKING:
    from .builder import BrainBuilder
    from .engine import Engine
    from .turn import Turn

# Each is a subpackage. This is the default order in which they are offered a sentence.
LANGUAGES = ("chatl", "aiml", "classic", "eliza")

Answer = Callable[["Turn", Sentence], str | None]


class Responder(ABC):
    """One language's rules, loaded. It keeps nothing about any client: that is in the turn.

    An answer of None passes the sentence on. Before answering, call `turn.fire`.
    """

    # Alone in a bot, it is given the whole input as typed, as one sentence.
    reads_whole_input = False

    @abstractmethod
    def answer_specific(self, turn: "Turn", sentence: Sentence) -> str | None: ...

    @abstractmethod
    def answer_catch_all(self, turn: "Turn", sentence: Sentence) -> str | None: ...

    def answer_alone(self, turn: "Turn", sentence: Sentence) -> str | None:
        """Used when the bot has no other language."""
        answer = self.answer_specific(turn, sentence)
        return self.answer_catch_all(turn, sentence) if answer is None else answer

    def answerer(self) -> Answer:
        """`answer_alone`, or a quicker way to the same."""
        return self.answer_alone

    def finish(self, turn: "Turn", responses: list[str]) -> list[str]:
        """A last look at the reply to each sentence, whichever language gave it."""
        return responses

    def lint(self) -> Iterable[Problem]:
        """The problems that are too slow to look for at every compile."""
        return ()

    def explain(self, turn: "Turn", rule: Rule, sentence: Sentence) -> str | None:
        """Why the rule does not match the sentence, or None if it does."""
        return "another rule answered first, or its pattern does not match"

    def state_for(self, rule: Rule) -> dict[str, Any]:
        """What a new client's state must hold for a sample input to reach the rule."""
        return {}


class Language(Protocol):
    """The functions of a language's subpackage."""

    def claim(self, sources: list[Source]) -> list[Source]:
        """Those of a bot's files that are written in this language."""

    def compile_rules(self, sources: list[Source], builder: "BrainBuilder") -> None: ...

    def open_rules(self, engine: "Engine") -> Responder: ...


def language(name: str) -> Language:
    return cast(Language, import_module(f"{__package__}.{name}"))
