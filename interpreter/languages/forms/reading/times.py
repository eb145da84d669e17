"""Times of day, in English words or in figures."""

import re
from datetime import datetime, timedelta

from .scan import TAKEN, Scan
from .words import noun_after

Match = re.Match[str]

_DAY = 24 * 60
# The hours that each word allows, from and before. They may run past midnight.
_PARTS_OF_DAY = {
    "morning": (0, 12),
    "breakfast": (4, 12),
    "lunch": (11, 16),
    "afternoon": (11, 19),
    "evening": (15, 25),
    "dinner": (16, 24),
    "tonight": (16, 28),
    "night": (18, 30),
}
_PART_OF_DAY = re.compile(rf"(?<!good )\b({'|'.join(_PARTS_OF_DAY)})\b")
_START = r"(?<![0-9/$£€])(?<!\d[:.,])"
_CLOCK = re.compile(
    r"(?:\b(?:(?P<fraction>half|quarter)|(?P<count>5|10|20|25|\d\d?(?= min))(?: min\w*)?)"
    r"[ -](?P<side>past|after|to|till|before)[ -]|\b(?P<half>half ))?"
    rf"(?:\b(?:12 )?(?P<named>noon|midday|midnight)\b|{_START}(?P<hour>\d\d?)"
    r"(?:(?P<mark>[:.h時点 ]|(?=\d\d ?(?:[ap]m|hrs)\b))(?P<minute>\d\d)(?::\d\d)?)?(?!\d|[:.,/]\d)"
    r"(?P<oclock> ?oclock)?(?: ?(?P<suffix>[ap]m\b|uhr\b|h\b|(?<=\d{4}) ?hrs\b|[時点](?!間)))?)"
)
_RANGE = re.compile(
    rf"(?P<lead>from |between )?{_START}(?P<first>(?P<hour>\d\d?)(?:[:.]\d\d)?)"
    r" ?(?P<link>-|to|until|till|or|and) ?(?P<last>(?P<end>\d\d?)(?:[:.]\d\d)?) ?(?P<half>[ap]m)\b"
)
_FROM_NOW = re.compile(r"\bin (?:(half an)|an|(\d{1,3})) (hour|min)(?:ute)?s?\b")
_TIME_BEFORE = re.compile(r"(?:\b(?:at|by|until|till)|@) ?(?:about |around )?$")
_PART_BEFORE = re.compile(r"\b(?:morning|afternoon|evening|night) $")
_PART_AFTER = re.compile(r" ?(?:in the (?:morning|afternoon|evening|night)|at night|ish)\b")


def spell_out_time_ranges(text: str) -> str:
    """Gives both ends of "2-4 pm" their half of the day."""

    def both(found: Match) -> str:
        lead, link, half = found["lead"] or "", found["link"], found["half"]
        is_clock = link == "to" and found["first"] in ("5", "10", "20", "25")
        is_count = found.string.endswith("for ", 0, found.start()) and link != "or"
        if not lead and (is_clock or is_count or link == "and"):
            return found[0]
        crosses_noon = int(found["hour"]) % 12 > int(found["end"]) % 12 and link != "or"
        first_half = {"am": "pm", "pm": "am"}[half] if crosses_noon else half
        link = "to" if link == "-" else link
        return f"{lead}{found['first']} {first_half} {link} {found['last']} {half}"

    return _RANGE.sub(both, text)


def scan_times(scan: Scan, now: datetime, is_asked: bool) -> None:
    for found in scan.find(_FROM_NOW):
        minutes = 30 if found[1] else int(found[2] or 1) * (60 if found[3] == "hour" else 1)
        scan.take(found, "time", [f"{now + timedelta(minutes=minutes):%H:%M}"])
    for found in scan.find(_CLOCK):
        if _is_time(found, is_asked):
            scan.take(found, "time", _readings(found, scan.whole))


def times_of_number(number: str, text: str, place: int) -> list[str]:
    """What "7" or "1930" would be as a time."""
    if not number.isdigit() or len(number) > 4:
        return []
    hour, minute = (int(number), 0) if len(number) < 3 else divmod(int(number), 100)
    if hour > 24 or minute > 59:
        return []
    is_exact = number[0] == "0" or not 0 < hour <= 12
    return _on_the_clock(hour * 60 + minute, is_exact, text, place)


def in_part_of_day(times: list[str], text: str, place: int = 0) -> list[str]:
    """Those that fit the nearest word such as "evening", if any does."""
    if parts := list(_PART_OF_DAY.finditer(text)):
        first, last = _PARTS_OF_DAY[min(parts, key=lambda part: abs(part.start() - place))[1]]
        return [time for time in times if (int(time[:2]) - first) % 24 < last - first] or times
    return times


def _is_time(found: Match, is_asked: bool) -> bool:
    if any(found[group] for group in ("side", "half", "named", "oclock", "suffix")):
        return True
    if found["minute"] and found["mark"] not in ". ":
        return True
    text, start, end = found.string, found.start(), found.end()
    if _PART_AFTER.match(text, end):
        return True
    if _TIME_BEFORE.search(text, 0, start) or _PART_BEFORE.search(text, 0, start):
        return noun_after(text, end) in ("", *_PARTS_OF_DAY)
    if not found["minute"]:
        return False
    # "Five thirty" and "tomorrow 5.30" are times, but 5.30 alone may be a price.
    is_spoken = found["mark"] == " " or text.endswith(f"{TAKEN} ", 0, start)
    return is_asked or (is_spoken and found["minute"] in ("15", "30", "45"))


def _readings(found: Match, text: str) -> list[str]:
    named = {"noon": "12", "midday": "12", "midnight": "0"}.get(found["named"])
    hour, minute = int(named or found["hour"]), int(found["minute"] or 0)
    half = found["suffix"] if found["suffix"] in ("am", "pm") else ""
    if hour * 60 + minute > _DAY or minute > 59 or (half == "am" and hour > 12):
        return []
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "pm")
    offset = {"half": 30, "quarter": 15}.get(found["fraction"]) or int(found["count"] or 0)
    offset *= -1 if found["side"] in ("to", "till", "before") else 1
    offset += 30 * bool(found["half"])
    is_exact = bool(
        named or found["suffix"] or found["mark"] == "h" or found["hour"][0] == "0" or hour > 12
    )
    return _on_the_clock(hour * 60 + minute + offset, is_exact, text, found.end())


def _on_the_clock(minutes: int, is_exact: bool, text: str, place: int) -> list[str]:
    both = [minutes % _DAY] if is_exact else [minutes % (_DAY // 2), minutes % (_DAY // 2) + 720]
    return in_part_of_day([f"{each // 60:02}:{each % 60:02}" for each in both], text, place)
