"""Reading a reply generously: people abbreviate, misspell, restate the question and explain."""

from collections.abc import Collection
from difflib import SequenceMatcher
from enum import Enum, auto

import regex
from rapidfuzz.distance import OSA

from ....knowledge.english.small_words import SMALL_WORDS

_WORD = regex.compile(r"\w+")
_SENTENCE = regex.compile(r"[^.?!\n]+[.?!]*")
_ENDINGS = ("s", "es", "d", "ed", "ing", "r", "er", "st", "est")
_PERSONS = dict.fromkeys("i me you im youre".split(), "you")
_PERSONS |= {"my": "your", "mine": "yours", "am": "are", "was": "were"}
# Beside the small words, those that any talk about talk holds.
_UNTELLING = {word.lower() for word in SMALL_WORDS}.union(
    """after again all ask because before dont like mean more most much oh ok okay one really said
    say thats think well yours""".split()
)
_ARTICLES = frozenset("a an the my your".split())
_DENIALS = frozenset("not never isnt wasnt than".split())
_ECHO_WORDS = 4


class Choice(Enum):
    RIGHT = auto()
    WRONG = auto()
    # It names both options, and may be either.
    UNCLEAR = auto()
    NONE = auto()


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("'", "").replace("’", ""))


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text) if words(sentence)]


def content_words(text: str) -> list[str]:
    return [word for word in impersonal(text) if word not in _UNTELLING]


def impersonal(text: str) -> list[str]:
    return [_PERSONS.get(word, word) for word in words(text)]


def is_form_of(said: str, word: str) -> bool:
    """The word itself, an inflection of it, or one slip of the fingers away."""
    if said == word or not word.isalpha():
        return said == word
    stems = (word, word + word[-1], word[:-1] + "i" if word[-1] == "y" else word.removesuffix("e"))
    if len(word) > 2 and any(said == stem + ending for stem in stems for ending in _ENDINGS):
        return True
    if len(word) < 5 and (len(word) < 3 or sorted(said) != sorted(word)):
        return False
    return said not in _UNTELLING and OSA.distance(said, word) <= 1


def mentions(text: str, phrase: str) -> bool:
    if not phrase.isascii() and phrase.casefold() in text.casefold():
        return True  # Some scripts put no spaces between words.
    said = words(text)
    return all(any(is_form_of(each, word) for each in said) for word in words(phrase))


def _places(said: list[str], forms: Collection[str]) -> list[int]:
    return [n for n, word in enumerate(said) if any(is_form_of(word, form) for form in forms)]


def read_choice(
    question: str, reply: str, right: Collection[str], wrong: Collection[str]
) -> Choice:
    """Which of two options, each known by some words, a reply picks."""
    said = [word for word in words(reply) if word not in _ARTICLES]
    named = dict.fromkeys(_places(said, wrong), False) | dict.fromkeys(_places(said, right), True)
    if not named:
        return _read_position(words(question), said, right, wrong)
    picks = []
    for place, is_right in sorted(named.items()):
        before, after = said[place - 1 : place], said[place + 1 : place + 2]
        if (before == ["or"] and place - 2 in named) or (after == ["or"] and place + 2 in named):
            continue  # The options are only being quoted.
        picks.append(is_right != bool(_DENIALS.intersection(before)))
    if not picks:
        return Choice.NONE
    if len(set(picks)) == 1:
        return Choice.RIGHT if picks[0] else Choice.WRONG
    if is_echo(question, reply, restating_counts=False):
        return Choice.NONE
    # People mostly lead with their answer. If they do not seem to, it is fairer to ask again.
    return Choice.RIGHT if picks[0] else Choice.UNCLEAR


def _read_position(
    asked: list[str], said: list[str], right: Collection[str], wrong: Collection[str]
) -> Choice:
    early, late = {"first", "former"} & set(said), {"second", "latter"} & set(said)
    rights, wrongs = _places(asked, right), _places(asked, wrong)
    if len(said) > 4 or bool(early) == bool(late) or not (rights and wrongs):
        return Choice.NONE
    return Choice.RIGHT if bool(early) == (rights[-1] < wrongs[-1]) else Choice.WRONG


def is_echo(question: str, reply: str, restating_counts: bool = True) -> bool:
    """The reply hands a stretch of the question back, as a question or with nothing added."""
    asked = impersonal(question)
    parts = sentences(reply)
    for sentence in parts:
        said = impersonal(sentence)
        run = SequenceMatcher(None, asked, said, autojunk=False).find_longest_match()
        copied = said[run.b : run.b + run.size]
        if run.size < _ECHO_WORDS or _UNTELLING.issuperset(copied):
            continue
        adds_nothing = set(content_words(reply)) <= set(asked)
        if sentence.endswith("?") and (len(parts) == 1 or adds_nothing):
            return True
        if adds_nothing and (restating_counts or run.size >= len(asked) - 1):
            return True
    return False
