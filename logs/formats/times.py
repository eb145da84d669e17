"""Times as programs and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from .entries import LATEST_TIME

DATE_ORDERS = ("day-first", "month-first")

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = re.compile(
    r"(\w{1,9})([-/. ]) ?(\w{1,9})[-/., ] ?(\d{4}|\d\d?)"
    r"(?:[T, ]+(\d\d?):(\d\d)(?::(\d\d))?\s?([ap]m)?)?",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d\d?)[-/ ](\d\d?)[-/ ]\d")
_LOCAL_STAMP = re.compile(
    r"(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})(\D{1,16})(\d\d?)(?:[:.]| h )(\d\d)(?:[:.](\d\d))?(\D*)"
)
_HALVES = {
    **dict.fromkeys(["", *"à às at kl klo um uhr".split()], ""),
    **dict.fromkeys("am vorm morgens öö ص 上午 早上 清晨 凌晨 午前 오전".split(), "am"),
    **dict.fromkeys("pm nachm abends ös م 下午 傍晚 晚上 午後 오후".split(), "pm"),
}
# A bare number is a Unix time: in seconds between these two, and in milliseconds above them.
_SECONDS_FROM, _MILLISECONDS_FROM = 1e8, 1e11


def parse_time(text: str, order: str = "") -> float | None:
    """Seconds since the epoch, taking UTC unless told otherwise. None if it is not clear."""
    with suppress(ValueError, OverflowError):
        if text.replace(".", "", 1).isdecimal():
            number = float(text) / (1000 if float(text) > _MILLISECONDS_FROM else 1)
            return number if _SECONDS_FROM < number < _MILLISECONDS_FROM else None
        date = _DATE.fullmatch(text)
        moment = _read_date(date, order) if date else datetime.fromisoformat(text)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return seconds if 0 <= seconds < LATEST_TIME else None
    return None


def evident_order(stamps: Iterable[str]) -> str:
    """The order that a date such as 31/01/2026 gives away, unless another contradicts it."""
    orders = {
        order
        for date in map(_NUMERIC_DATE.match, stamps)
        if date
        for order, number in zip(DATE_ORDERS, date.groups(), strict=True)
        if int(number) > 12
    }
    return orders.pop() if len(orders) == 1 else ""


def plain_stamp(stamp: str) -> str:
    """A phone's `2026. 1. 31. 오후 2:05` or `31.1.2026 klo 14.05`, in a form that can be parsed."""
    if not (parts := _LOCAL_STAMP.fullmatch(stamp)):
        return stamp
    date, before, hour, minute, second, after = parts.groups("0")
    words = re.sub(r"[\W_]", "", before + after).casefold()
    if words not in _HALVES:
        return stamp
    return f"{date.replace(' ', '')} {hour}:{minute}:{second:0>2}{_HALVES[words]}"


def _read_date(date: re.Match[str], order: str) -> datetime:
    first, separator, second, third, *clock, half = date.groups("0")
    if len(first) == 4 and first.isdecimal():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "month-first" and second.isdecimal()):
        month, day, year = first, second, third
    elif second.isalpha() or separator == "." or order == "day-first":
        day, month, year = first, second, third
    else:
        raise ValueError("the day and the month could be either way round")
    hour, minute, seconds = map(int, clock)
    if half != "0":
        hour = hour % 12 + 12 * (half.lower() == "pm")
    number = _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
    return datetime(int(year) + 2000 * (len(year) < 4), number, int(day), hour, minute, seconds)
