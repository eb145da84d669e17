"""Comparing predicates, which are text, as numbers."""

import operator
import re
from collections.abc import Callable
from typing import Any

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_NUMBER = re.compile(r"[-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3})?")


def as_number(text: str | None) -> float | None:
    text = (text or "").strip().replace("−", "-")
    if len(text) > 100 or not _NUMBER.fullmatch(text):
        return None
    text = text.replace(",", "")
    # A float would round a long whole number.
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def compare(comparison: str, left: str | None, right: str | None) -> bool:
    """False unless both are numbers."""
    numbers = as_number(left), as_number(right)
    return None not in numbers and COMPARISONS[comparison](*numbers)
