"""Checking a value against its slot's type and limits, and writing it as people do."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal

from .form import Form, Slot
from .reading.contacts import EMAIL, is_phone
from .reading.dates import scan_dates
from .reading.scan import Scan
from .reading.words import MONTHS, WEEKDAYS, simplify

_SHAPES = {
    "date": re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}"),
    "time": re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]"),
    "number": re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?"),
    "email": EMAIL,
    "yes_no": re.compile("yes|no"),
}
# Where a slot has no limits, "at 3" is taken to be within these hours.
_WAKING_HOURS = "07:00", "21:00"


def is_of_type(slot: Slot, value: str) -> bool:
    if slot.type in _SHAPES and not _SHAPES[slot.type].fullmatch(value):
        return False
    match slot.type:
        case "date":
            with suppress(ValueError):
                return bool(date.fromisoformat(value))
            return False
        case "number":
            return slot.decimals or "." not in value
        case "phone":
            return is_phone(value)
        case "choice":
            return value in slot.choices
    return bool(value)


def stored(slot: Slot, value: str) -> str:
    """A number loses the zeros that lead it."""
    return re.sub(r"^-(?=[0.]+$)|(?<![\d.])0+(?=\d)", "", value) if slot.type == "number" else value


def date_limit(written: str, today: date) -> str | None:
    """A limit is read as a message would be, so it may be "today" or "in 90 days"."""
    scan = Scan(simplify(written))
    scan_dates(scan, today, "", False)
    if (
        len(scan.mentions) == 1
        and len(scan.mentions[0].values) == 1
        and not scan.rest.strip("\x01")
    ):
        return scan.mentions[0].values[0]
    return None


def limits(slot: Slot, now: datetime) -> tuple[str | None, str | None]:
    least, most = (None if limit is None else str(limit) for limit in (slot.min, slot.max))
    if slot.type == "date":
        return least and date_limit(least, now.date()), most and date_limit(most, now.date())
    return least or ("0" if slot.type == "number" else None), most


def is_before(slot: Slot, value: str, other: str) -> bool:
    return Decimal(value) < Decimal(other) if slot.type == "number" else value < other


def likelier_times(slot: Slot, times: list[str], former: str | None) -> list[str]:
    """Of a time in the morning and the same in the afternoon, the one that must be meant."""
    if len(times) != 2 and len(times) != 4:
        return times
    if former and (near := [t for t in times if abs(int(t[:2]) - int(former[:2])) <= 3]):
        likely = near
    elif slot.min is None and slot.max is None:
        likely = [t for t in times if _WAKING_HOURS[0] <= t <= _WAKING_HOURS[1]]
    else:
        return times
    return [t for t in times if t in likely or f"{(int(t[:2]) + 12) % 24:02}{t[2:]}" not in likely]


def shown(form: Form, slot: Slot, value: str, date_order: str) -> str:
    if slot.type == "yes_no":
        return (form.phrases.yes if value == "yes" else form.phrases.no).lower()
    if slot.type not in ("date", "time"):
        return value
    if form.locale:
        from babel.dates import format_date, format_time

        if slot.type == "date":
            return format_date(date.fromisoformat(value), "full", form.locale)
        return format_time(time.fromisoformat(value), "short", locale=form.locale)
    if slot.type == "time":
        hour = int(value[:2])
        return f"{hour % 12 or 12}{value[2:]} {'am' if hour < 12 else 'pm'}"
    day = date.fromisoformat(value)
    weekday, month = WEEKDAYS[day.weekday()].title(), MONTHS[day.month - 1].title()
    if date_order == "mdy":
        return f"{weekday}, {month} {day.day}, {day.year}"
    return f"{weekday} {day.day} {month} {day.year}"
