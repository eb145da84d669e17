"""The one normalizer that serves input, patterns, that, topic and reductions."""

import re

from .english import CONTRACTIONS
from .sentence import Sentence
from .splitting import END_MARKS, Splitter
from .substitutions import Substitutions, Table
from .words import Contractions, find_words, tidy

_is_plain = re.compile("[A-Za-z0-9 ]*").fullmatch


class Normalizer:
    """A table of substitutions replaces the built-in English contractions."""

    def __init__(self, substitutions: Table | None = None, end_marks: str = END_MARKS) -> None:
        self._substitutions = None if substitutions is None else Substitutions(substitutions)
        self._contractions: Contractions = CONTRACTIONS if substitutions is None else {}
        self._has_no_contraction = frozenset(self._contractions).isdisjoint
        self._end_marks = end_marks
        self._splitter = Splitter(end_marks)

    def sentences(self, text: str) -> list[Sentence]:
        """At least one sentence. It has no words only if the whole text has none."""
        if self._substitutions is not None:
            text = self.substitute(text)
        # Most lines are one sentence of plain ASCII words.
        body = text.rstrip(self._end_marks)
        if _is_plain(body):
            words = body.upper().split()
            if words and self._has_no_contraction(words):
                return [Sentence(words, body.strip(), text[len(body) :])]
        text = tidy(text)
        sentences = [self._sentence(*part) for part in self._splitter.split(text)]
        return [sentence for sentence in sentences if sentence.words] or [
            Sentence([], text, "", [])
        ]

    def last_sentence(self, text: str) -> Sentence | None:
        """The last of `sentences` that has words, without the work of reading the others."""
        for part in reversed(self._splitter.split(self.substitute(text))):
            if (sentence := self._sentence(*part)).words:
                return sentence
        return None

    def split(self, text: str) -> list[tuple[str, str]]:
        """Each sentence as it was written, with its end mark."""
        return self._splitter.split(tidy(text))

    def phrase(self, text: str) -> Sentence:
        """The whole text as one sentence, whatever end marks it holds."""
        if self._substitutions is not None:
            text = self.substitute(text)
        return self._sentence(text if _is_plain(text) else tidy(text), "")

    def words(self, text: str) -> list[str]:
        return self.phrase(text).words

    def substitute(self, text: str) -> str:
        text = tidy(text)
        return text if self._substitutions is None else tidy(self._substitutions.apply(text))

    def with_symbols(self, text: str) -> Sentence:
        """A substituted text in which symbols such as + and [ are words too."""
        words, spans = find_words(text, self._contractions, symbols=True)
        return Sentence(words, text, "", spans)

    def _sentence(self, text: str, mark: str) -> Sentence:
        if _is_plain(text):
            words = text.upper().split()
            if self._has_no_contraction(words):
                return Sentence(words, text, mark)
        words, spans = find_words(text, self._contractions)
        return Sentence(words, text, mark, spans)
