"""The one normalizer that serves input, patterns, that, topic and reductions."""

import re
import string

from .english import CONTRACTIONS
from .sentence import Sentence
from .splitting import END_MARKS, Splitter
from .substitutions import Substitutions, Table
from .words import Contractions, find_words, tidy

_PLAIN = (string.ascii_letters + string.digits + " ").encode()
_SEPARATORS = b',-"():;'
_SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_COMMA_IN_NUMBER = re.compile(",[0-9]")


class Normalizer:
    """A table of substitutions replaces the built-in English contractions."""

    def __init__(self, substitutions: Table | None = None, end_marks: str = END_MARKS) -> None:
        self._substitutions = None if substitutions is None else Substitutions(substitutions)
        self._contractions: Contractions = CONTRACTIONS if substitutions is None else {}
        self._has_no_contraction = frozenset(self._contractions).isdisjoint
        self._end_marks = end_marks
        # Words with only these among them need no search for numbers or addresses.
        self._light_punctuation = bytes(c for c in _SEPARATORS + b"'" if chr(c) not in end_marks)
        self._splitter = Splitter(end_marks)

    def sentences(self, text: str) -> list[Sentence]:
        """At least one sentence. It has no words only if the whole text has none."""
        if self._substitutions is not None:
            text = self.substitute(text)
        # Most lines are one simple sentence.
        body = text.rstrip(self._end_marks)
        sentence = self._simple_sentence(body.strip(" "), text[len(body) :])
        if sentence is not None and sentence.words:
            return [sentence]
        text = tidy(text)
        sentences = [self._sentence(*part) for part in self._splitter.split(text)]
        return [sentence for sentence in sentences if sentence.words] or [
            Sentence([], text, "", [])
        ]

    def last_sentence(self, text: str) -> Sentence | None:
        """The last of `sentences` that has words, without the work of reading the others."""
        if self._substitutions is not None:
            text = self.substitute(text)
        last, mark = self._splitter.guess_last(tidy(text) if "\n" in text else text)
        sentence = self._simple_sentence(last, mark)
        if sentence is not None and sentence.words:
            return sentence
        for part in reversed(self.split(text)):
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
        return self._simple_sentence(text, "") or self._sentence(tidy(text), "")

    def whole(self, text: str) -> Sentence:
        """A message as one sentence. Unlike `phrase`, it keeps the last end mark apart."""
        *earlier, last = self.sentences(text)
        if not earlier:
            return last
        message = self.substitute(text)
        return self._sentence(message.removesuffix(last.mark), last.mark)

    def words(self, text: str) -> list[str]:
        return self.phrase(text).words

    def substitute(self, text: str) -> str:
        text = tidy(text)
        changed = text if self._substitutions is None else self._substitutions.apply(text)
        return text if changed is text else tidy(changed)

    def with_symbols(self, text: str) -> Sentence:
        """A substituted text in which symbols such as + and [ are words too."""
        words, spans = find_words(text, self._contractions, symbols=True)
        return Sentence(words, text, "", spans)

    def _sentence(self, text: str, mark: str) -> Sentence:
        sentence = self._simple_sentence(text, mark)
        if sentence is None:
            words, spans = find_words(text, self._contractions)
            sentence = Sentence(words, text, mark, spans)
        return sentence

    def _simple_sentence(self, text: str, mark: str) -> Sentence | None:
        """What `find_words` would find. This saves a third of the time in benchmarks/replies.py."""
        if not text.isascii():
            return None
        data = text.encode()
        others = data.translate(None, _PLAIN)
        if not others:
            words = text.upper().split()
            if self._has_no_contraction(words):
                return Sentence(words, text, mark)
        elif (
            others.strip(self._light_punctuation)
            or "''" in text
            or ("," in text and _COMMA_IN_NUMBER.search(text))
        ):
            return None
        words = []
        contractions = self._contractions
        for word in data.translate(_SEPARATORS_TO_SPACES).decode().upper().split():
            if word in contractions:
                words += contractions[word]
            elif "'" not in word:
                words.append(word)
            elif word := word.strip("'"):
                words += contractions.get(word) or word.split("'")
        return Sentence(words, text, mark, [])
