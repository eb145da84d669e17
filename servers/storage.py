"""One interface to all that a server stores: client records, lessons and the dialog log."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from ..knowledge.clients.formats import StoreError
from ..knowledge.clients.lessons import LessonFiles, LessonStore
from ..knowledge.clients.memory import ClientStore, Conflict, Memory
from ..knowledge.files.records import ClientFiles
from ..logs.dialog import DialogFiles, DialogReader
from ..logs.record import DialogRecord
from .redis_storage import RedisStorage

# A client's record with turns staged on it, and the log lines of those turns.
Write = tuple[Memory, list[DialogRecord]]


class DialogStore(Protocol):
    def append(self, records: list[DialogRecord]) -> None: ...

    def read(self, since: float = 0) -> DialogReader: ...

    def follow(self) -> DialogReader: ...

    def lacks(self, record: DialogRecord) -> bool: ...

    def erase(self, client: str, bot: str | None, close_writers: Callable[[], None]) -> int: ...

    def expire(self, before: float) -> None: ...


class Storage(Protocol):
    # Other machines write to it too, and its calls, which wait for a network, may run in threads.
    remote: bool

    @property
    def clients(self) -> ClientStore: ...

    @property
    def lessons(self) -> LessonStore: ...

    @property
    def dialog(self) -> DialogStore: ...

    def commit(self, writes: list[Write]) -> list[Conflict | StoreError | None]:
        """Store each write whole or not at all, giving None for those that were stored."""

    def check(self) -> None:
        """Raise StoreError unless a turn could be stored."""

    def expire_clients(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        """Remove records last written before a time, a little at each step."""

    def close(self) -> None:
        """Let go of files and connections. They open again on the next use."""


class FileStorage:
    remote = False

    def __init__(self, data_dir: Path, writer: str, sync: bool, open_files: int) -> None:
        self.clients = ClientFiles(data_dir, sync, open_files)
        self.lessons = LessonFiles(data_dir, writer, sync)
        self.dialog = DialogFiles(data_dir, writer, sync)
        self._probe = data_dir / f"{writer}.probe"
        self._failing = False

    def commit(self, writes: list[Write]) -> list[Conflict | StoreError | None]:
        results: list[Conflict | StoreError | None] = []
        appended: list[Memory] = []
        lines: list[DialogRecord] = []
        for memory, records in writes:
            try:
                if memory.unsaved:
                    self.clients.append(memory)
                    appended.append(memory)
            except Conflict as conflict:
                results.append(conflict)
            except OSError as error:
                results.append(self._refusal(error))
            else:
                results.append(None)
                lines += records
        try:
            if lines:
                self.dialog.append(lines)
        except OSError as error:
            for memory in appended:
                self.clients.undo(memory)
            return [self._refusal(error)] * len(writes)
        for memory in appended:
            self.clients.settle(memory)
        return results

    def _refusal(self, error: OSError) -> StoreError:
        self._failing = True
        return StoreError(f"the turn could not be stored: {error.strerror}")

    def check(self) -> None:
        if self._failing:
            try:
                try:
                    self._probe.write_bytes(os.urandom(64 * 1024))
                finally:
                    self._probe.unlink(missing_ok=True)
            except OSError as error:
                raise StoreError(f"turns cannot be stored: {error.strerror}") from error
            self._failing = False

    def expire_clients(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        for idle in self.clients.idle_since(before):
            for stored in idle:
                if owns(stored.key[1]):
                    self.clients.expire(stored.key, before)
            yield True

    def close(self) -> None:
        self.clients.close()
        self.lessons.close()
        self.dialog.close()


def open_storage(
    data_dir: Path, url: str | None, writer: str, *, sync: bool = False, open_files: int = 16
) -> Storage:
    """The store at `url`, or else the data folder's files. `writer` names the files it adds."""
    if url:
        return RedisStorage(url)
    return FileStorage(data_dir, writer, sync, open_files)
