"""Finding every value that a message mentions, whichever slot it is for."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from .....normalize.words import UNSPACED
from ..form import Form
from .contacts import MARK, set_aside
from .dates import scan_dates, spell_out_date_ranges
from .intents import is_same
from .scan import Scan
from .times import scan_times, spell_out_time_ranges
from .words import FILLER, simplify, with_plain_figures, words_of

# No value is looked for in a longer message, or taken from one that has more of them.
LONGEST_MESSAGE = 1000
_MOST_VALUES = 30

_NUMBER = re.compile(
    r"(?<![0-9a-wyz:/#.])(?<!no\. )(?P<sign>(?<![\w\x01])-|minus )?"
    r"(?P<digits>(?P<grouped>\d{1,3}(?:,\d{3})+(?:\.\d+)?)|\d+(?:[.,]\d+)?)(?![\d/]|th|[.:,]\d)"
    r"(?P<half> and a half)?"
)
_COMPANION = r"(?:my|a) (?:wife|husband|partner|friend|colleague|\w+friend|son|daughter)\b"
_HEADCOUNTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:me|myself) (?:and|plus) (\d\d?)\b", lambda found: f"{int(found[1]) + 1}"),
        (rf"\b(?:(?:me|myself) and {_COMPANION}|{_COMPANION} and (?:i|me))(?=\W*$)", "2 people"),
        (r"\b(?:(?:just|only) (?:for )?(?:me|myself)|by myself|on my own)(?=\W*$)", "1 people"),
        (r"\ba couple(?: of)?(?= people| nights| days| weeks| hours|\W*$)", "2"),
        (r"\b(?:no|without) (children|kids)\b", r"0 \1"),
        (r"\b(?:a|an|our|my) (child|kid|adult)\b", r"1 \1"),
    )
]
_LETTER = rf"[^\W{UNSPACED}]"


def scan_message(text: str, form: Form, asked: str, now: datetime, date_order: str) -> Scan:
    asked_type = form.slots[asked].type if asked in form.slots else ""
    if len(text) > LONGEST_MESSAGE:
        return Scan("")
    text, contacts = set_aside(with_plain_figures(text), asked_type == "phone")
    text = spell_out_time_ranges(spell_out_date_ranges(simplify(text)))
    for pattern, replacement in _HEADCOUNTS:
        text = pattern.sub(replacement, text)
    scan = Scan(text)
    for found in scan.find(MARK):
        scan.take(found, *contacts[found[0]])
    for name, slot in sorted(form.slots.items(), key=lambda item: item[0] != asked):
        if slot.type == "choice":
            for choice, pattern in _choice_patterns(tuple(slot.choices), name == asked):
                for found in scan.find(pattern):
                    if not _is_small(choice) or (name == asked and is_same(text, choice)):
                        scan.take(found, "choice", [choice])
    scan_dates(scan, now.date(), date_order, asked_type == "date")
    scan_times(scan, now, asked_type == "time")
    for found in scan.find(_NUMBER):
        digits = found["digits"].replace(",", "" if found["grouped"] else ".")
        if found["half"]:
            digits = f"{Decimal(digits) + Decimal('0.5'):f}"
        scan.take(found, "number", ["-" * bool(found["sign"]) + digits])
    scan.mentions.sort(key=lambda mention: mention.start)
    return scan if len(scan.mentions) <= _MOST_VALUES else Scan("")


def _is_small(choice: str) -> bool:
    """Such a choice as "A" or "No" is in many sentences that do not choose it."""
    return FILLER.issuperset(words_of(simplify(choice)))


@lru_cache(maxsize=256)
def _choice_patterns(choices: tuple[str, ...], is_asked: bool) -> list[tuple[str, re.Pattern[str]]]:
    """The longest first, so that "extra large" is not read as "large"."""
    patterns = []
    for choice in sorted(choices, key=len, reverse=True):
        words = words_of(simplify(choice))
        if words and (is_asked or not "".join(words).isdigit()):
            spelled = r"[ :.&/,-]*".join(map(re.escape, words))
            pattern = rf"(?<!{_LETTER})(?<!good ){spelled}s?(?!{_LETTER}|:\d)"
            patterns.append((choice, re.compile(pattern)))
    return patterns
