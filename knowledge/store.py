"""Opening a store: `FileStore` for a bot in your own program, and `open_store` for a server."""

import os
import time
from pathlib import Path
from typing import Self

from .clients.formats import StoreError, storable
from .clients.lessons import Lesson, LessonBook
from .clients.loaded import LoadedRecord, RecordCache
from .clients.records import Change, ClientRecord, LearnedRule
from .clients.store import Conflict, Store, Write
from .files.backend import FilesBackend
from .files.dialog import DialogFiles
from .files.lock import FolderLock
from .redis.backend import RedisBackend


def open_store(
    data_dir: Path, url: str | None, writer: str, *, sync: bool = False, open_files: int = 16
) -> Store:
    """The store at `url`, or else the data folder's files, which the caller must lock."""
    return RedisBackend(url) if url else FilesBackend(data_dir, writer, sync, open_files)


class FileStore(FilesBackend):
    """The store in a data folder, which it locks until it is closed.

    A server can use the same folder afterwards, and the other way round.
    """

    def __init__(self, data_dir: str | os.PathLike[str], *, sync: bool = False) -> None:
        self.data_dir = Path(data_dir).absolute()
        self._lock = FolderLock(self.data_dir)
        super().__init__(self.data_dir, sync=sync)
        # The library keeps no log, so any lines come from `dinah chat`.
        self.dialog = DialogFiles(self.data_dir, "chat", sync)
        self._cache = RecordCache(1000)
        self._book = LessonBook()
        self._closed = False

    def current(self, bot: str, client: str) -> LoadedRecord:
        """The client's record, which only `save` may change."""
        if self._closed:
            raise StoreError(f"the store in {self.data_dir} is closed")
        key = bot, storable(client)
        loaded = self._cache.take(key) or self._load(key)
        if isinstance(loaded, Exception):
            raise loaded
        self._cache.put(loaded)
        return loaded

    def save(
        self,
        bot: str,
        client: str,
        change: Change | None,
        *,
        approve: bool = False,
        log: tuple[bytes, float] = (b"", 0.0),
    ) -> None:
        """Commit one turn, with its lessons and any log line and time. Raises StoreError."""
        loaded = self.current(bot, client)
        lessons: list[Lesson] = []
        if change and change.learned:
            self._book.update(self.new_lessons())
            lessons = self._book.offer(*loaded.key, change.learned, approve)
        self._cache.take(loaded.key)
        if change:
            loaded.stage(change, time.time())
        [error] = self.commit([Write(loaded, *log)], lessons)
        if isinstance(error, Conflict):
            raise StoreError(f"{self.path(loaded.key)} was changed from outside")
        if error:
            raise StoreError(f"{self.data_dir}: {error}")
        self._cache.put(loaded)

    def restore(self, bot: str, records: dict[str, ClientRecord]) -> None:
        """Make these a bot's only clients."""
        records = {storable(client): record for client, record in records.items()}
        for client, record in records.items():
            self._cache.take((bot, client))
            self.replace(LoadedRecord((bot, client), record, time.time()))
        for key in [key for key in self.listing() if key[0] == bot and key[1] not in records]:
            self._cache.take(key)
            self.delete(key)

    def shared(self, bot: str) -> tuple[list[LearnedRule], frozenset[str]]:
        """The rules that apply to every client, and the ids of those that were dropped."""
        self._book.update(self.new_lessons())
        return self._book.shared(bot)

    def close(self) -> None:
        self._closed = True
        super().close()
        self._lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()
