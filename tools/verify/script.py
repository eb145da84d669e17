"""The format of conversation tests: files named `*.test.txt`."""

import json
import re
from dataclasses import dataclass, field

from ...interpreter.outside import Result
from ...interpreter.rule import EVENT_NAME
from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.problems import did_you_mean
from ...logs.formats.times import parse_time
from ...normalize.words import only_text
from ..onslaught.player import UNTIMED

SUFFIX = ".test.txt"
FORMAT_VERSION = 1
_KEYS = (
    "format test time set stub user event bot contains rule fallback predicate sent calls".split()
)
_ASSIGNMENT = re.compile(r'("(?:\\.|[^"\\])*"|[^="]+)\s*=(.*)')


@dataclass
class ExpectedTurn:
    text: str
    line: int
    time: float
    # Raised in place of the text.
    event: str | None = None
    # Set just before the turn. None unsets.
    given: dict[str, str | None] = field(default_factory=dict)
    # What each service answers, from this turn on.
    stubs: dict[str, Result] = field(default_factory=dict)
    # Any one of these.
    replies: list[str] = field(default_factory=list)
    # All of these.
    phrases: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    fallback: bool | None = None
    predicates: dict[str, str | None] = field(default_factory=dict)
    # For each service that must be called, fields that one of its calls must have.
    sent: dict[str, dict[str, str | None]] = field(default_factory=dict)
    calls: int | None = None

    @property
    def shown(self) -> str:
        return self.text if self.event is None else f"(the event {self.event})"


@dataclass
class ConversationTest:
    name: str
    file: str
    line: int
    steps: list[ExpectedTurn] = field(default_factory=list)


def one_line(text: str) -> str:
    return " ".join(text.split())


def parse_tests(file: str, data: bytes) -> list[ConversationTest]:
    tests: list[ConversationTest] = []
    # The next turn, which `time:`, `set:` and `stub:` lines prepare.
    coming = ExpectedTurn("", 0, UNTIMED)
    for number, line in enumerate(map(str.strip, decode(data).split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        key, colon, value = map(str.strip, line.partition(":"))
        key = key.lower()
        try:
            if not colon or key not in _KEYS:
                hint = did_you_mean(key, _KEYS)
                raise ValueError(f"a line must start with one of {': '.join(_KEYS)}:{hint}")
            if key == "format":
                if value != str(FORMAT_VERSION):
                    raise ValueError(f"this release reads format {FORMAT_VERSION}: upgrade Dinah")
            elif key == "test":
                _require_a_turn(file, coming)
                tests.append(ConversationTest(value, file, number))
                coming.time = UNTIMED
            elif key == "time":
                if (moment := parse_time(value)) is None:
                    raise ValueError(f"{value!r} is not a time such as 2026-01-31 14:05")
                coming.time = moment
            elif key in ("set", "stub"):
                _prepare(coming, key, value)
                coming.line = number
            elif key in ("user", "event"):
                if key == "event" and not EVENT_NAME.fullmatch(value):
                    raise ValueError("an event's name is one word of up to 100 characters")
                coming.text, coming.event = (value, None) if key == "user" else ("", value)
                coming.line = number
                tests = tests or [ConversationTest(file, file, number)]
                tests[-1].steps.append(coming)
                coming = ExpectedTurn("", 0, coming.time)
            elif tests and tests[-1].steps and not coming.line:
                _expect(tests[-1].steps[-1], key, value)
            else:
                raise ValueError(f"`{key}:` must follow a `user:` line, or an `event:` line")
        except ValueError as error:
            raise DinahError(f"{file}:{number}: {error}") from error
    _require_a_turn(file, coming)
    for test in tests:
        if not test.steps:
            raise DinahError(f"{file}:{test.line}: the test has no `user:` line")
    return tests


def written_assignment(name: str, value: str | None) -> str:
    return f"{_quoted(name)} = {'' if value is None else _quoted(value)}".rstrip()


def _quoted(text: str) -> str:
    is_bare = text.isprintable() and text == text.strip() and {'"', "="}.isdisjoint(text)
    return text if text and is_bare else json.dumps(text)


def _assignment(written: str) -> dict[str, str | None]:
    """Either side may be a JSON string. With no value, the name is unset."""
    if (found := _ASSIGNMENT.fullmatch(written)) is None:
        raise ValueError(f"{written!r:.60} must be NAME = VALUE")
    name, value = map(str.strip, found.groups())
    try:
        return {_unquoted(name): _unquoted(value) if value else None}
    except ValueError:
        raise ValueError("a value that starts with a quote must be a JSON string") from None


def _unquoted(text: str) -> str:
    return only_text(json.loads(text) if text.startswith('"') else text)


def _require_a_turn(file: str, coming: ExpectedTurn) -> None:
    if coming.line:
        raise DinahError(f"{file}:{coming.line}: `set:` and `stub:` must come before their turn")


def _prepare(step: ExpectedTurn, key: str, value: str) -> None:
    if key == "set":
        step.given |= _assignment(value)
        return
    service, verb, rest = [*value.split(maxsplit=2), "", "", ""][:3]
    stub = step.stubs.get(service, Result())
    match verb.lower():
        case "says":
            step.stubs[service] = Result(rest, stub.predicates)
        case "stores":
            step.stubs[service] = Result(stub.text, stub.predicates | _assignment(rest))
        case "fails":
            step.stubs[service] = Result(error=rest or "its stub fails")
        case _:
            raise ValueError("write `stub: SERVICE`, then says TEXT, stores NAME = VALUE, or fails")


def _expect(step: ExpectedTurn, key: str, value: str) -> None:
    if key == "bot":
        step.replies.append(one_line(value))
    elif key == "fallback":
        if value.lower() not in ("yes", "no"):
            raise ValueError("`fallback:` takes yes or no")
        step.fallback = value.lower() == "yes"
    elif not value:
        raise ValueError(f"`{key}:` needs a value")
    elif key == "predicate":
        step.predicates |= _assignment(value)
    elif key == "sent":
        service, *fields = value.split(maxsplit=1)
        step.sent.setdefault(service, {}).update(*map(_assignment, fields))
    elif key == "calls":
        if not value.isdecimal():
            raise ValueError("`calls:` takes a number")
        step.calls = int(value)
    else:
        (step.phrases if key == "contains" else step.rules).append(one_line(value))
