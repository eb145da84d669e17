"""Numbers in digits, in English words, or in a mixture: "twelve thousand and 2"."""

import re
from collections.abc import Sequence
from decimal import Context, Decimal

_SMALL = {
    word: value
    for value, word in enumerate(
        "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN ELEVEN TWELVE THIRTEEN FOURTEEN "
        "FIFTEEN SIXTEEN SEVENTEEN EIGHTEEN NINETEEN".split()
    )
}
_TENS = {
    word: 10 * value
    for value, word in enumerate("TWENTY THIRTY FORTY FIFTY SIXTY SEVENTY EIGHTY NINETY".split(), 2)
}
_DIGIT_NAMES = {word: str(value) for word, value in _SMALL.items() if value < 10} | {"OH": "0"}
# From the largest. Each multiplies a number that is made of the smaller ones.
_SCALES = (
    ("TRILLION", 10**12),
    ("BILLION", 10**9),
    ("MILLION", 10**6),
    ("THOUSAND", 1000),
    ("HUNDRED", 100),
    ("DOZEN", 12),
)
SCALE_WORDS = frozenset(word for word, _ in _SCALES)
NUMBER_WORDS = SCALE_WORDS.union(_SMALL, _TENS)
DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
_EXACT = Context(prec=200)

Found = tuple[Decimal, int]


def is_numeral(word: str) -> bool:
    return word in NUMBER_WORDS or (not word.isalpha() and bool(DIGITS.fullmatch(word)))


def read_number(words: Sequence[str], start: int) -> tuple[str, int] | None:
    """The longest number that starts at a word: in digits, and where it ends."""
    word, following = words[start], _at(words, start + 1)
    if not (is_numeral(word) or (word == "A" and following in SCALE_WORDS)):
        return None
    found = _scaled(words, start, 0)
    if found is None:
        return None
    value, end = found
    if end == start + 1 and not word.isalpha() and word.isascii():
        return word.replace(",", ""), end  # As typed, with the zeros of 007 and 3.50.
    decimals = ""
    if _at(words, end) == "POINT" and value == value.to_integral_value():
        while digit := _DIGIT_NAMES.get(_at(words, end + 1 + len(decimals))):
            decimals += digit
    if decimals:
        value, end = _EXACT.add(value, Decimal(f"0.{decimals}")), end + 1 + len(decimals)
        if scale := dict(_SCALES).get(_at(words, end)):
            value, end = _EXACT.multiply(value, scale), end + 1
    return f"{value.normalize(_EXACT):f}", end


def _at(words: Sequence[str], place: int) -> str:
    return words[place] if place < len(words) else ""


def _scaled(words: Sequence[str], start: int, level: int) -> Found | None:
    """A number that uses no scale larger than `_SCALES[level]`."""
    if level == len(_SCALES):
        return _plain(words, start)
    name, scale = _SCALES[level]
    found = _scaled(words, start, level + 1)
    count, end = found or (Decimal(1), start + (_at(words, start) == "A"))
    if _at(words, end) != name:
        return found
    value, end = _EXACT.multiply(count, scale), end + 1
    rest = _scaled(words, end + (_at(words, end) == "AND"), level + 1)
    # "Two hundred and five hundred" is two numbers.
    if rest and 0 < rest[0] < scale and name not in (_at(words, rest[1]), "DOZEN"):
        return _EXACT.add(value, rest[0]), rest[1]
    return value, end


def _plain(words: Sequence[str], start: int) -> Found | None:
    word = _at(words, start)
    if word in _TENS:
        units = _SMALL.get(_at(words, start + 1), 0)
        if 0 < units < 10:
            return Decimal(_TENS[word] + units), start + 2
        return Decimal(_TENS[word]), start + 1
    if word in _SMALL:
        return Decimal(_SMALL[word]), start + 1
    return (Decimal(word.replace(",", "")), start + 1) if DIGITS.fullmatch(word) else None
