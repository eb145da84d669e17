"""The format of conversation tests: files named `*.test.txt`."""

from dataclasses import dataclass, field

from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.problems import did_you_mean
from ...logs.formats.times import parse_time
from ..onslaught.player import UNTIMED

SUFFIX = ".test.txt"
FORMAT_VERSION = 1
_KEYS = ["format", "test", "time", "user", "bot", "contains", "rule", "fallback"]


@dataclass
class ExpectedTurn:
    text: str
    line: int
    time: float
    # Any one of these.
    replies: list[str] = field(default_factory=list)
    # All of these.
    phrases: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    fallback: bool | None = None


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
    time = UNTIMED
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
                tests.append(ConversationTest(value, file, number))
                time = UNTIMED
            elif key == "time":
                if (moment := parse_time(value)) is None:
                    raise ValueError(f"{value!r} is not a time such as 2026-01-31 14:05")
                time = moment
            elif key == "user":
                tests = tests or [ConversationTest(file, file, number)]
                tests[-1].steps.append(ExpectedTurn(value, number, time))
            elif tests and tests[-1].steps:
                _expect(tests[-1].steps[-1], key, value)
            else:
                raise ValueError(f"`{key}:` must follow a `user:` line")
        except ValueError as error:
            raise DinahError(f"{file}:{number}: {error}") from error
    for test in tests:
        if not test.steps:
            raise DinahError(f"{file}:{test.line}: the test has no `user:` line")
    return tests


def _expect(step: ExpectedTurn, key: str, value: str) -> None:
    if key == "bot":
        step.replies.append(one_line(value))
    elif key == "fallback":
        if value.lower() not in ("yes", "no"):
            raise ValueError("`fallback:` takes yes or no")
        step.fallback = value.lower() == "yes"
    elif not value:
        raise ValueError(f"`{key}:` needs a value")
    else:
        (step.phrases if key == "contains" else step.rules).append(one_line(value))
