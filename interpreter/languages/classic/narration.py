"""Telling a long text a little at a time. The rest waits in the client's record."""

import re
from itertools import pairwise

from ....normalize.words import tidy
from ...markup.tags import TAG
from ...turn import Turn

_STATE = "classic narration"
_SENTENCES_AT_A_TIME = 2
# Stands for a tag while the text is split, because a tag's attributes may hold full stops.
_MASK = "\U0001fffe"


def begin_narration(turn: Turn, text: str) -> str:
    turn.spend(10 + (len(text) >> 2))
    return _tell(turn, _sentences(turn, text))


def continue_narration(turn: Turn) -> str:
    waiting = turn.get_state(_STATE)
    return _tell(turn, waiting) if waiting else ""


def _tell(turn: Turn, sentences: list[str]) -> str:
    turn.spend(len(sentences) >> 4)
    turn.set_state(_STATE, sentences[_SENTENCES_AT_A_TIME:] or None)
    return "".join(sentences[:_SENTENCES_AT_A_TIME]).strip()


def _sentences(turn: Turn, text: str) -> list[str]:
    """Each exactly as written, with the space that follows it."""
    tags = iter(TAG.findall(text))
    masked = tidy(TAG.sub(_MASK, text.replace(_MASK, "")))
    starts = []
    at = 0
    for sentence, mark in turn.bot.normalizer.split(masked):
        start = masked.find(sentence, at)
        at = start + len(sentence) + len(mark)
        if any(map(str.isalnum, sentence)):
            starts.append(start)
    bounds = pairwise([0, *starts[1:], len(masked)])
    return [re.sub(_MASK, lambda _: next(tags, ""), masked[start:stop]) for start, stop in bounds]
