"""An operator's view of what a server has stored, whether or not it is running."""

import heapq
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal, Self

import msgspec

from ...knowledge.clients.erasure import Erasure
from ...knowledge.clients.lessons import Lesson, LessonBook
from ...knowledge.clients.loaded import LoadedRecord
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError
from ...knowledge.files.lock import FolderLock
from ...knowledge.store import open_store
from ...logs.dialog import DialogReader, by_time, follow_log, read_log
from ...logs.record import DialogRecord
from ..client import Client
from ..shared.messages import NAME_LENGTH
from ..shared.state_file import running_servers
from ..supervisor.detach import LOG_FILE
from .forgetting import erase, mask_logged_keys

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
    # Approved lessons, which stay.
    kept: int = 0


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

    def dialog_of(self, clients: Collection[str]) -> DialogReader:
        """Only the lines that hold one of the keys are decoded."""
        named = re.compile(b"|".join(re.escape(msgspec.json.encode(key)) for key in clients))

        def read(reader: DialogReader) -> Iterator[DialogRecord]:
            for runs in self._store.dialog.read(0):
                likely = (reader.parse(e for e in run if named.search(e[1])) for run in runs)
                yield from (e for e in heapq.merge(*likely, key=by_time) if e.client in clients)

        return DialogReader(read)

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

    def forget(self, *clients: str, bot: str | None = None) -> dict[str, Forgotten]:
        """Remove clients' records, log lines and lessons. Approved ones stay, with no teacher.

        If anything else remains, it raises a DinahError that says what. It waits for the pumps,
        so a server must not call it from an event loop.
        """
        if not clients or not all(clients):
            raise DinahError("no client was named")
        erasure = Erasure(clients, bot)
        with self._writing():
            erase(self._store, self._book, erasure, self._pumps)
        if self._store.remote:
            self._erase_migrated_files(erasure)
        mask_logged_keys(self._data / LOG_FILE, erasure)
        if erasure.remains:
            remains = "".join(f"\n  {each}" for each in erasure.remains)
            raise DinahError(
                f"not everything was forgotten, so try again. What may remain:{remains}"
            )
        taught = erasure.lessons.values()
        removed = Counter(lesson.client for lesson in taught if lesson.status != "approved")
        kept = Counter(lesson.client for lesson in taught if lesson.status == "approved")
        return {
            key: Forgotten(erasure.records[key], erasure.log_lines[key], removed[key], kept[key])
            for key in clients
        }

    def _erase_migrated_files(self, erasure: Erasure) -> None:
        """`migrate` leaves its source behind. Files that a server is using are no such copy."""
        server = next((each for each in running_servers(self._data) if each.socket), None)
        if (server and not server.store) or not (self._data / "knowledge").is_dir():
            return
        copy = Erasure(erasure.clients, erasure.bot)
        with erasure.removing(f"the files in {self._data}"), ExitStack() as stack:
            stack.callback(FolderLock(self._data, _PATIENCE, "admin.lock").close)
            if not server:
                stack.callback(FolderLock(self._data, patience=1).close)
            files = stack.enter_context(closing(open_store(self._data, None, "admin")))
            erase(files, LessonBook(), copy, None)
        erasure.remains += copy.remains
        erasure.records |= copy.records
        erasure.log_lines |= copy.log_lines

    def keys(self, bot: str | None = None) -> Iterator[str]:
        """The client of every record, which is quicker than reading the records."""
        return (key[1] for key in self._store.listing() if bot in (None, key[0]))

    def lessons(self, status: str | None = None, bot: str | None = None) -> list[Lesson]:
        """Oldest first. Each has its `rule`."""
        self._book.update(self._store.new_lessons())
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
            self._store.add_lessons(decided)
            if self._pumps:
                self._pumps.call("lessons")
        return decided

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
