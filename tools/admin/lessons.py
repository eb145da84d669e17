"""Choosing among the lessons that visitors taught."""

from ...knowledge.clients.lessons import Lesson
from ...knowledge.errors import DinahError
from ...servers.admin.data import Admin
from ..options.common import printable
from .keys import is_key_of
from .text import holds

SHORTEST_PREFIX = 4


def find_lessons(
    admin: Admin, *, status: str | None, bot: str | None, client: str | None, text: str | None
) -> list[Lesson]:
    return [
        lesson
        for lesson in admin.lessons(status, bot)
        if (rule := lesson.rule)
        and is_key_of(client, lesson.client)
        and (not text or holds(text, rule.pattern, rule.that, rule.topic, rule.shown))
    ]


def whole_id(lessons: list[Lesson], typed: str) -> str:
    """The id of the one lesson that starts with what was typed."""
    prefix = typed.strip().lower()
    found = sorted({lesson.id for lesson in lessons if lesson.id.startswith(prefix)})
    if prefix in found:
        return prefix
    if len(prefix) < SHORTEST_PREFIX:
        cause = f"{typed!r} is too short: give at least {SHORTEST_PREFIX} characters of an id"
    elif not found:
        cause = f"there is no lesson {typed!r}: `dinah learned list` shows their ids"
    elif len(found) > 1:
        cause = f"{typed!r} could be {' or '.join(found[:3])}"
    else:
        return found[0]
    raise DinahError(printable(f"{cause}. Nothing was changed."))


def as_document(lesson: Lesson) -> dict[str, object]:
    """Without the template's stored form, which is internal to the interpreter."""
    assert lesson.rule
    facts = ("id", "status", "reviewed", "bot", "client", "time")
    parts = ("language", "pattern", "that", "topic")
    return {
        **{name: getattr(lesson, name) for name in facts},
        **{name: getattr(lesson.rule, name) for name in parts},
        "template": lesson.rule.shown,
    }
