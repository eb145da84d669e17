"""Getting from a sentence's words back to how the client spelled them."""

from .english import CONTRACTIONS
from .sentence import Sentence
from .words import find_words


def word_spans(sentence: Sentence) -> list[int]:
    if sentence.spans:
        return sentence.spans
    words, spans = find_words(sentence.text, CONTRACTIONS)
    if words != sentence.words:
        spans = find_words(sentence.text, {})[1]
    if sentence.spans is not None:
        sentence.spans = spans
    return spans


def spelled(sentence: Sentence, start: int, stop: int) -> str:
    """The client's own spelling of `words[start:stop]`."""
    text, spans = sentence.text, sentence.spans
    words = sentence.words
    if spans is None:
        return _plain_slice(text, words, start, stop)
    if start >= min(stop, len(words)):
        return ""
    if not spans:
        # Most wildcards take plain words at one end, which need no spans.
        pieces, after = text.split(), start - len(words)
        if " ".join(pieces[after:]).upper().split() == words[after:]:
            return " ".join(pieces[after:][: stop - start])
        if " ".join(pieces[:stop]).upper().split() == words[:stop]:
            return " ".join(pieces[start:stop])
        spans = word_spans(sentence)
    # The words of a contraction share one span. Part of one has no spelling of its own.
    if start and spans[2 * start] == spans[2 * start - 2]:
        return f"{words[start].lower()} {spelled(sentence, start + 1, stop)}".rstrip()
    if stop < len(words) and spans[2 * stop] == spans[2 * stop - 2]:
        word = words[stop - 1] if words[stop - 1] == "I" else words[stop - 1].lower()
        return f"{spelled(sentence, start, stop - 1)} {word}".lstrip()
    return _balanced(text, spans[2 * start], spans[2 * stop - 1])


def _plain_slice(text: str, words: list[str], start: int, stop: int) -> str:
    """With one space between words, their lengths say where they are, which spares a split."""
    first = last = length = 0
    for number, word in enumerate(words):
        length += len(word) + 1
        if number < start:
            first = length
        if number < stop:
            last = length - 1
    if length == len(text) + 1:
        return text[first:last]
    return " ".join(text.split()[start:stop])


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
