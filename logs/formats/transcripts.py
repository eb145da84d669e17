"""Transcripts whose lines name their speaker, with or without a time."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from .entries import LogSource, Message
from .notices import typed_in_whatsapp
from .speakers import BOT_ROLES, CLIENT_ROLES, ROLES
from .times import plain_stamp

_DATE = r"(?:\d{1,4}[-/.] ?\w{1,3}[-/.] ?\d{1,4}|[^\W\d]{3,9} \d\d?(?:,? \d{4})?)"
_CLOCK = r"\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?(?:[.,]\d{1,9})?"
_ZONE = r"(?: ?[ap]\.? ?m\b\.?)?(?:Z| UTC| ?[-+]\d\d:?\d\d)?"
_BRACKETED = rf"[\[(]([^\[\]()]{{0,30}}?{_CLOCK}[^\[\]()]{{0,16}})[\])]"
_STAMP = re.compile(
    rf"(?:{_BRACKETED}|({_DATE}\D{{1,16}}{_CLOCK}[^\d:]{{0,16}}?) [-–](?= )"
    rf"|((?:{_DATE},?[T ])?(?=\d\d?:){_CLOCK}{_ZONE}):?(?=\s))"
    r"[\s|:–-]{0,8}",
    re.IGNORECASE,
)
DATED_LINE = re.compile(rf"[\[\"]?(?=.{{0,12}}\d{{4}}|\d){_DATE}\D{{1,16}}{_CLOCK}.*\w")
_LABEL = re.compile(
    # What Python's loggers put first.
    r"(?:\[?(?:INFO|DEBUG)(?::[\w.]+:|\]?[\s|:-]{1,8}))?"
    r"(?:<[@+ ]?(?P<nick>[^\s<>]{1,40})> |(?P<prompt>[^\s<>]{1,60})> "
    r"|\[(?P<tag>[^\W\d][\w ]{0,20})\]:? "
    rf"|\**(?P<name>[^:：<>\t\"“„«]{{1,60}}?)\** ?(?:{_BRACKETED} ?)?"
    r"(?:[:>]\**(?:\s|$)|：|:(?=[^\W\d])))"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SHORT_NAME = re.compile(r"[^\W\d][\w.#@'-]*(?: [\w.#'-]+){0,2}")
_RULE = re.compile(r"\s*[-=*_#]{3}")
# Phones put marks of direction around dates and numbers, and narrow spaces in times.
_INVISIBLE = dict.fromkeys((0x200E, 0x200F, *range(0x202A, 0x202F))) | {0x202F: " ", 0xA0: " "}
_HEAD_LINES = 1000
_MOST_LINES = 1000


class _Line(NamedTuple):
    stamp: str
    speaker: str
    text: str


def looks_like_transcript(head: list[str]) -> bool:
    lines = list(map(_split, head))
    spoken = Counter(line.speaker for line in lines if line.speaker and line.stamp)
    if spoken.total() > 1 and DATED_LINE.match(head[0].translate(_INVISIBLE)):
        return True
    if spoken.total() * 5 > len(head) and (spoken.total() > 1 or DATED_LINE.match(head[0])):
        return True
    labels = Counter(line.speaker.casefold() for line in lines if _is_name(line.speaker))
    recurring = sum(count for label, count in labels.items() if count > 1 or label in ROLES)
    if labels.keys() & CLIENT_ROLES and any(
        label in BOT_ROLES or (count > 1 and label not in ROLES) for label, count in labels.items()
    ):
        return recurring * 20 > len(head)  # Long replies leave few lines with a label.
    if labels.keys() & ROLES and labels.total() == len(head) > 1:
        return True
    return recurring * 2 > len(head) and (len(labels) > 1 or labels.keys() <= ROLES)


def read_transcript(lines: Iterator[str], source: LogSource) -> Iterator[Message]:
    head = list(islice(lines, _HEAD_LINES))
    layout = _Layout(list(map(_split, head)))
    conversation = 1
    opening, parts = None, [""]

    def finished() -> Iterator[Message]:
        if opening is None:
            return
        text = "\n".join(parts).strip()
        if opening.speaker and (text := typed_in_whatsapp(text) if layout.is_whatsapp else text):
            stamp = plain_stamp(opening.stamp)
            yield Message(text, "", stamp, opening.speaker, f"{source.place}:{conversation}")
        else:
            source.untyped += 1

    for number, text in enumerate(chain(head, lines), 1):
        line = _split(text)
        if layout.opens_message(line):
            yield from finished()
            opening, parts = line, [line.text]
        elif (_RULE.match(text) and not layout.is_whatsapp) or (
            source.options.conversations and not text.strip()
        ):
            yield from finished()
            opening, conversation = None, number
        elif opening is None:
            source.untyped += bool(text.strip())
        elif len(parts) < _MOST_LINES:
            parts.append(text)
        elif text.strip():
            source.skip(number)
    yield from finished()


class _Layout:
    """Tells a message's first line from a later one that happens to start `Note:`."""

    def __init__(self, head: list[_Line]) -> None:
        stamps = [line.stamp for line in head if line.stamp and line.speaker]
        labels = Counter(line.speaker.casefold() for line in head if _is_name(line.speaker))
        first = next((line for line in head if line.stamp or _is_name(line.speaker)), None)
        self._is_timed = len(stamps) * 2 >= labels.total() or bool(first and first.stamp and stamps)
        timed = {line.speaker.casefold() for line in head if line.stamp}
        is_dated = bool(self._is_timed and stamps and re.match(_DATE, stamps[0]))
        self.is_whatsapp = is_dated and not timed & CLIENT_ROLES - {"you", "me"}
        self._speakers = _speakers_beside_roles(head) if labels.keys() & CLIENT_ROLES else None

    def opens_message(self, line: _Line) -> bool:
        if self.is_whatsapp:
            return re.match(_DATE, line.stamp) is not None
        if line.stamp and self._is_timed:
            return True
        if self._speakers is not None:
            return line.speaker.casefold() in self._speakers
        return not self._is_timed and _is_name(line.speaker)


def _speakers_beside_roles(head: list[_Line]) -> set[str]:
    """Where `User:` is a label, a name speaks only if it is the bot, or the bot answers it."""
    labels = [line.speaker.casefold() for line in head if _is_name(line.speaker)]
    if BOT_ROLES.isdisjoint(labels):
        names = Counter(label for label in labels if label not in ROLES)
        return {*ROLES, *dict(names.most_common(1))}
    triples = zip(labels, labels[1:], labels[2:], strict=False)
    return {*ROLES, *(label for before, label, after in triples if {before, after} <= BOT_ROLES)}


def _is_name(label: str) -> bool:
    return _SHORT_NAME.fullmatch(label) is not None


def _split(line: str) -> _Line:
    line = _COLOUR.sub("", line)
    plain = line.translate(_INVISIBLE).lstrip()
    stamp, start = "", 0
    if timed := _STAMP.match(plain):
        stamp, start = timed[1] or timed[2] or timed[3], timed.end()
    if not (label := _LABEL.match(plain, start)):
        return _Line(stamp, "", line)
    text = plain[label.end() :]
    if not line.isascii():
        # The text keeps its marks, since they set WhatsApp's own words apart.
        sign = plain[: label.end()].rstrip()[-1]
        text = line.split(sign, plain.count(sign, 0, label.end()))[-1].removeprefix(" ")
    nick, prompt, tag, name, later_stamp = label.groups("")
    return _Line(stamp or later_stamp, (nick or prompt or tag or name).strip(" ~"), text)
