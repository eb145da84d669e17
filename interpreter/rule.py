"""One rule of a bot, in any language."""

import marshal
import re
from typing import Any

import msgspec

from ..knowledge.clients.records import LearnedRule

LEARNED_FILE = "(learned)"
START_EVENT = "start"
EVENT_NAME = re.compile(r"[\w.:-]{1,100}")
_EVENT = "<event>"


class Rule(msgspec.Struct, eq=False, gc=False):
    # From 1. A rule that a client taught has 0.
    id: int
    language: str
    file: str
    line: int
    pattern: str
    that: str
    topic: str
    # True for a catch-all, or a rule that the settings list as deflecting.
    fallback: bool
    ref: str
    packed_body: bytes = b""
    # Where the rule's language keeps what it has made of the body.
    program: Any = None

    @property
    def body(self) -> Any:
        return marshal.loads(self.packed_body)


def event_pattern(name: str) -> str:
    """The pattern of a rule that takes an event, in any language. No text has it as a word."""
    return f"{_EVENT}{name.lower()}</event>"


def event_in(pattern: str) -> str | None:
    return pattern.removeprefix(_EVENT).partition("<")[0] if pattern.startswith(_EVENT) else None


def learned_rule(learned: LearnedRule, fallback: bool = False, packed_body: bytes = b"") -> Rule:
    return Rule(
        id=0,
        language=learned.language,
        file=LEARNED_FILE,
        line=0,
        pattern=learned.pattern,
        that=learned.that or "*",
        topic=learned.topic or "*",
        fallback=fallback,
        ref=f"{LEARNED_FILE}:0",
        packed_body=packed_body,
    )
