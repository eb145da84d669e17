"""A contest on disk. SQLite gives atomic writes, and a lock that works on every system."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ...knowledge.clients.formats import NewerFormat, StoreError
from .documents import VERSION, refuse_newer_version
from .state import ContestState, Game

FILE = "contest.sqlite"


class ContestStore:
    def __init__(self, folder: Path) -> None:
        # The links and transcripts are private.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self._path = folder / FILE
        self._db = sqlite3.connect(self._path, timeout=1)
        try:
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            refuse_newer_version(self._path, version)
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS records (number INTEGER PRIMARY KEY, json TEXT);"
                f"PRAGMA user_version = {VERSION};"
            )
        except NewerFormat:
            self.close()
            raise
        except sqlite3.Error as error:
            self.close()
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            problem = "this contest is already being served" if busy else error
            raise StoreError(f"{self._path}: {problem}") from error

    def load(self) -> tuple[ContestState | None, list[Game]]:
        try:
            rows = [row for (row,) in self._db.execute("SELECT json FROM records ORDER BY number")]
            progress = msgspec.json.decode(rows[0], type=ContestState) if rows else None
            return progress, [msgspec.json.decode(row, type=Game) for row in rows[1:]]
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise StoreError(f"{self._path} is damaged: {error}") from error

    def save(self, progress: ContestState, games: Iterable[Game], total: int) -> None:
        """Record 0 is the progress; the rest are games, of which there are `total`."""
        records: list[tuple[int, object]] = [(0, progress), *((g.number, g) for g in games)]
        rows = [(number, msgspec.json.encode(record).decode()) for number, record in records]
        try:
            with self._db:
                self._db.executemany("REPLACE INTO records VALUES (?, ?)", rows)
                self._db.execute("DELETE FROM records WHERE number > ?", (total,))
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: {error}") from error

    def close(self) -> None:
        self._db.close()
