"""Copying all that one store holds into another."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from ...knowledge.clients.lessons import LessonBook
from ...knowledge.clients.loaded import Key
from ...knowledge.clients.store import Store
from ...logs.dialog import append_log, read_log
from ...logs.record import DialogRecord

_BATCH = 500


@dataclass
class Copied:
    records: int = 0
    lessons: int = 0
    log_lines: int = 0
    # Of the source: records read only in part, and log lines not at all.
    damaged: int = 0
    # The bot and client of each record that was left out because the target's is newer.
    older: list[Key] = field(default_factory=list)


def _identity(line: DialogRecord) -> int:
    return hash((line.time, line.bot, line.client, line.turn))


def copy_store(source: Store, target: Store, advance: Callable[[int], None]) -> Copied:
    """Copies only what the target lacks or has an older state of, so it can be run again."""
    copied = Copied()
    for key in source.listing():
        if loaded := source.read(key):
            copied.damaged += loaded.damaged
            present = target.read(key)
            if present is None or present.time < loaded.time:
                target.replace(loaded)
                copied.records += 1
            elif present.record != loaded.record:
                copied.older.append(key)
        advance(1)

    book = LessonBook()
    book.add(target.new_lessons().lessons)
    known = book.lessons()
    book.add(source.new_lessons().lessons)
    held = set(map(id, known))
    lessons = [lesson for lesson in book.lessons() if id(lesson) not in held]
    target.add_lessons(lessons)
    copied.lessons = len(lessons)

    logged = set(map(_identity, read_log(target.dialog)))
    reader = read_log(source.dialog)
    missing = (line for line in reader if _identity(line) not in logged)
    while batch := list(islice(missing, _BATCH)):
        append_log(target.dialog, batch)
        copied.log_lines += len(batch)
        advance(len(batch))
    target.dialog.sort()
    copied.damaged += reader.damaged
    return copied
