"""Lasting memory for a bot that runs inside your own program."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from .clients.formats import StoreError
from .clients.lessons import LessonBook, LessonFiles
from .clients.memory import Conflict, Memory, MemoryCache
from .clients.records import Change, ClientRecord, LearnedRule
from .files.lock import FolderLock
from .files.records import ClientFiles


class FileStore:
    """The knowledge files and lessons of a data folder, which it locks until it is closed.

    A server can use the same folder afterwards, and the other way round.
    """

    def __init__(self, data_dir: str | os.PathLike[str], *, sync: bool = False) -> None:
        self.data_dir = Path(data_dir).absolute()
        self._lock = FolderLock(self.data_dir)
        self._files = ClientFiles(self.data_dir, sync)
        self._cache = MemoryCache(1000)
        self._lessons = LessonFiles(self.data_dir, sync=sync)
        self._book = LessonBook()
        self._closed = False

    def load(self, bot: str, client: str) -> ClientRecord:
        """The client's record, which only `save` may change."""
        memory = self._take(bot, client)
        self._cache.put(memory)
        return memory.record

    def save(
        self,
        bot: str,
        client: str,
        change: Change,
        lessons: Sequence[LearnedRule] = (),
        approve: bool = False,
    ) -> None:
        memory = self._take(bot, client)
        memory.stage(change, time.time())
        try:
            self._files.append(memory)
            if lessons:
                self._book.add(self._lessons.news())
                self._lessons.append(self._book.offer(bot, client, list(lessons), approve))
        except Conflict:
            raise StoreError(f"{self._files.path(memory.key)} was changed from outside") from None
        except OSError as error:
            self._files.undo(memory)
            raise StoreError(f"cannot write to {self.data_dir}: {error.strerror}") from error
        self._files.settle(memory)
        self._cache.put(memory)

    def shared(self, bot: str) -> tuple[list[LearnedRule], set[str]]:
        """The rules that apply to every client, and the ids of those that were dropped."""
        self._book.add(self._lessons.news())
        return self._book.shared(bot)

    def _take(self, bot: str, client: str) -> Memory:
        if self._closed:
            raise StoreError(f"the store in {self.data_dir} is closed")
        memory = self._cache.take((bot, client)) or self._files.load([(bot, client)])[0]
        if isinstance(memory, Exception):
            raise memory
        return memory

    def close(self) -> None:
        self._closed = True
        self._files.close()
        self._lessons.close()
        self._lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
