"""Copying all that one storage holds into another."""

from collections.abc import Callable
from dataclasses import dataclass

from ...knowledge.clients.lessons import LessonBook
from ...logs.dialog import DAY_SECONDS
from ...logs.record import DialogRecord
from ..storage import Storage

_BATCH = 500


@dataclass
class Copied:
    records: int = 0
    lessons: int = 0
    log_lines: int = 0
    # Of the source: records read only in part, and log lines not at all.
    damaged: int = 0


def _identity(line: DialogRecord) -> int:
    return hash((line.time, line.bot, line.client, line.turn))


def copy_storage(source: Storage, target: Storage, advance: Callable[[int], None]) -> Copied:
    """Copies only what the target lacks or has an older state of, so it can be run again."""
    copied = Copied()
    for key, _ in source.clients.listing():
        if memory := source.clients.read(key):
            copied.damaged += memory.damaged
            present = target.clients.read(key)
            if present is None or present.time < memory.time:
                target.clients.replace(memory)
                copied.records += 1
        advance(1)

    book = LessonBook()
    book.add(target.lessons.news())
    known = book.lessons()
    book.add(source.lessons.news())
    held = set(map(id, known))
    lessons = [lesson for lesson in book.lessons() if id(lesson) not in held]
    target.lessons.append(lessons)
    copied.lessons = len(lessons)

    logged = set(map(_identity, target.dialog.read()))
    batch: list[DialogRecord] = []
    reader = source.dialog.read()
    for line in reader:
        if batch and (
            len(batch) == _BATCH or line.time // DAY_SECONDS != batch[0].time // DAY_SECONDS
        ):
            target.dialog.append(batch)
            advance(len(batch))
            batch = []
        if _identity(line) not in logged:
            batch.append(line)
            copied.log_lines += 1
    if batch:
        target.dialog.append(batch)
    copied.damaged += reader.damaged
    return copied
