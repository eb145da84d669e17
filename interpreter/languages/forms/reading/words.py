"""The simple spelling in which a message is read, and the classes of words that surround values."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .....knowledge.english.numerals import NUMBER_WORDS, SCALE_WORDS, read_number
from .....knowledge.english.small_words import FUNCTION_WORDS, SMALL_WORDS
from .....normalize.words import composed, tidy

MONTHS = (
    "january february march april may june july august september october november december".split()
)
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
# Words that can follow a number without being what it counts.
FILLER = frozenset(word.lower() for word in SMALL_WORDS | FUNCTION_WORDS).union(
    """actually after again ah altogether anyway around before best better change correction fine
    good great guess hello hey hi hmm i'd i'll i'm ideally instead it'll it's its let let's lets
    make maybe mean meant next nope now oh ok okay only oops perfect perhaps pls plz possible
    preferably probably rather really say sharp sorry sounds suits sure thank thanks that's think
    till total try um wait we'll we're well works yeah yep""".split()
)
_ORDINALS = {
    word: number
    for number, word in enumerate(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
        thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
        twentieth""".split(),
        1,
    )
} | {"thirtieth": 30}
_ORDINAL = re.compile(rf"\b(?:(twenty|thirty)[ -]?)?({'|'.join(_ORDINALS)})\b")
_NUMBER_WORD = f"(?:{'|'.join(sorted(NUMBER_WORDS)).lower()})\\b"
_NUMBER_WORDS = re.compile(
    rf"\b(?:(?:a|\d+) (?={'|'.join(sorted(SCALE_WORDS)).lower()}))?"
    rf"{_NUMBER_WORD}(?:[ -](?:(?:and|point|oh) )?{_NUMBER_WORD})*"
)
# "That one" and "one moment" count nothing.
_PRONOUN_ONE = re.compile(
    r"\b((?:the|that|this|no|which|any|another|other|each|every|either|an? \w+|the \w+(?:er|est)"
    r"|the \d+th) )(?<!of )(?<!for )(?<!\bat )one\b"
    r"|\bone(?= (?:that|which|moment|minute|sec|2th|more|question|thing)\b)"
)
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m"),
        (r"(?<![a-z])o\W{0,2}clock", "oclock"),
        (r"(?<=\d)(?:st|nd|rd)\b", "th"),
        (r"\b(check|pick|drop)(?:ing)?[ -](in|out|up|off)\b", r"\1\2"),
        (r"\b(?:tmrw?|tomm?orr?ow)\b", "tomorrow"),
        (r"\be-mail", "email"),
        (r"\bhalf a dozen\b", "6"),
        (r"\b(do|does|is|ca|wo)nt\b", r"\1n't"),
    )
]
_PUNCTUATION = str.maketrans("’‘`–—−", "'''---")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
# A slip in one of these would change a value silently: "the 5th of Febuary".
_MENDED = [word for word in MONTHS + WEEKDAYS if len(word) > 6] + ["afternoon", "people"]
_LONG_WORD = re.compile("[a-z]{6,}")
_WORD = re.compile(r"[^\W_]+(?:'\w+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ure|al|ed|es|e|(?<!s)s)$")


def with_plain_figures(text: str) -> str:
    """On one line, with the digits of every script as 0 to 9."""
    text = tidy(text)
    if not text.isascii():
        text = _FOREIGN_DIGIT.sub(lambda d: str(unicodedata.digit(d[0])), composed(text, "NFKC"))
    return text.translate(_PUNCTUATION)


@lru_cache(maxsize=256)
def simplify(text: str) -> str:
    """In lower case, with numbers in figures, and every ordinal ending in "th"."""
    text = _LONG_WORD.sub(_mended, with_plain_figures(text).casefold())
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    text = _PRONOUN_ONE.sub(r"\1ones", _ORDINAL.sub(_ordinal, text))
    return _NUMBER_WORDS.sub(_figures, text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


@lru_cache(maxsize=1024)
def stem(word: str) -> str:
    """The same for "arrive", "arriving" and "arrival"."""
    return _ENDING.sub("", word)


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words_of(text)))


def noun_after(text: str, place: int) -> str:
    """The next word, if it could be what a number that ends here counts."""
    word = _WORD.match(text, place + (text[place : place + 1] in (" ", "-")))
    return word[0] if word and word[0] not in FILLER and not word[0][0].isdigit() else ""


def _mended(word: re.Match[str]) -> str:
    near = process.extractOne(word[0], _MENDED, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word[0]


def _ordinal(found: re.Match[str]) -> str:
    return f"{ {'twenty': 20, 'thirty': 30}.get(found[1], 0) + _ORDINALS[found[2]] }th"


def _figures(run: re.Match[str]) -> str:
    words, figures, at = re.split("[ -]", run[0].upper()), [], 0
    while at < len(words):
        figure, at = read_number(words, at) or (words[at].lower(), at + 1)
        figures.append(figure)
    return " ".join(figures).replace("oh ", "0")
