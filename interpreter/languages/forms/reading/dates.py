"""Dates, in English words or in figures."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from .scan import Scan
from .words import MONTHS, WEEKDAYS, noun_after

Match = re.Match[str]
FirstFrom = Callable[[date], date | None]

_MONTH_NAME = (
    rf"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?![a-z])"
    r"(?!(?<=may) (?:i|we|be|have|not)\b)"
)
_MONTH = rf"(?P<month>{_MONTH_NAME})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b"
_LEAD = rf"(?:\b(?:(?:this|next) )?{_WEEKDAY}[.,]? )?(?:\bthe )?"
_START = r"(?<![0-9a-z:/])(?<!\d[.-])"
_NO_CLOCK = r"(?!\d|[:.]\d| ?(?:[ap]m|oclock|people)\b)"
_YEAR = r"(?:[.,]?[ /-](?:of )?(?P<year>(?:19|20)\d\d\b|(?:next|this) year)(?! ?h(?:ou)?rs))?"
_RANGE = r" ?(?:-|(?P<link>to|until|till|through|and|or)) ?(?:the )?"
_DAYS_OF_ONE_MONTH = [
    re.compile(
        rf"{_START}(?<!for )(?P<first>\d\d?)(?:th)?{_RANGE}(?P<last>\d\d?)(?:th)? (?:of )?"
        rf"{_MONTH}{_YEAR}"
    ),
    re.compile(
        rf"\b{_MONTH} (?P<first>\d\d?)(?:th)?{_RANGE}(?P<last>\d\d?)(?:th)?\b{_NO_CLOCK}"
        rf"(?! (?:of )?{_MONTH_NAME}){_YEAR}"
    ),
]
_END = r"(?![\d/]|[.-]\d)"
_YEAR_FIRST = re.compile(rf"{_LEAD}{_START}(\d{{4}})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?){_END}")
_IN_FIGURES = re.compile(
    rf"{_LEAD}{_START}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)"
    rf"(?:(?P=mark)(?P<year>\d{{4}}|\d\d))?{_END}(?!:\d| ?(?:[ap]m|uhr|h)\b)"
)
_NAMED_MONTH = [
    re.compile(_LEAD + form + _YEAR)
    for form in (
        rf"\b{_MONTH}\.? (?:the )?(?P<day>\d\d?)th\b",
        rf"{_START}(?P<day>\d\d?)(?:th|\.)?[ /-]?(?:(?:day )?of |in )?{_MONTH}",
        rf"\b{_MONTH}\.? ?(?:the )?(?P<day>\d\d?){_NO_CLOCK}",
        r"(?<!\d)(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日号일]",
    )
]
_DAY_OF_RELATIVE_MONTH = re.compile(
    rf"{_LEAD}{_START}(?:(?P<day>\d\d?)(?:th)?|last day|end) (?:of )?(?P<which>this|next|the) month"
)
_DAY_ALONE = re.compile(
    rf"(?:\b(?P<which>this|next) month,? (?:on )?)?{_LEAD}{_START}(?<!\ba )(?<!\bat )"
    r"(?P<day>\d\d?)th\b(?! of\b)"
)
_NEAR_DAYS = {"day before yesterday": -2, "yesterday": -1, "day after tomorrow": 2, "tomorrow": 1}
_NEAR_DAY = rf"{'|'.join(_NEAR_DAYS)}|today|tonight|this (?:morning|afternoon|evening)"
_NEAR = re.compile(rf"\b(?<!all for )(?:the )?({_NEAR_DAY})\b")
_PERIOD = r"(?P<count>\d{1,3}|a) (?P<unit>day|week|fortnight|month|year)s?"
_COUNTED = re.compile(
    rf"\b(?P<in>in )?{_PERIOD}(?:'? time)?"
    rf"(?: (?P<ago>ago)| (?:from|on|after) (?:(?P<near>now|{_NEAR_DAY})|{_WEEKDAY}))?\b"
)
_NAMED_DAY = re.compile(
    r"\b(?:(?P<week_before>this|next|last) week,? (?:on )?|(?P<which>this|next|last) )?"
    rf"(?:coming )?(?<!the )(?<!we )(?<!\bi ){_WEEKDAY}"
    r"(?:,? (?:of )?(?P<week_after>this|next|last) week\b| (?P<later>after next|week)\b)?"
)
# Most messages have none of these, which spares them all the patterns above.
_SIGN_OF_A_DATE = re.compile(
    r"\d|day|to(?:morrow|night)|this|week|fortnight|year|mon|tue|wed|thu|fri|sat|sun"
)
_STEPS = {"last": -1, "this": 0, "the": 0, "next": 1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
# A year in two figures is at most this far ahead.
_YEARS_AHEAD = 20


def spell_out_date_ranges(text: str) -> str:
    """Gives both days of "3-5 April" their month."""

    def both(found: Match) -> str:
        if int(found["first"]) >= int(found["last"]):
            return found[0]
        month = f"{found['month']} {found['year'] or ''}".strip()
        return f"{found['first']}th {month}, {found['link'] or 'to'} {found['last']}th {month}"

    for pattern in _DAYS_OF_ONE_MONTH:
        text = pattern.sub(both, text)
    return text


def scan_dates(scan: Scan, today: date, order: str, is_asked: bool) -> None:
    """`order` is "dmy", "mdy", or anything else if both readings of 03/04 stand."""

    def take(found: Match, *days: date | None) -> None:
        real = [day for day in days if day]
        if real and (name := found.groupdict().get("weekday")):
            # In "Friday the 5th", one of the two is a slip if that day is a Thursday.
            weekday = _index(WEEKDAYS, name)
            agreeing = [day for day in real if day.weekday() == weekday]
            real = agreeing or [real[0], _first_weekday(weekday, real[0] - timedelta(3))]
        scan.take(found, "date", [day.isoformat() for day in real])

    def take_next(found: Match, first_from: FirstFrom) -> None:
        take(found, first_from(today))
        if not found["weekday"]:
            scan.mentions[-1].first_from = first_from

    if not _SIGN_OF_A_DATE.search(scan.rest):
        return
    for found in scan.find(_YEAR_FIRST):
        take(found, _date(*map(int, found.groups()[-3:])))
    for pattern in _NAMED_MONTH:
        for found in scan.find(pattern):
            month, day = found["month"], int(found["day"])
            number = int(month) if month.isdigit() else _index(MONTHS, month) + 1
            if found["year"]:
                take(found, _date(_year(found["year"], today), number, day))
            else:
                take_next(found, partial(_first_in_year, number, day))
    for found in scan.find(_IN_FIGURES):
        if _is_date(found, is_asked):
            take(found, *_readings(found, today, order))
    for pattern in (_DAY_OF_RELATIVE_MONTH, _DAY_ALONE):
        for found in scan.find(pattern):
            if found["which"]:
                last = _add_months(today.replace(month=1, day=31), _month_offset(found, today))
                take(found, _date(last.year, last.month, int(found["day"] or last.day)))
            elif _stands_alone(found, is_asked):
                take_next(found, partial(first_in_month, int(found["day"])))
    for found in scan.find(_COUNTED):
        if found["in"] or found["ago"] or found["near"] or found["weekday"]:
            scan.take(found, "date", [_counted(found, today).isoformat()])
    for found in scan.find(_NEAR):
        take(found, today + timedelta(_NEAR_DAYS.get(found[1], 0)))
    for found in scan.find(_NAMED_DAY):
        # "Sun terrace", "mon ami".
        if found["weekday"] in WEEKDAYS or not _is_before_noun(found):
            take(found, _named_day(found, today))
            if found[0] == found["weekday"]:
                scan.mentions[-1].first_from = partial(_first_weekday, _index(WEEKDAYS, found[0]))


def first_in_month(day: int, start: date) -> date | None:
    months = (_add_months(start.replace(day=1), ahead) for ahead in range(3))
    return _first([_date(month.year, month.month, day) for month in months], start)


def _first_in_year(month: int, day: int, start: date) -> date | None:
    # 29 February may be eight years off.
    return _first([_date(start.year + ahead, month, day) for ahead in range(9)], start)


def _first_weekday(weekday: int, start: date) -> date:
    return start + timedelta((weekday - start.weekday()) % 7)


def _first(days: list[date | None], start: date) -> date | None:
    return next((day for day in days if day and day >= start), None)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1000 < year < 3000 else None
    except ValueError:
        return None


def _index(names: list[str], name: str) -> int:
    return [each[:3] for each in names].index(name[:3])


def _year(text: str, today: date) -> int:
    if not text.isdigit():
        return today.year + _STEPS[text.split()[0]]
    latest = today.year + _YEARS_AHEAD
    return int(text) if len(text) == 4 else latest - (latest - int(text)) % 100


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _month_offset(found: Match, today: date) -> int:
    has_passed = found["which"] == "the" and int(found["day"] or 31) < today.day
    return today.month - 1 + _STEPS[found["which"]] + has_passed


def _is_date(found: Match, is_asked: bool) -> bool:
    """Without a year, 3.4 and 3-4 are more often a time, a number or a range."""
    before = found.string[: found.start()]
    if found["year"] or found["mark"] == "/":
        return True
    if before.endswith(("at ", "for ")):
        return False
    return (is_asked and not found["weekday"]) or before.endswith("on ")


def _readings(found: Match, today: date, order: str) -> list[date | None]:
    a, b = int(found["a"]), int(found["b"])
    day_first, month_first = (
        _date(_year(found["year"], today), month, day)
        if found["year"]
        else _first_in_year(month, day, today)
        for day, month in ((a, b), (b, a))
    )
    if order == "dmy":
        return [day_first or month_first]
    return [month_first or day_first] if order == "mdy" else [day_first, month_first]


def _is_before_noun(found: Match) -> bool:
    noun = noun_after(found.string, found.end())
    return noun not in ("", "morning", "afternoon", "evening", "night", "noon")


def _stands_alone(found: Match, is_asked: bool) -> bool:
    """Not "the 2nd floor", or "first, a question"."""
    is_whole = is_asked and not found.string[: found.start()] and "," not in found.string
    has_lead = found.start() < found.start("day") or found.string.endswith("on ", 0, found.start())
    return (has_lead or is_whole or int(found["day"]) > 2) and not _is_before_noun(found)


def _counted(found: Match, today: date) -> date:
    count = (1 if found["count"] == "a" else int(found["count"])) * (-1 if found["ago"] else 1)
    start = today + timedelta(_NEAR_DAYS.get(found["near"], 0))
    if found["weekday"]:
        start = _first_weekday(_index(WEEKDAYS, found["weekday"]), today)
    if found["unit"] in _DAYS_IN:
        return start + timedelta(count * _DAYS_IN[found["unit"]])
    return _add_months(start, count * (12 if found["unit"] == "year" else 1))


def _named_day(found: Match, today: date) -> date:
    weekday = _index(WEEKDAYS, found["weekday"])
    if week := found["week_before"] or found["week_after"]:
        return today + timedelta(weekday - today.weekday() + 7 * _STEPS[week])
    if found["which"] == "last":
        return _first_weekday(weekday, today - timedelta(7))
    # Nobody calls today "Friday", or tomorrow "next Saturday".
    skipped = {"this": 0, "next": 1 if today.weekday() == 6 else 2}.get(found["which"], 1)
    return _first_weekday(weekday, today + timedelta(skipped + 7 * bool(found["later"])))
