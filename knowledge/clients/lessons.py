"""Shared learning: what clients offer to every other client, and what became of it."""

import codecs
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

import msgspec

from .formats import UNREADABLE, mentions, refuse_newer
from .records import LearnedRule

FORMAT_VERSION = 1
# For each bot. Past this, what a client teaches stays that client's own.
UNREVIEWED_LIMIT = 10_000

Status = Literal["pending", "approved", "dropped", "withdrawn"]

log = logging.getLogger("dinah.store")


class Lesson(msgspec.Struct, frozen=True, kw_only=True):
    """One state of a lesson. The highest revision counts, so lines may be read in any order."""

    v: int = FORMAT_VERSION
    id: str
    revision: int = 0
    bot: str
    status: Status
    # Whether an operator chose the status.
    reviewed: bool = False
    # When it was taught, and by whom. `client` is empty once the teacher has been forgotten.
    time: float
    client: str
    rule: LearnedRule | None

    def revised(self, **changes: object) -> "Lesson":
        return msgspec.structs.replace(self, revision=self.revision + 1, **changes)

    def without_teacher(self) -> "Lesson":
        """An approved lesson keeps its rule. Any other loses it, since the client wrote it."""
        if self.status == "approved":
            return self.revised(client="")
        status = "dropped" if self.status == "dropped" else "withdrawn"
        return self.revised(client="", rule=None, status=status)


def parse_lessons(lines: Iterable[bytes]) -> list[Lesson]:
    lessons = []
    for line in filter(bytes.strip, lines):
        line = line.removeprefix(codecs.BOM_UTF8)
        refuse_newer(line, FORMAT_VERSION, "a stored lesson")
        try:
            lessons.append(msgspec.json.decode(line, type=Lesson))
        except UNREADABLE as error:
            log.warning("a damaged lesson was skipped", extra={"cause": str(error)})
    return lessons


def taught_by(client: str, bot: str | None) -> Callable[[bytes], bool]:
    """Tells whether a stored line, even a damaged one, is this client's lesson."""

    def is_theirs(line: bytes) -> bool:
        with suppress(*UNREADABLE):
            lesson = msgspec.json.decode(line, type=Lesson)
            return lesson.client == client and bot in (None, lesson.bot)
        return mentions(client)(line)

    return is_theirs


def _rank(lesson: Lesson) -> tuple[int, bool, float, str]:
    return lesson.revision, lesson.reviewed, lesson.time, lesson.status


class LessonBook:
    """The present state of every lesson."""

    def __init__(self) -> None:
        self._lessons: dict[tuple[str, str], Lesson] = {}
        self._unreviewed: Counter[str] = Counter()

    def add(self, lessons: Iterable[Lesson]) -> set[str]:
        """Take in lines from a store, and name the bots whose shared rules have changed."""
        changed = set()
        for lesson in lessons:
            known = self._lessons.get((lesson.bot, lesson.id))
            if known and _rank(known) >= _rank(lesson):
                continue
            self._lessons[lesson.bot, lesson.id] = lesson
            self._unreviewed[lesson.bot] += _is_unreviewed(lesson) - _is_unreviewed(known)
            if known or lesson.status != "pending":
                changed.add(lesson.bot)
        return changed

    def offer(self, bot: str, client: str, rules: list[LearnedRule], approve: bool) -> list[Lesson]:
        """The lines to store for what a client has taught, leaving out what is known already."""
        new = [rule for rule in rules if rule.lesson and (bot, rule.lesson) not in self._lessons]
        status: Status = "approved" if approve else "pending"
        return [
            Lesson(
                id=rule.lesson, bot=bot, status=status, time=time.time(), client=client, rule=rule
            )
            for rule in new[: max(0, UNREVIEWED_LIMIT - self._unreviewed[bot])]
        ]

    def lessons(self) -> list[Lesson]:
        """Oldest first."""
        return sorted(self._lessons.values(), key=lambda lesson: (lesson.time, lesson.id))

    def shared(self, bot: str) -> tuple[list[LearnedRule], set[str]]:
        """The approved rules, oldest first, and the ids of the dropped ones."""
        own = [lesson for lesson in self.lessons() if lesson.bot == bot]
        approved = [lesson.rule for lesson in own if lesson.status == "approved" and lesson.rule]
        return approved, {lesson.id for lesson in own if lesson.status == "dropped"}


def _is_unreviewed(lesson: Lesson | None) -> bool:
    return lesson is not None and not lesson.reviewed and lesson.rule is not None
