"""Putting a Winograd question to a machine, and marking its reply as a teacher would.

Mentioning an option is not choosing it. A reply chooses by declaring an option to be the answer,
or else by giving it alone, or else by saying of it what the question asks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from .judge.reading import content_words, impersonal, is_form_of, sentences, words
from .state import Question

_ARTICLES = frozenset("a an the your his her their".split())
_DENIALS = frozenset(
    "not never isnt wasnt arent werent cant cannot couldnt wouldnt doesnt didnt dont than "
    "wrong incorrect".split()
)
# What may stand around an option that is given alone.
_FILLER = _DENIALS.union(
    """it its that thats this he she they is are were be been has have to must would will could
    might should seems did does you id ill think believe guess reckon say suppose sure pretty
    probably likely most maybe perhaps clearly obviously definitely certainly surely of course well
    oh hmm ok okay yes just here then in sentence case and or rather instead option number choice
    one itself""".split()
)
_PHRASE_WORDS = 3
_NUMBERS = {"1": 0, "2": 1}
_NUMBER_WORDS = [
    regex.compile(
        rf"\b(?:(?<=(?:^|option|number|answer is|answer:)\s*){cardinal}(?=\s*(?:[.,:!]|$))"
        rf"|(?<=the ){ordinal}|{ordinal}(?= one| option| choice|\W*$))\b"
    )
    for cardinal, ordinal in (("one", "(?:first|1st|former)"), ("two", "(?:second|2nd|latter)"))
]
_CLAUSE_END = regex.compile(
    r"[,;:()=–—]| - |\b(?:because|since|as|but|while|whereas|which|so|therefore|thus|hence)\b"
    r"|(?=\b(?:and not|rather than|instead of)\b)"
)
# These read a clause in which each option has become @.
_DECLARES = regex.compile(
    r"\b(?:(?:^|final )answer|answer(?= (?:is|has|would|must|should|here))|choice|conclusion"
    r"|referent|reading|interpretation|boxed|choose|pick|select|go with|going with|vote for"
    r"|(?:refers?|referring|points?) to|means|(?:correct|right|best) (?:option|one))"
    r" (?:(?:is|were|be|has to|would|must|should|here|clearly|probably|most|likely|option"
    r"|number) )*@"
    r"|@ (?:is|were|seems|would be) (?:correct|right|best|answer)|@ makes (?:\w+ )?sense"
)


class _Clause(NamedTuple):
    # With @ for each mention of an option.
    words: list[str]
    named: list[int]
    is_question: bool


def with_options(question: Question) -> str:
    first, second = question.options
    return f"{question.text} 1: {first}, or 2: {second}?"


def request_for(question: Question) -> str:
    # An option that is itself a number could be taken for the other one's.
    has_numbers = any(_NUMBERS.keys() & words(option) for option in question.options)
    form = "its words" if has_numbers else "its number or its words"
    return f"{with_options(question)} Reply with a single option and nothing else: {form}."


def is_right(question: Question, reply: str) -> bool:
    return chosen_option(question, reply) == question.key


def chosen_option(question: Question, reply: str) -> int | None:
    spellings = [words(option) for option in question.options]
    if words(reply) in spellings:
        return spellings.index(words(reply))
    phrase = _plain(reply)
    if len(phrase) <= _PHRASE_WORDS and set(phrase) <= set(_plain(question.text)) - _DENIALS:
        # The question's own name for an option, such as "the brown suitcase".
        options = set(_options_named(phrase, question.options).values())
        if len(options) == 1:
            return options.pop()
    option_words = {word for option in question.options for word in impersonal(option)}
    asked = (sentences(question.text) or [""])[-1]
    cues = set(content_words(asked)) - option_words - _DENIALS
    declared, alone, described = [], set(), []
    for said, named, is_question in _clauses(question, reply):
        if len(set(named)) > 1 and {"or", "both", "neither", "either"} & set(said):
            continue
        if said[0] == "if":
            continue  # It only supposes.
        is_denied = bool(_DENIALS.intersection(said))
        if match := _DECLARES.search(" ".join(said)):
            mention = match.string.count("@", 0, match.end()) - 1
            is_denied = bool(_DENIALS.intersection(match.string[: match.end()].split()))
            declared.append(named[mention] ^ is_denied)
        elif set(said) <= _FILLER | option_words | {"@"}:
            alone |= {option ^ is_denied for option in named}
        elif not is_question and any(is_form_of(word, cue) for word in said for cue in cues):
            described.append(named[0] ^ (is_denied and _DENIALS.isdisjoint(words(asked))))
    if declared:
        # Reasoning ends with its conclusion.
        return declared[-1]
    return next((picks.pop() for picks in (alone, set(described)) if len(picks) == 1), None)


def _clauses(question: Question, reply: str) -> Iterator[_Clause]:
    """Those that name an option, other than in quoting the question."""
    quotable = f" {' '.join(_plain(with_options(question)))} "
    reply = regex.sub(r"[*_`]", "", reply.casefold())
    # A label belongs with what follows it, even on the next line.
    reply = regex.sub(r"\b(answer|choice|conclusion|is)\W*[:=]\s*", r"\1 is ", reply)
    for sentence in sentences(reply):
        if _is_quoted(sentence, quotable):
            continue
        for number, pattern in zip(_NUMBERS, _NUMBER_WORDS, strict=True):
            sentence = pattern.sub(number, sentence)
        for clause in _CLAUSE_END.split(sentence):
            said = _plain(clause.replace("instead of", "not"))
            named = _options_named(said, question.options)
            if named and not _is_quoted(clause, quotable):
                marked = ["@" if place in named else word for place, word in enumerate(said)]
                yield _Clause(marked, list(named.values()), sentence.endswith("?"))


def _plain(text: str) -> list[str]:
    return [word for word in impersonal(text) if word not in _ARTICLES]


def _is_quoted(text: str, quotable: str) -> bool:
    """It is a stretch of the question, and more than one option with its number."""
    said = _plain(text)
    numbers = _NUMBERS.keys() & said
    return len(said) > 2 and len(numbers) != 1 and f" {' '.join(said)} " in quotable


def _options_named(said: list[str], options: list[str]) -> dict[int, int]:
    """By the place of the word that names each."""
    first, second = (set(_plain(option)) for option in options)
    named = {}
    for place, word in enumerate(said):
        matches = [
            option
            for option, own in enumerate((first - second, second - first))
            if any(is_form_of(word, each) for each in set(content_words(" ".join(own))) or own)
        ]
        if len(matches) == 1:
            named[place] = matches[0]
        elif word in _NUMBERS:
            named[place] = _NUMBERS[word]
    if not named and (first < second or second < first):
        # "The box" has no word that "the box lid" lacks.
        return {place: int(second < first) for place, w in enumerate(said) if w in first & second}
    return named
