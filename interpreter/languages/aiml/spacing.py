"""Files from hosts that put a space between a tag and the words beside it, so authors did not."""

import re

from ....knowledge.english.small_words import SMALL_WORDS
from ....knowledge.sources.files import Source
from ....normalize.words import UNSPACED
from .scanner import Report

_TAG = "(?:star|get|set|person2?|bot|srai|formal|uppercase|lowercase|date|input)"
# Each starts with a literal, which `re` finds quickly in a large file.
_AFTER_WORD = re.compile(rf"<(?<=[A-Za-z]<){_TAG}\b")
_AFTER_SPACE = re.compile(rf"<(?<=[A-Za-z] <){_TAG}\b")
_INSIDE_PROSE = re.compile(rf"<(?<=[a-z][a-z]<){_TAG}\b[^<>]*/>[a-z]{{2,}} ")
_ENOUGH_EVIDENCE = 3
_WORD_AND_FACT = re.compile(r" ([a-z]+)<(?:bot|get)\Z")

_SPOKEN = rf"(?:{_TAG}|sr|map|random|condition|sentence|gender|thatstar|topicstar|uniq|interval)"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_END = rf"<(?:{_SPOKEN}\b[^<>]*/|/{_SPOKEN})>"
_GAP_BEFORE = rf"<(?:(?<={_LETTER}<)|(?<={_LETTER}[,.:!?]<))(?={_SPOKEN}\b)"
_GAP_AFTER = rf"(?:{_END}|</think>)(?={_LETTER})(?!(?:e?s|ed|ing|st|nd|rd|th)\b)"
_GAP_BETWEEN = rf"{_END}(?=<{_SPOKEN}\b)"
_PROGRAM_Y_FILE = re.compile(
    r"(?:^|/)(?:categories/.*\.aiml|(?:properties|lookups|rdfs|regex)/.*\.txt)$"
)


def is_program_y(sources: list[Source]) -> bool:
    return any(_PROGRAM_Y_FILE.search(source.name.lower()) for source in sources)


def restore_spaces(text: str, report: Report, from_program_y: bool) -> str:
    """One `un<star/>` is meant. A file that is written so all through is not."""
    if from_program_y:
        return re.sub(_GAP_BETWEEN, r"\g<0> ", _spaced(text))
    joined = list(_AFTER_WORD.finditer(text))
    is_all_through = len(joined) >= _ENOUGH_EVIDENCE and (
        len(joined) >= 4 * len(_AFTER_SPACE.findall(text))
        or len(_INSIDE_PROSE.findall(text)) >= 3 * _ENOUGH_EVIDENCE
    )
    if not is_all_through and not any(_follows_small_word(text, tag) for tag in joined):
        return text
    message = "in this file tags touch the words beside them; spaces are put between"
    report(text.count("\n", 0, joined[0].start()) + 1, "warning", message, "repaired")
    return _spaced(text)


def _follows_small_word(text: str, tag: re.Match[str]) -> bool:
    """Nobody means `I am a<bot name="kind"/>` as one word."""
    found = _WORD_AND_FACT.search(text, max(0, tag.start() - 10), tag.end())
    return found is not None and found[1].upper() in SMALL_WORDS


def _spaced(text: str) -> str:
    return re.sub(_GAP_AFTER, r"\g<0> ", re.sub(_GAP_BEFORE, " <", text))
