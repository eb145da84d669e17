"""The matcher against a plain one that tries every way to match."""

from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.chatl.matcher import Matcher
from dinah.interpreter.languages.chatl.parsed import ParsedSentence
from dinah.interpreter.languages.chatl.patterns import PatternReader
from dinah.interpreter.languages.chatl.topics import Library
from dinah.interpreter.languages.chatl.triggers import triggers
from support.bots import write_bot

WORDS = ["p", "q", "r"]
SENTENCES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)
TERMS = st.sampled_from([*WORDS, "~set"])
PATTERNS = st.recursive(
    TERMS,
    lambda inner: (
        st.tuples(st.sampled_from(["", "AND", "THEN", "NEXT", "NEXT * NEXT"]), inner, inner)
        | st.tuples(st.just("AND NOT"), inner, inner)
    ),
    max_leaves=6,
)


def written(tree):
    return tree if isinstance(tree, str) else f"({written(tree[1])} {tree[0]} {written(tree[2])})"


def spans(tree, words):
    if isinstance(tree, str):
        phrases = [["p"], ["q", "r"]] if tree == "~set" else [[tree]]
        starts = product(range(len(words)), phrases)
        return {(i, i + len(p)) for i, p in starts if words[i : i + len(p)] == p}
    operator, left, right = tree[0], spans(tree[1], words), spans(tree[2], words)
    if operator == "":
        return left | right
    if operator == "AND NOT":
        return set() if right else left
    return {
        (min(a, c), max(b, d))
        for (a, b), (c, d) in product(left, right)
        if operator == "AND" or b == c or (b < c and operator != "NEXT")
    }


def first_captures(terms, words, at):
    if not terms:
        return []
    if terms[0] != "*":
        return first_captures(terms[1:], words, at + 1) if words[at:][:1] == terms[:1] else None
    for end in range(at, len(words) + 1) if terms[1:] else [len(words)]:
        if (rest := first_captures(terms[1:], words, end)) is not None:
            return [" ".join(words[at:end]), *rest]
    return None


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    files = {"bot.chatl": "synonym: ~set (p q_r)"}
    engine = Engine.load(write_bot(tmp_path_factory.mktemp("bot"), files))
    library = Library(engine.brain)
    turn = SimpleNamespace(spend=lambda steps: None, position=0, sentences=[])

    def match(pattern, words):
        node = PatternReader(f"({pattern})", engine.normalizer, print).pattern()
        parsed = ParsedSentence(engine.normalizer.phrase(" ".join(words)), library, turn)
        matcher, needed = Matcher(parsed, False), triggers(node)
        is_offered = needed is None or not needed.isdisjoint(parsed.keys)
        return matcher.captures(node) if is_offered and matcher.holds(node) else None

    return match


@settings(max_examples=600)
@given(PATTERNS, SENTENCES)
def test_it_matches_the_same_sentences(match, tree, words):
    assert (match(written(tree), words) is not None) == bool(spans(tree, words))


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*WORDS, "*", "*"]), min_size=1, max_size=5), SENTENCES)
def test_it_captures_the_same_words(match, terms, words):
    tries = (first_captures(terms, words, start) for start in range(len(words) + 1))
    assert match(" NEXT ".join(terms), words) == next((t for t in tries if t is not None), None)
