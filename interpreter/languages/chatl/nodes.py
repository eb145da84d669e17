"""Patterns and replies as the brain stores them: nested tuples, each starting with its kind."""

from typing import Any

Node = tuple[Any, ...]
# Text, and (command, argument, argument...) with each argument a Template, and (CAPTURE, index).
Template = tuple[str | Node, ...]
CAPTURE = "*"

# (WORD, key). The key BE stands for any form of that word, and 'BE for that form alone.
WORD = "word"
# (SET, "~NAME")
SET = "set"
# (PART, "noun")
PART = "part"
# (SYMBOL, "+"), which takes no word: it stands between two.
SYMBOL = "symbol"
# (TEST, "tense", "past"), (TEST, "type", "what"), (TEST, "current", "") or (TEST, "last", "")
TEST = "test"
# (TEST, PREDICATE, ("gold", ">=", "10")), or (TEST, PREDICATE, ("met", "", ""))
PREDICATE = "predicate"
# These have nothing after their kind. STAR takes the fewest words, and REST all that are left.
NUMBER, SUBJECT, START, END = "number", "subject", "start", "end"
STAR, REST = "star", "rest"
# What THEN allows between its two sides: a STAR that is not captured.
GAP = "gap"
# These hold other nodes.
ANY, ALL, NOT, ROW = "any", "all", "not", "row"

ALWAYS: Node = (ROW,)
# The topic of filler replies, such as "I see", for when no rule answers.
GRUNT = "~GRUNT"
# Holds the event rules that stand before a file's first topic.
NO_TOPIC = "*"
# Among a sentence's keys whenever it holds a number.
HAS_NUMBER = "%number"


class ScriptError(Exception):
    """A line cannot be read. The message is for the script's author."""


def takes_words(node: Node) -> bool:
    """False for a test on the whole sentence, which consumes none of its words."""
    if node[0] in (ANY, ALL, ROW):
        return any(map(takes_words, node[1:]))
    return node[0] not in (TEST, NOT)


def most_captures(node: Node) -> int:
    kind = node[0]
    if kind in (ANY, ALL, ROW):
        counts = [most_captures(child) for child in node[1:]]
        return max(counts, default=0) if kind == ANY else sum(counts)
    return int(kind in (STAR, REST, NUMBER))


def set_names(node: Node) -> list[str]:
    if node[0] in (ANY, ALL, ROW, NOT):
        return [name for child in node[1:] for name in set_names(child)]
    return [node[1]] if node[0] == SET else []
