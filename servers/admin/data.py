"""An operator's view of what a server has stored, whether or not it is running."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal, Self

import msgspec

from ...knowledge.clients.lessons import Lesson, LessonBook
from ...knowledge.clients.loaded import LoadedRecord
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError
from ...knowledge.files.lock import FolderLock
from ...knowledge.store import open_store
from ...logs.dialog import DialogReader, follow_log, read_log
from ..client import Client
from ..shared.messages import NAME_LENGTH
from ..shared.state_file import running_servers

EXPORT_VERSION = 1
_PATIENCE = 120.0


class StoredClient(msgspec.Struct, kw_only=True):
    """A client's record with one bot. As JSON, it is a line of an export."""

    v: int = EXPORT_VERSION
    bot: str
    client: str
    # When the record was last written.
    time: float = 0
    record: ClientRecord


class Forgotten(msgspec.Struct):
    records: int
    log_lines: int
    lessons: int


class Admin:
    """Reading takes no lock. Writing goes through the running server, or else locks the folder."""

    def __init__(self, data_dir: Path, store: str | None = None) -> None:
        self._data = Path(data_dir).absolute()
        servers = running_servers(self._data)
        url = store or (servers[0].store if servers else None)
        self._store = open_store(self._data, url, "admin", sync=True)
        self._book = LessonBook()
        self._pumps: Client | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def dialog(self, since: float = 0) -> DialogReader:
        return read_log(self._store.dialog, since)

    def follow(self) -> DialogReader:
        """Each pass over the reader gives what was logged since the last, starting from now."""
        return follow_log(self._store.dialog)

    def clients(self, client: str | None = None, bot: str | None = None) -> Iterator[StoredClient]:
        """Every record, or those of one client or one bot, in no particular order."""
        store = self._store
        if client is None:
            keys = store.listing()
        else:
            keys = ((name, client) for name in ([bot] if bot else store.bots_of(client)))
        for key in keys:
            if bot in (None, key[0]) and (loaded := store.read(key)):
                yield StoredClient(
                    bot=key[0], client=key[1], time=loaded.time, record=loaded.record
                )

    def import_clients(self, clients: Iterable[StoredClient]) -> int:
        """Each replaces any record that its client has with that bot."""
        clients = list(clients)
        for each in clients:
            if each.v > EXPORT_VERSION:
                raise DinahError(f"the export is in format version {each.v}: upgrade Dinah")
            if not all(0 < len(name) <= NAME_LENGTH for name in (each.bot, each.client)):
                raise DinahError(f"a bot and a client need names of 1 to {NAME_LENGTH} characters")
        with self._writing(create=True):
            for each in clients:
                if self._pumps:
                    text = msgspec.json.encode(each.record).decode()
                    self._pumps.call("import", client=each.client, bot=each.bot, text=text)
                else:
                    key = each.bot, each.client
                    self._store.replace(LoadedRecord(key, each.record, time.time()))
        return len(clients)

    def forget(self, client: str, bot: str | None = None) -> Forgotten:
        """Remove a client's records, log lines and lessons. Approved ones stay, with no teacher."""
        if not client:
            raise DinahError("no client was named")
        store = self._store
        with self._writing():
            records = 0
            for name in [bot] if bot else store.bots_of(client):
                if self._pumps:
                    records += self._pumps.call("forget", client=client, bot=name)
                else:
                    records += store.delete((name, client))
            taught = [lesson for lesson in self.lessons(bot=bot) if lesson.client == client]
            self._store_lessons([lesson.without_teacher() for lesson in taught])
            log_lines = store.erase(client, bot, lambda: self._tell_pumps("rotate"))
        return Forgotten(records, log_lines, sum(each.status != "approved" for each in taught))

    def lessons(self, status: str | None = None, bot: str | None = None) -> list[Lesson]:
        """Oldest first. Each has its `rule`."""
        self._book.add(self._store.new_lessons())
        return [
            lesson
            for lesson in self._book.lessons()
            if lesson.rule and status in (None, lesson.status) and bot in (None, lesson.bot)
        ]

    def decide(
        self, ids: Iterable[str], status: Literal["approved", "dropped"], bot: str | None = None
    ) -> list[Lesson]:
        """Approve or drop lessons: all of those named, or none if one is not known."""
        wanted = set(ids)
        with self._writing():
            found = [lesson for lesson in self.lessons(bot=bot) if lesson.id in wanted]
            if unknown := wanted - {lesson.id for lesson in found}:
                raise DinahError(f"there is no lesson {min(unknown)!r}")
            decided = [lesson.revised(status=status, reviewed=True) for lesson in found]
            self._store_lessons(decided)
        return decided

    def _store_lessons(self, lessons: list[Lesson]) -> None:
        self._store.add_lessons(lessons)
        self._tell_pumps("lessons")

    def _tell_pumps(self, op: str) -> None:
        if self._pumps:
            self._pumps.call(op)

    @contextmanager
    def _writing(self, create: bool = False) -> Iterator[None]:
        with ExitStack() as stack:
            if not self._store.remote:
                if not create and not self._data.is_dir():
                    raise DinahError(f"there is no data folder {self._data}")
                stack.callback(FolderLock(self._data, _PATIENCE, "admin.lock").close)
                stack.callback(self._store.close)
            servers = running_servers(self._data)
            if servers and servers[0].socket and bool(servers[0].store) == self._store.remote:
                address = f"unix:{servers[0].socket}"
                self._pumps = stack.enter_context(Client(address, timeout=_PATIENCE))
            elif not self._store.remote:
                stack.callback(FolderLock(self._data, patience=1).close)
            try:
                yield
            finally:
                self._pumps = None
