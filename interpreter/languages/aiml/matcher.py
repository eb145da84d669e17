"""Walking the trie: at each word `$word`, `#`, `_`, the word, a set, `^`, `*`."""

from marshal import loads
from typing import TYPE_CHECKING, Any, Final

from ....normalize import Sentence
from ...turn import Turn
from .patterns import CARET, DOLLAR, SETS, SHARP, STAR, UNDERSCORE
from .trie import (
    AFTER_WORD,
    BEFORE_WORD,
    CONTEXT,
    FORKS,
    HAS_CARET,
    HAS_CONTEXT,
    HAS_DOLLAR,
    HAS_SETS,
    HAS_SHARP,
    HAS_STAR,
    HAS_UNDERSCORE,
    RULE,
    Trie,
)

if TYPE_CHECKING:
    from .rules import AimlRules

INPUT: Final = 0
THAT: Final = 1
TOPIC: Final = 2


class Match:
    """The search through one sentence, and afterwards what the rule's template runs in."""

    # By a wildcard's node: the word from which on it is known to fail. By a set's node and a
    # word: that it fails there. This keeps the search to nodes times words. None until the
    # search is behind a wildcard or a set, since only there can a node be reached twice.
    failed: dict[Any, int] | None = None
    following: "Match | None" = None
    variables: dict[str, str] | None = None
    # <loop> was reached.
    loops: bool = False

    def __init__(
        self,
        aiml: "AimlRules",
        turn: Turn,
        sentence: Sentence,
        words: list[str],
        level: int = INPUT,
    ) -> None:
        self.aiml = aiml
        self.turn = turn
        self.sentence = sentence
        self.words = words
        self.level = level
        # Start and stop of each wildcard and set, the last first.
        self.spans: list[tuple[int, int]] = []

    def context(self) -> "Match":
        """The search through the that, or after that through the topic."""
        if self.following is None:
            aiml, turn = self.aiml, self.turn
            sentence = aiml.that(turn) if self.level == INPUT else aiml.topic(turn)
            self.following = Match(aiml, turn, sentence, sentence.words, self.level + 1)
            self.following.failed = {}
        return self.following


def walk(node: Trie, at: int, match: Match) -> Any:
    """The first rule that matches the words from `at` on, or None."""
    words = match.words
    end = len(words)
    # Where to come back to if the words lead nowhere: a node, its forks, its place, and the one
    # before.
    passed: Any = None
    while True:
        forks: int = node.get(FORKS, 0)
        if forks & BEFORE_WORD and (found := _before_word(node, forks, at, match)):
            return found
        if forks & AFTER_WORD:
            passed = node, forks, at, passed
        if at == end:
            if RULE in node:
                return node[RULE]
            if forks & HAS_CONTEXT and (found := _in_context(node[CONTEXT], match)):
                return found
            break
        word = words[at]
        child = node.get(word)
        if child is None:
            break
        if isinstance(child, bytes):
            child = node[word] = loads(child)
        node = child
        at += 1

    while passed:
        node, forks, at, passed = passed
        if forks & HAS_SETS and at < end and (found := _sets(node[SETS], at, match)):
            return found
        if forks & HAS_CARET and (found := _wildcard(node[CARET], at, at, match)):
            return found
        if forks & HAS_STAR and at < end and (found := _wildcard(node[STAR], at, at + 1, match)):
            return found
    return None


def _before_word(node: Trie, forks: int, at: int, match: Match) -> Any:
    has_word = at < len(match.words)
    if forks & HAS_DOLLAR and has_word:
        child = node[DOLLAR].get(match.words[at])
        if child and (found := walk(child, at + 1, match)):
            return found
    if forks & HAS_SHARP and (found := _wildcard(node[SHARP], at, at, match)):
        return found
    if forks & HAS_UNDERSCORE and has_word:
        return _wildcard(node[UNDERSCORE], at, at + 1, match)
    return None


def _in_context(node: Trie, match: Match) -> Any:
    # Most thats differ from every rule's at the first word, and need no search.
    if FORKS not in node and match.level == INPUT:
        that = match.aiml.that(match.turn)
        if that.words[0] not in node:
            return None
    return walk(node, 0, match.context())


def _wildcard(node: Trie, start: int, first: int, match: Match) -> Any:
    """Let a wildcard take the words from `start` up to `first`, then one more at a time."""
    words = match.words
    end = len(words)
    if len(node) == 1 and RULE in node:
        match.spans.append((start, end))
        return node[RULE]
    stop = end + 1
    failed = match.failed
    if start and failed is not None:
        stop = failed.get(id(node), stop)
        if first >= stop:
            return None
        failed[id(node)] = first
    turn = match.turn
    turn.steps -= 1 + (stop - first >> 2)
    if turn.steps < 0:
        turn.spend(0)
    forks: int = node.get(FORKS, 0)
    if forks & (BEFORE_WORD | AFTER_WORD):
        turn.spend(2 * (stop - first))
        for at in range(first, stop):
            if found := _walk_behind(node, at, match):
                match.spans.append((start, at))
                return found
        return None

    # Only words can follow. Looking two ahead spares most of the calls.
    for after in range(first + 1, min(stop, end) + 1):
        word = words[after - 1]
        branch = node.get(word)
        if branch is not None:
            if isinstance(branch, bytes):
                branch = node[word] = loads(branch)
            child: Trie = branch
            if FORKS in child or (words[after] if after < end else RULE) in child:
                if found := _walk_behind(child, after, match):
                    match.spans.append((start, after - 1))
                    return found
                turn.steps -= 2
    if stop <= end:
        return None
    found = _in_context(node[CONTEXT], match) if forks & HAS_CONTEXT else node.get(RULE)
    if found:
        match.spans.append((start, end))
    return found


def _walk_behind(node: Trie, at: int, match: Match) -> Any:
    if match.failed is None:
        match.failed = {}
    return walk(node, at, match)


def _sets(nodes: Trie, start: int, match: Match) -> Any:
    failed = match.failed
    if failed is None:
        failed = match.failed = {}
    match.turn.spend(len(nodes))
    for key, node in nodes.items():
        for stop in match.aiml.tables.set_ends(key, match.words, start):
            if (id(node), stop) not in failed:
                failed[id(node), stop] = stop
                if found := walk(node, stop, match):
                    match.spans.append((start, stop))
                    return found
    return None
