"""Parts of a sentence, counted in normalized words but given in the client's spelling."""

import re

from ....normalize import Sentence
from ....normalize.spelling import spelled

_SEPARATORS = " ,;:-–—"
_has_symbol = re.compile(r"[^ ,;:.!?\-–—\"'“”‘’«»()\[\]。、，！？।]").search


def words_between(sentence: Sentence, start: int, stop: int) -> str:
    """`words[start:stop]`. A tail keeps the symbols around it, so that `<b>` stays `<b>`."""
    count = len(sentence.words)
    start, stop = max(start, 0), min(stop, count)
    if start >= stop:
        return ""
    typed = spelled(sentence, start, stop)
    # Spans are computed lazily, so this must come after `spelled`.
    if (spans := sentence.spans) and stop == count:
        text = sentence.text
        left = spans[2 * start - 1] if start else 0
        if left <= spans[2 * start] and _has_symbol(
            text[left : spans[2 * start]] + text[spans[-1] :]
        ):
            return text[left:].lstrip(_SEPARATORS)
    return typed


def text_after(sentence: Sentence, matched: str) -> str:
    """What follows `matched`, which is a beginning of the normalized sentence."""
    start = matched.count(" ")
    taken = len(matched.rpartition(" ")[2])
    words = sentence.words
    if not taken or start >= len(words):
        return words_between(sentence, start, len(words))
    rest = words_between(sentence, start + 1, len(words))
    if ending := words[start][taken:]:
        typed = spelled(sentence, start, start + 1)
        ending = typed[taken:] if len(typed) == len(words[start]) else ending.lower()
    return f"{ending} {rest}".strip()
