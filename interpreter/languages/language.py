"""What a rule language declares. See "Adding a language" in docs/architecture.md."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from ...knowledge.clients.records import ClientRecord, LearnedRule
from ...knowledge.sources.files import Source
from ...knowledge.sources.problems import Problem
from ...normalize import Normalizer, Sentence
from ..brain.builder import BrainBuilder
from ..context import BotContext
from ..rule import Rule
from ..turn import Turn

# In an example, stands for what a wildcard takes. No bot has a rule for it.
ANY_WORDS = "SOMEWORDS"

_NOT_WORDS = re.compile(r"<(set|event)\b.*?</\1>|<[^<>]*>|~\w+|\\\w|(?<!\S)[_$]", re.IGNORECASE)
_words = Normalizer().words


class Responder:
    """One language's rules, loaded. It keeps nothing about any client: that is in the turn.

    An answer of None passes the sentence on. Before answering, call `turn.fire`.
    """

    # Alone in a bot, it is given the whole input as typed, as one sentence.
    reads_whole_input = False

    def intercept(self, turn: Turn) -> str | None:
        """Offered the client's whole input before any rule is, whatever the languages' order."""
        return None

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        return None

    def answer_message(self, turn: Turn, message: Sentence) -> str | None:
        """Offered an input of several sentences, as one, before they are answered singly."""
        return None

    def answer_catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        return None

    def answer_event(self, turn: Turn, name: str) -> str | None:
        return None

    def finish(self, turn: Turn, responses: list[str]) -> list[str]:
        """A last look at the reply to each sentence, whichever language gave it."""
        return responses

    def lint(self, blank_turn: Callable[[], Turn]) -> Iterable[Problem]:
        """The problems that are too slow to look for at every compile."""
        return ()

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        """Why the rule does not match the sentence, or None if it does."""
        return "another rule answered first, or its pattern does not match"

    def record_for(self, rule: Rule) -> ClientRecord:
        """A client in the context that the rule needs, from whom a sample input can reach it."""
        return ClientRecord()


class Language(ABC):
    # How the names of its files end, in lower case.
    suffixes: tuple[str, ...]
    # Whether one of its catch-alls can take a sentence from a specific rule.
    catch_alls_can_outrank = False
    # Whether a bot that uses it matches by meaning, unless its settings say otherwise.
    needs_meaning = False
    # Of two rules with one pattern, whether the one that is read later answers.
    last_duplicate_wins = False

    @abstractmethod
    def compile(self, sources: list[Source], builder: BrainBuilder) -> None: ...

    @abstractmethod
    def open(self, bot: BotContext) -> Responder: ...

    def reads(self, name: str) -> bool:
        """Whether a file of this name, in lower case, is worth reading from a bot's folder."""
        return name.endswith(self.suffixes)

    def claim(self, sources: list[Source]) -> list[Source]:
        """Those of a bot's files that are written in this language."""
        return [source for source in sources if self.reads(source.path.name)]

    def claim_leftovers(self, sources: list[Source]) -> list[Source]:
        """What it makes of a bot in which no language has claimed a file."""
        return []

    def fingerprint(self, sources: list[Source]) -> bytes:
        """Whatever besides the bot's files and the language's own code decides how they compile."""
        return b""

    def examples(self, rule: Rule) -> list[str]:
        """Inputs that the rule's pattern matches for any client. They may hold ANY_WORDS."""
        return []

    def literal_words(self, rule: Rule) -> list[str]:
        """The words that the rule's pattern spells out, in normal form."""
        return _words(_NOT_WORDS.sub(" ", rule.pattern))

    def can_hold(self, rule: LearnedRule) -> bool:
        """False for an imported rule that would fail its client's later turns."""
        return True
