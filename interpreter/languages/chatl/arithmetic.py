"""The arithmetic of ^calc: exact, in digits or words, and bounded in size."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from ....knowledge.english.numerals import DIGITS, read_number

Spend = Callable[[int], None]

MOST_DIGITS = 100
_TOO_LARGE = 10**MOST_DIGITS
_MOST_DEPTH = 50
_DECIMALS = 10
_STEPS_PER_TOKEN = 12

_IN_WORDS = {
    "TO THE POWER OF": "^",
    "SQUARE ROOT OF": "√",
    "MULTIPLIED BY": "*",
    "DIVIDED BY": "/",
    "TAKE AWAY": "-",
    "PERCENT OF": "/ 100 *",
    "HALF OF": "0.5 *",
    "SQUARED": "^ 2",
    "CUBED": "^ 3",
    "NEGATIVE": "-",
    "MINUS": "-",
    "TIMES": "*",
    "OVER": "/",
    "PLUS": "+",
    "MOD": "%",
    "THE": "",
    "X": "*",
}
_WORDED = re.compile(rf"(?<![A-Z])(?:{'|'.join(_IN_WORDS)})(?![A-Z])")
_HYPHEN = re.compile("(?<=TY)-(?=[A-Z])")
_TOKEN = re.compile(rf"{DIGITS.pattern}|[A-Z]+|\S")
_SIGNS = str.maketrans("×·÷−–", "**/--")


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        if base < 0:
            raise ArithmeticError("no real root")
        return Fraction(f"{float(base) ** float(exponent):.15g}")
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if bits * abs(exponent) > _TOO_LARGE.bit_length() * 20:
        raise OverflowError
    return base**exponent.numerator


# Each operator's precedence and function.
_OPERATORS: dict[str, tuple[int, Callable[[Fraction, Fraction], Fraction]]] = {
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "*": (2, operator.mul),
    "/": (2, operator.truediv),
    "%": (2, operator.mod),
    "^": (3, _power),
}


def calculate(text: str, spend: Spend) -> str:
    """Raises ArithmeticError if the text is no expression, has no value, or is too large."""
    spend(len(text))
    tokens = _tokens(text, spend)[::-1]
    value = _expression(tokens, 1, 0)
    if tokens:
        raise ArithmeticError("more than a sum")
    return _in_digits(value)


def as_operand(text: str, spend: Spend) -> str:
    """A capture in brackets, so that it is one operand: with *1 as "1 + 1", `*1 * 3` is 6."""
    if text.isdecimal():
        return text
    # A capture runs from word to word, so it may have lost brackets at either end.
    depth = lowest = 0
    for bracket in re.findall("[()]", text):
        depth += 1 if bracket == "(" else -1
        lowest = min(lowest, depth)
    enclosed = "(" * (1 - lowest) + text + ")" * (1 + depth - lowest)
    try:
        calculate(enclosed, spend)
    except ArithmeticError:
        return text
    return enclosed


def _tokens(text: str, spend: Spend) -> list[str | Fraction]:
    text = " ".join(text.upper().translate(_SIGNS).replace("**", "^").split())
    text = _HYPHEN.sub(" ", text).replace("% OF", " PERCENT OF")
    words = _TOKEN.findall(_WORDED.sub(lambda found: f" {_IN_WORDS[found[0]]} ", text))
    spend(_STEPS_PER_TOKEN * len(words))
    tokens: list[str | Fraction] = []
    place = 0
    while place < len(words):
        digits, end = read_number(words, place) or ("", place + 1)
        if len(digits) > 2 * MOST_DIGITS:
            raise OverflowError
        tokens.append(_bounded(Fraction(digits)) if digits else words[place])
        place = end
    return tokens


def _expression(tokens: list[str | Fraction], weakest: int, depth: int) -> Fraction:
    if depth > _MOST_DEPTH:
        raise ArithmeticError("nested too deeply")
    value = _operand(tokens, depth + 1)
    while tokens and isinstance(sign := tokens[-1], str) and sign in _OPERATORS:
        strength, work = _OPERATORS[sign]
        if strength < weakest:
            break
        tokens.pop()
        value = _bounded(work(value, _expression(tokens, strength + (sign != "^"), depth + 1)))
    return value


def _operand(tokens: list[str | Fraction], depth: int) -> Fraction:
    token = tokens.pop() if tokens else ""
    if isinstance(token, Fraction):
        return token
    if token in ("-", "+", "√"):
        value = _expression(tokens, _OPERATORS["^"][0], depth)
        return _power(value, Fraction(1, 2)) if token == "√" else -value if token == "-" else value
    if token == "(":
        value = _expression(tokens, 1, depth)
        if tokens and tokens.pop() == ")":
            return value
    raise ArithmeticError("a number is missing")


def _bounded(value: Fraction) -> Fraction:
    if abs(value) >= _TOO_LARGE:
        raise OverflowError
    if value.denominator > _TOO_LARGE:
        return Fraction(round(value * _TOO_LARGE), _TOO_LARGE)
    return value


def _in_digits(value: Fraction) -> str:
    """Rounded, but never so that a small number becomes 0."""
    zeros = -math.floor(math.log10(abs(value))) - 1 if 0 < abs(value) < 1 else 0
    places = _DECIMALS + zeros
    whole, decimals = divmod(round(abs(value) * 10**places), 10**places)
    return f"{'-' if value < 0 else ''}{whole}.{decimals:0{places}}".rstrip("0").rstrip(".")
