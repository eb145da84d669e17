"""Pairs of Winograd questions: checking one that a player wrote, and writing one."""

from random import Random

import msgspec

from .judge.reading import mentions, words
from .state import Question
from .text import Refused, checked


class WinogradPair(msgspec.Struct):
    question_1: str
    answer_1: str
    question_2: str
    answer_2: str


def questions_of(pair: WinogradPair, required: list[str], random: Random) -> list[Question]:
    """The pair's two questions, with their order and that of their options shuffled."""
    texts = [checked(text, "pair") for text in (pair.question_1, pair.question_2)]
    answers = [checked(text, "pair") for text in (pair.answer_1, pair.answer_2)]
    if texts[0].casefold() == texts[1].casefold():
        raise Refused("The two questions must differ.")
    if words(answers[0]) == words(answers[1]):
        raise Refused("The two questions must have different answers.")
    # Across the pair, since a word such as "short" may be what sets one half apart.
    for word in required:
        if not any(mentions(text, word) for text in texts):
            raise Refused(f"Use “{word}” in your questions.")
    options = random.sample(answers, 2)
    questions = [
        Question(text, options, options.index(answer))
        for text, answer in zip(texts, answers, strict=True)
    ]
    return random.sample(questions, 2)


def labelled_pair(required: list[str], random: Random) -> WinogradPair:
    """The built-in judge's pair. It knows nothing of the words, so it uses them as labels."""
    first, second = " and ".join(required[:-1]) or "spare", required[-1]
    if first == second:
        first = "spare"
    frame, one, other, fits_one, fits_other = random.choice(_FRAMES)
    subjects = f"the {one} marked “{first}”", f"the {other} marked “{second}”"
    sentence = frame.format(*subjects)
    return WinogradPair(
        f"{sentence} {fits_one}. What was {fits_one}?",
        f"the {one}",
        f"{sentence} {fits_other}. What was {fits_other}?",
        f"the {other}",
    )


_FRAMES = [
    ("We could not get {} into {} because it was", "parcel", "crate", "too big", "too small"),
    ("I dropped {} and it smashed {} because it was", "tin", "jar", "so heavy", "so fragile"),
    ("I poured {} into {} until it was", "jug", "bottle", "empty", "full"),
    ("Nobody could see {} behind {} because it was", "can", "carton", "so tiny", "so wide"),
]
