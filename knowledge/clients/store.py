"""The one interface to all that Dinah stores: client records, lessons and the dialog log.

Its back ends are in knowledge/files and knowledge/redis. Lines of the dialog log pass through it
as bytes: logs/ encodes and decodes them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import msgspec

from ..errors import DinahError
from .erasure import Erasure
from .formats import StoreError
from .lessons import Lesson, LessonNews
from .loaded import Key, LoadedRecord


class Conflict(Exception):
    """Someone else has written this record since it was loaded."""


class Write(msgspec.Struct):
    """A record with turns staged on it, and the log lines of those turns."""

    loaded: LoadedRecord
    log_lines: bytes = b""
    # The time in the last of them, which decides the day that they are filed under.
    log_time: float = 0.0


class DialogLog(Protocol):
    """`Store.dialog`. Each line that is read comes after its place, for error messages."""

    def append(self, lines: list[tuple[str, float, bytes]]) -> None:
        """Add lines from elsewhere, each after its client and time. Turns use `Store.commit`."""

    def read(self, since: float) -> Iterator[list[Iterator[tuple[object, bytes]]]]:
        """For each period in order, runs of lines to merge by time. Some may be too early."""

    def follow(self) -> Callable[[], Iterator[tuple[object, bytes, bool]]]:
        """Each call gives the lines added since the last. True marks what may be a repeat."""

    def lacks(self, moment: float) -> bool:
        """Whether a crash surely lost an earlier process's line of this time. True only once."""

    def sort(self) -> None:
        """Put appended lines where reading and retention expect lines of their age."""

    def expire(self, before: float) -> None: ...


class Store(Protocol):
    # Other machines write to it too, and its calls, which wait for a network, may run in threads.
    remote: bool
    dialog: DialogLog

    def load(self, keys: list[Key]) -> list[LoadedRecord | DinahError]:
        """Records to write to: empty for new clients, and with any damage set aside."""

    def commit(self, writes: Sequence[Write]) -> list[Conflict | StoreError | None]:
        """Store each write whole or not at all, giving None for those that were stored."""

    def read(self, key: Key) -> LoadedRecord | None:
        """A record to look at. This changes nothing, so anyone may call it at any time."""

    def replace(self, loaded: LoadedRecord) -> None: ...

    def delete(self, key: Key) -> bool:
        """Remove a record and its damaged copies. False if there were none."""

    def erase_records(self, erasure: Erasure) -> None:
        """The same for whole clients, whatever state their records are in. Anyone may call it."""

    def listing(self) -> Iterator[Key]: ...

    def bots_of(self, client: str) -> list[str]: ...

    def expire(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        """Remove records and damaged copies last written before a time, a little at each step."""

    def new_lessons(self) -> LessonNews:
        """What anyone has added since the last call."""

    def add_lessons(self, lessons: Sequence[Lesson]) -> None: ...

    def erase_lines(self, erasure: Erasure, close_writers: Callable[[], None]) -> None:
        """Take clients out of the lessons and the log, even if there is no room left."""

    def check(self) -> None:
        """Raise StoreError unless a turn could be stored."""

    def warnings(self) -> list[str]:
        """How the store's own settings could lose data."""

    def close(self) -> None:
        """Let go of files and connections. They open again on the next use."""
