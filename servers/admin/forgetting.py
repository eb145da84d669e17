"""Removing all that a store, and the server on it, holds of some clients."""

import re
from contextlib import suppress
from pathlib import Path

from ...knowledge.clients.erasure import Erasure
from ...knowledge.clients.formats import StoreError
from ...knowledge.clients.lessons import LessonBook
from ...knowledge.clients.store import Store
from ...knowledge.files.editing import find_edits, overwrite
from ..client import Client

# An earlier release wrote the Redis key of a damaged record into the server's log.
_LOGGED_KEY = re.compile(rb"(?<=:client:\[).*(?=\]:damaged)")


def erase(store: Store, book: LessonBook, erasure: Erasure, pumps: Client | None) -> None:
    """No step needs room, or stops the next. What fails is noted in `erasure.remains`."""

    def tell(op: str, **fields: str) -> None:
        if pumps:
            pumps.call(op, **fields)

    store.erase_records(erasure)
    with erasure.removing("what the running server remembers"):
        for bot in pumps.bots() if pumps else []:
            for client in erasure.clients:
                if erasure.covers(bot.name, client):
                    tell("forget", client=client, bot=bot.name)
    with erasure.removing("the lessons and log lines"):
        book.update(store.new_lessons())
        taught = [each for each in book.lessons() if erasure.covers(each.bot, each.client)]
        erasure.lessons |= {(lesson.bot, lesson.id): lesson for lesson in taught}
        store.erase_lines(erasure, lambda: tell("rotate"))
        # These are stored by now, but a pump may notice only what is appended.
        with suppress(OSError, StoreError):
            store.add_lessons([lesson.without_teacher() for lesson in taught])
        tell("lessons")


def mask_logged_keys(server_log: Path, erasure: Erasure) -> None:
    def mask(line: bytes) -> bytes:
        return _LOGGED_KEY.sub(lambda found: b"*" * len(found[0]), line)

    with erasure.removing(f"any key in {server_log}"), suppress(FileNotFoundError):
        if edits := find_edits(server_log, mask):
            overwrite(server_log, edits)
