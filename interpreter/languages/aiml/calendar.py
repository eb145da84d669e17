"""Writing and reading dates in the forms that AIML authors use."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo

_DEFAULT_FORMAT = "%a %b %d %H:%M:%S %Z %Y"
# Tried when a date does not fit the format that its author gave.
_COMMON_FORMATS = ("%B %d %Y", "%d %B %Y", "%b %d %Y", "%Y-%m-%d", "%m/%d/%Y", "%B %d", "%d %B")
_DIRECTIVE = re.compile(r"%(-?)[EO]?(.)")
_OFFSET = re.compile(r"(GMT|UTC)?\s*([+-]?)(\d{1,2})(?::?(\d\d)|(\.\d{1,2}))?", re.I)
# Not every platform's strftime has these.
_SHORTHANDS = {"D": "%m/%d/%y", "F": "%Y-%m-%d", "T": "%H:%M:%S", "R": "%H:%M", "r": "%I:%M:%S %p"}
_SHORTHANDS |= {"e": "%-d", "k": "%-H", "l": "%-I", "h": "%b", "n": " ", "t": " "}
_PORTABLE = frozenset("aAwdbBmyYHIpMSfzZjUWcxXGuV%")
_LOCAL_NAMES = {"A": "EEEE", "a": "EEE", "B": "MMMM", "b": "MMM", "p": "a"}

# For each of Java's pattern letters: the directive for one of it, two, three and more.
_JAVA = {
    "y": ("%Y", "%y", "%Y"),
    "Y": ("%Y", "%y", "%Y"),
    "M": ("%-m", "%m", "%b", "%B"),
    "L": ("%-m", "%m", "%b", "%B"),
    "E": ("%a", "%a", "%a", "%A"),
    "d": ("%-d", "%d"),
    "D": ("%-j", "%j"),
    "H": ("%-H", "%H"),
    "k": ("%H",),
    "h": ("%-I", "%I"),
    "K": ("%I",),
    "S": ("%f",),
    "G": ("AD",),
    "m": ("%-M", "%M"),
    "s": ("%-S", "%S"),
    "w": ("%-V", "%V"),
    **{
        letter: (form,)
        for letter, form in zip("auzZX", ("%p", "%u", "%Z", "%z", "%z"), strict=True)
    },
}
# The numbers that strftime lacks. Reading a date makes do with the nearest directive above.
_JAVA_NUMBERS: dict[str, Callable[[datetime], int]] = {
    "k": lambda when: when.hour or 24,
    "K": lambda when: when.hour % 12,
    "S": lambda when: when.microsecond // 1000,
    "D": lambda when: when.timetuple().tm_yday,
    "F": lambda when: (when.day + 6) // 7,
    # Weeks start on Sunday, as in Java's English.
    "W": lambda when: (when.day + 6 + when.replace(day=1).isoweekday() % 7) // 7,
}
_JAVA_PIECE = re.compile(r"''|'((?:[^']|'')*+)'|([A-Za-z])\2*|%")
_SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS_IN = {"month": 1, "year": 12}


def from_java_format(pattern: str, when: datetime | None = None) -> str:
    """As strftime has it, for writing `when`; or without one, as strptime has it."""

    def translate(piece: re.Match[str]) -> str:
        letter, count = piece[2], len(piece[0])
        if when and letter in _JAVA_NUMBERS:
            return str(_JAVA_NUMBERS[letter](when)).zfill(count)
        if when and letter == "X":
            offset = when.strftime("%z")
            iso_forms = offset[:3], offset[:5], f"{offset[:3]}:{offset[3:5]}"
            return iso_forms[min(count, 3) - 1] if when.utcoffset() else "Z"
        if forms := _JAVA.get(letter):
            return forms[min(count, len(forms)) - 1]
        return (piece[1] or piece[0]).replace("''", "'").replace("%", "%%")

    return _JAVA_PIECE.sub(translate, pattern)


def moment(seconds: float, zone: str, own: tzinfo | None = None) -> datetime:
    """`zone` is hours west, an offset east (UTC+1, +05:45) or a name. Else the bot's `own`."""
    return datetime.fromtimestamp(seconds).astimezone(_zone(zone) if zone else own)


def _zone(name: str) -> tzinfo | None:
    with suppress(KeyError, ValueError, OSError):
        if not (offset := _OFFSET.fullmatch(name)):
            from zoneinfo import ZoneInfo

            return ZoneInfo(name)
        base, sign, hours, minutes, fraction = offset.groups()
        span = timedelta(hours=int(hours) + float(fraction or 0), minutes=int(minutes or 0))
        is_west = (sign == "-") if base or minutes else (sign != "-")
        return timezone(-span if is_west else span)
    return None


def format_date(when: datetime, form: str, locale: str = "") -> str:
    def fill(directive: re.Match[str]) -> str:
        letter = directive[2]
        if letter in _SHORTHANDS:
            return format_date(when, _SHORTHANDS[letter], locale)
        if letter == "P":
            return format_date(when, "%p", locale).lower()
        if letter not in _PORTABLE:
            return directive[0]
        text = _localized(when, letter, locale) or when.strftime(f"%{letter}")
        return (text.lstrip("0") or "0") if directive[1] else text

    return _DIRECTIVE.sub(fill, form or _DEFAULT_FORMAT)


def _localized(when: datetime, letter: str, name: str) -> str | None:
    # strftime already speaks American English, and spares such bots a slow import.
    if not name or name in ("en", "en_US") or letter not in (*_LOCAL_NAMES, "c", "x", "X"):
        return None
    from babel import Locale, UnknownLocaleError, dates

    try:
        locale = Locale.parse(name.partition(".")[0].replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None
    if letter == "x":
        return dates.format_date(when, "short", locale)
    if letter == "X":
        return dates.format_time(when, locale=locale)
    return dates.format_datetime(when, _LOCAL_NAMES.get(letter, "medium"), locale=locale)


def parse_date(text: str, form: str, today: datetime) -> datetime | None:
    """A date with no year is in this year. No text at all is today."""
    if not text:
        return today
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", " ", text[:100], flags=re.I)
    own = _DIRECTIVE.sub(lambda found: _SHORTHANDS.get(found[2], found[0]), form or _DEFAULT_FORMAT)
    for candidate in (own.replace("%-", "%").replace(",", " "), *_COMMON_FORMATS):
        has_year = re.search("%[Yycx]", candidate)
        with suppress(ValueError, re.error):
            dated = text if has_year else f"{text} {today.year}"
            full = candidate if has_year else f"{candidate} %Y"
            return datetime.strptime(" ".join(dated.split()), full.strip()).replace(tzinfo=None)
    return None


def between(start: datetime, end: datetime, style: str) -> int | None:
    """Whole units, negative if `end` comes first."""
    unit = style.lower().removesuffix("s")
    sign, (start, end) = -1 if end < start else 1, sorted((start, end))
    if unit in _SECONDS_IN:
        return sign * int((end - start).total_seconds() // _SECONDS_IN[unit])
    months = (end.year - start.year) * 12 + end.month - start.month
    months -= (end.day, end.time()) < (start.day, start.time())
    return sign * (months // _MONTHS_IN[unit]) if unit in _MONTHS_IN else None
