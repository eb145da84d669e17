"""A sentence: its words in normal form, with the client's own spelling kept beside them."""

import msgspec

from .english import CONTRACTIONS
from .words import find_words


class Sentence(msgspec.Struct, array_like=True, gc=False):
    # In upper case, without punctuation, contractions expanded.
    words: list[str]
    # As the client spelled it, without the end mark.
    text: str
    # The end mark, such as "?" or "".
    mark: str = ""
    # Where each word starts and ends in `text`: start, end, start, end... None when `text` is
    # just the words with spaces between them, and empty until someone needs them.
    spans: list[int] | None = None

    @property
    def normalized(self) -> str:
        return " ".join(self.words)

    def word_spans(self) -> list[int]:
        """`spans`, worked out if need be."""
        if self.spans:
            return self.spans
        words, spans = find_words(self.text, CONTRACTIONS)
        if words != self.words:
            spans = find_words(self.text, {})[1]
        if self.spans is not None:
            self.spans = spans
        return spans

    def spelled(self, start: int, stop: int) -> str:
        """The client's own spelling of `words[start:stop]`."""
        spans = self.spans
        if spans is None:
            return " ".join(self.text.split()[start:stop])
        if start >= min(stop, len(self.words)):
            return ""
        if not spans:
            # Most wildcards take plain words at one end, which need no spans.
            pieces, after = self.text.split(), start - len(self.words)
            if " ".join(pieces[after:]).upper().split() == self.words[after:]:
                return " ".join(pieces[after:][: stop - start])
            if " ".join(pieces[:stop]).upper().split() == self.words[:stop]:
                return " ".join(pieces[start:stop])
            spans = self.word_spans()
        # The words of a contraction share one span. Part of one has no spelling of its own.
        if start and spans[2 * start] == spans[2 * start - 2]:
            return f"{self.words[start].lower()} {self.spelled(start + 1, stop)}".rstrip()
        if stop < len(self.words) and spans[2 * stop] == spans[2 * stop - 2]:
            word = self.words[stop - 1]
            return (
                f"{self.spelled(start, stop - 1)} {word if word == 'I' else word.lower()}".lstrip()
            )
        return _balanced(self.text, spans[2 * start], spans[2 * stop - 1])


_CLOSERS = {"(": ")", "[": "]", '"': '"', "“": "”", "«": "»", "「": "」"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}


def _balanced(text: str, start: int, stop: int) -> str:
    """A slice, widened to take in the other half of a bracket or quotation mark that it holds."""
    inside = text[start:stop]
    before, after = text[start - 1 : start], text[stop : stop + 1]
    if before in _CLOSERS and _lacks(inside, before, _CLOSERS[before]):
        inside = before + inside
    if after in _OPENERS and _lacks(inside, after, _OPENERS[after]):
        inside += after
    return inside


def _lacks(text: str, half: str, other_half: str) -> bool:
    if half == other_half:
        return text.count(half) % 2 == 1
    return text.count(half) < text.count(other_half)
