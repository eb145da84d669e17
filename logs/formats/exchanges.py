"""Engines' logs that keep an input together with its reply: ChatScript, Program-Y, Program D."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import msgspec

from ...knowledge.clients.formats import UNREADABLE
from .entries import LogEntry, LogError, LogSource, Message
from .lines import LONGEST_LINE
from .records import Record, read_records
from .times import parse_time

CHATSCRIPT_LINE = re.compile(r".{0,40}?(Start|Respond): user:(.{0,200}?) bot:")
_VOLLEY = re.compile(r".{0,200}? ip:\S* +\([^()]*\) \d+ (.*?) ==>")
_WHEN = re.compile(r" When:([A-Z][a-z]{2})(\d\d)['’](\d\d)-(\d\d:\d\d:\d\d)")
# ChatScript takes brackets at the start as data from the application, not words.
_OUT_OF_BAND = re.compile(r"\A\s*\[.*\]")

# The client follows the kind of front end, and the bot and its brain follow the client.
_CONTEXT = r"\[[^\[\]]*\] \[([^\[\]]*)\] \[[^\[\]]*\] \[[^\[\]]*\]"
PROGRAM_Y_LINE = re.compile(
    rf"(.{{0,120}}?)(?:{_CONTEXT} \[(?=\{{)|(?:{_CONTEXT} \[\d+\]|(?<!\S)(\S+)) - (Question)\[)"
)
_LOGGED_AT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")

XML_START = re.compile(r"\s*<(?:\?xml|!doctype|(?:html|log|exchanges?|record)[\s>])", re.IGNORECASE)
_EXCHANGE_TAG = re.compile(r"(<(?:record|exchange)\b[^<>]*>|</(?:record|exchange)>)")


class _Sentence(msgspec.Struct):
    question: str = ""
    words: list[str] = []
    response: str | None = ""


class _Question(msgspec.Struct):
    sentences: list[_Sentence]
    srai: bool = False


class _Conversation(msgspec.Struct):
    questions: list[_Question]


def read_chatscript(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    for number, line in enumerate(lines, 1):
        line = line.replace("\xa0", " ")
        start = CHATSCRIPT_LINE.match(line)
        if not start or start[1] == "Start":
            source.untyped += bool(line.strip())
        elif not (volley := _VOLLEY.match(line, start.end())):
            source.skip(number)
        elif text := _OUT_OF_BAND.sub("", volley[1].strip(" `")).strip():
            when = _WHEN.search(line, volley.end())
            moment = parse_time(when.expand(r"\1 \2 \3 \4")) if when else None
            yield LogEntry(text, start[2], moment)
        else:
            source.untyped += 1


def read_program_y(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry]:
    is_old = False
    for number, line in enumerate(lines, 1):
        text = None
        if start := PROGRAM_Y_LINE.match(line):
            rest = line[start.end() :]
            is_old |= bool(start[5])
            text = rest.partition("], Response[")[0] if start[5] else _last_question(rest)
        if start and text:
            logged = _LOGGED_AT.search(start[1])
            client = start[2] or start[3] or start[4] or ""
            yield LogEntry(text, client, parse_time(logged[0]) if logged else None)
        elif text == "":
            source.untyped += 1
        elif line.strip():
            source.skip(number)
    if is_old:
        source.remarks.append(
            "this Program-Y logs each <srai> as a question too, so some inputs may be the bot's own"
        )


def _last_question(text: str) -> str | None:
    """Each line holds the whole conversation so far. None if it is damaged."""
    try:
        questions = msgspec.json.decode(text.rstrip()[:-1], type=_Conversation).questions
    except UNREADABLE:
        return None
    sentences = questions[-1].sentences if questions and not questions[-1].srai else []
    # A reduction saves the conversation too, before the question has its answer.
    if not sentences or sentences[-1].response is None:
        return ""
    return ". ".join(one.question or " ".join(one.words) for one in sentences).strip()


def read_xml(lines: Iterator[str], source: LogSource) -> Iterator[LogEntry | Message]:
    return read_records(_exchanges(lines, source), source)


def _exchanges(lines: Iterator[str], source: LogSource) -> Iterator[Record]:
    """Each is parsed alone: a running Program D leaves its log unclosed, and a restart adds one."""
    parts: list[str] = []
    opened = size = 0
    is_log = False
    for number, line in enumerate(lines, 1):
        for index, part in enumerate(_EXCHANGE_TAG.split(f"{line}\n")):
            if index % 2 and not part.startswith("</"):
                if opened:
                    source.skip(opened)
                parts, opened, size, is_log = [part], number, 0, True
            elif index % 2:
                if fields := _children("".join([*parts, part])):
                    yield Record(opened, fields)
                else:
                    source.skip(opened or number)
                parts, opened = [], 0
            elif opened and (size := size + len(part)) < LONGEST_LINE:
                parts.append(part)
    if opened:
        source.skip(opened)
    if not is_log:
        raise LogError(
            f"{source.place} is XML or HTML with no <record> or <exchange>, as Program D writes "
            "them. Export the chat as JSON or CSV, or give --format text to replay each line"
        )


def _children(xml: str) -> dict[str, Any]:
    try:
        element = ElementTree.fromstring(xml)
    except ElementTree.ParseError:
        return {}
    children = {child.tag.rpartition("}")[2]: "".join(child.itertext()) for child in element}
    return element.attrib | children
