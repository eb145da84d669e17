"""Shared learning: what clients offer to every other client, and what became of it."""

import codecs
import logging
import time
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from .formats import UNREADABLE, refuse_newer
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


class LessonNews(NamedTuple):
    lessons: list[Lesson]
    # These are all that the store holds, because lines that were read earlier may have gone.
    afresh: bool = False


def _rank(lesson: Lesson) -> tuple[int, bool, float, str]:
    return lesson.revision, lesson.reviewed, lesson.time, lesson.status


def _age(lesson: Lesson) -> tuple[float, str]:
    return lesson.time, lesson.id


def _shared_rule(lesson: Lesson | None) -> LearnedRule | None:
    return lesson.rule if lesson and lesson.status == "approved" else None


class _Shared:
    """One bot's approved rules, in a list that only grows, and the ids of its dropped lessons."""

    def __init__(self, lessons: list[Lesson]) -> None:
        self.rules: list[LearnedRule] = []
        self.dropped = frozenset(lesson.id for lesson in lessons if lesson.status == "dropped")
        self._newest: dict[tuple[str, str, str, str], Lesson] = {}
        for lesson in lessons:
            self.absorb(None, lesson)

    def absorb(self, known: Lesson | None, lesson: Lesson) -> bool:
        """Take in a lesson's new state. False if more than an append is needed."""
        if (lesson.status == "dropped") != (lesson.id in self.dropped):
            self.dropped ^= {lesson.id}
        before, rule = _shared_rule(known), _shared_rule(lesson)
        if before or not rule:
            return before == rule
        if _age(self._newest.setdefault(rule.key, lesson)) > _age(lesson):
            return False
        self._newest[rule.key] = lesson
        self.rules.append(rule)
        return True


class LessonBook:
    """The present state of every lesson."""

    def __init__(self) -> None:
        self._lessons: dict[tuple[str, str], Lesson] = {}
        self._unreviewed: Counter[str] = Counter()
        self._shared: dict[str, _Shared] = {}

    def update(self, news: LessonNews) -> None:
        if news.afresh:
            self._lessons, self._unreviewed, self._shared = {}, Counter(), {}
        self.add(news.lessons)

    def add(self, lessons: Iterable[Lesson]) -> None:
        for lesson in lessons:
            known = self._lessons.get((lesson.bot, lesson.id))
            if known and _rank(known) >= _rank(lesson):
                continue
            self._lessons[lesson.bot, lesson.id] = lesson
            self._unreviewed[lesson.bot] += _is_unreviewed(lesson) - _is_unreviewed(known)
            if (shared := self._shared.get(lesson.bot)) and not shared.absorb(known, lesson):
                del self._shared[lesson.bot]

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
        return sorted(self._lessons.values(), key=_age)

    def shared(self, bot: str) -> tuple[list[LearnedRule], frozenset[str]]:
        """The approved rules, of which the last with a key counts, and the dropped ones' ids.

        The list is the book's own. New rules are appended, and any other change makes a new list.
        """
        if bot not in self._shared:
            self._shared[bot] = _Shared([each for each in self.lessons() if each.bot == bot])
        return self._shared[bot].rules, self._shared[bot].dropped


def _is_unreviewed(lesson: Lesson | None) -> bool:
    return lesson is not None and not lesson.reviewed and lesson.rule is not None
