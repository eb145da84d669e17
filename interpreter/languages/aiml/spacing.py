"""Files from hosts that took out the spaces around tags, and put them back in each reply."""

import re

from .scanner import Report

_TAG = "(?:star|get|set|person2?|bot|srai|formal|uppercase|lowercase|date|input)"
# Each starts with a literal, which `re` finds quickly in a large file.
_AFTER_WORD = re.compile(rf"<(?<=[A-Za-z]<){_TAG}\b")
_AFTER_SPACE = re.compile(rf"<(?<=[A-Za-z] <){_TAG}\b")
_INSIDE_PROSE = re.compile(rf"<(?<=[a-z][a-z]<){_TAG}\b[^<>]*/>[a-z]{{2,}} ")
_GAP_BEFORE = re.compile(rf"(?:(?<=[A-Za-z])|(?<=[A-Za-z][,.:!?]))(?=<{_TAG}\b)")
_GAP_AFTER = re.compile(
    rf"<(?:{_TAG}\b[^<>]*/|/{_TAG})>(?=[A-Za-z])(?!(?:e?s|ed|ing|st|nd|rd|th)\b)"
)
_ENOUGH_EVIDENCE = 3


def restore_spaces(text: str, report: Report) -> str:
    """One `un<star/>` is meant. A file that is written so all through is not."""
    joined = list(_AFTER_WORD.finditer(text))
    if len(joined) < _ENOUGH_EVIDENCE or (
        len(joined) < 4 * len(_AFTER_SPACE.findall(text))
        and len(_INSIDE_PROSE.findall(text)) < 3 * _ENOUGH_EVIDENCE
    ):
        return text
    message = "all through this file tags touch the words beside them; spaces are put between"
    report(text.count("\n", 0, joined[0].start()) + 1, "warning", message, "repaired")
    return _GAP_AFTER.sub(r"\g<0> ", _GAP_BEFORE.sub(" ", text))
