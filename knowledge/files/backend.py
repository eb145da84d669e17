"""The store in a data folder: `knowledge/BOT/XX/HASH.jsonl`, `lessons/` and `logs/`."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from ..clients.erasure import Erasure
from ..clients.formats import NewerFormat, StoreError
from ..clients.lessons import Lesson, LessonNews, parse_lessons
from ..clients.loaded import Key, LoadedRecord, key_in
from ..clients.store import Conflict, Store, Write
from ..errors import DinahError
from .dialog import DialogFiles
from .disk import APPEND, DRAFT_SUFFIX, append, files_in, make_folder, replacing, sync_folder
from .editing import edit_lines
from .segments import SegmentFollower, SegmentWriter, segments

# A file is compacted once it is this much longer than twice its snapshot.
SLACK_BYTES = 48 * 1024

log = logging.getLogger("dinah.store")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:32]


@lru_cache(maxsize=256)
def _bot_folder(bot: str) -> str:
    return f"{re.sub('[^a-z0-9]+', '-', bot.lower())[:40].strip('-') or 'bot'}-{_digest(bot)[:8]}"


class FilesBackend(Store):
    """Only the one process that owns a client may load, commit, replace or delete its record.

    `writer` names the files of lessons and of the log that this process adds.
    """

    remote = False
    dialog: DialogFiles

    def __init__(
        self, data_dir: Path, writer: str = "local", sync: bool = False, open_files: int = 16
    ) -> None:
        self.dialog = DialogFiles(data_dir, writer, sync)
        self._folder = data_dir / "knowledge"
        self._lessons = data_dir / "lessons"
        self._lesson_writer = SegmentWriter(self._lessons, sync)
        self._lesson_follower = SegmentFollower(self._lessons)
        self._writer = writer
        self._sync = sync
        self._open_files = open_files
        self._descriptors: dict[Key, int] = {}
        self._failing = False

    def _name(self, key: Key) -> str:
        # A string, because building a Path costs more than the append does.
        digest = _digest(key[1])
        return f"{self._folder}/{_bot_folder(key[0])}/{digest[:2]}/{digest}.jsonl"

    def path(self, key: Key) -> Path:
        return Path(self._name(key))

    def read(self, key: Key) -> LoadedRecord | None:
        name = self._name(key)
        try:
            with open(name, "rb", buffering=0) as file:  # noqa: PTH123
                data = file.readall()
        except FileNotFoundError:
            return None
        return LoadedRecord.parse(key, data, name) if data else None

    def load(self, keys: list[Key]) -> list[LoadedRecord | DinahError]:
        return [self._load(key) for key in keys]

    def _load(self, key: Key) -> LoadedRecord | DinahError:
        self._release(key)
        try:
            loaded = self.read(key) or LoadedRecord(key)
            if loaded.damaged:
                path = self.path(key)
                aside = path.rename(f"{path}.damaged-{time.time_ns()}")
                log.error("a damaged knowledge file was set aside", extra={"file": str(aside)})
            if loaded.damaged or loaded.torn:
                self.replace(loaded)
        except NewerFormat as error:
            return error
        except OSError as error:
            return StoreError(f"a knowledge file cannot be read: {error.strerror}")
        return loaded

    def commit(
        self, writes: Sequence[Write], lessons: Sequence[Lesson] = ()
    ) -> list[Conflict | StoreError | None]:
        """If the lessons or the log cannot be written, every record is cut back."""
        results: list[Conflict | StoreError | None] = []
        appended: list[LoadedRecord] = []
        logged: list[Write] = []
        for write in writes:
            loaded = write.loaded
            try:
                if loaded.unsaved:
                    descriptor = self._descriptors.get(loaded.key)
                    # What is appended to a deleted file would be lost without a word.
                    if descriptor is None or not os.fstat(descriptor).st_nlink:
                        descriptor = self._open(loaded)
                    append(descriptor, loaded.unsaved, loaded.size, self._sync)
                    appended.append(loaded)
            except Conflict as conflict:
                results.append(conflict)
            except OSError as error:
                results.append(self._refusal(error))
            else:
                results.append(None)
                if write.log_lines:
                    logged.append(write)
        try:
            if lessons and appended:
                self.add_lessons(lessons)
            if logged:
                lines = b"".join([write.log_lines for write in logged])
                self.dialog.write(lines, logged[-1].log_time)
        except OSError as error:
            for loaded in appended:
                with suppress(OSError):
                    os.truncate(self._name(loaded.key), loaded.size)
            return [self._refusal(error)] * len(writes)
        for loaded in appended:
            loaded.mark_saved(loaded.unsaved)
            if loaded.size > 2 * loaded.snapshot_size + SLACK_BYTES:
                # The turn is safe already, and the next one will try to compact again.
                with suppress(OSError):
                    self.replace(loaded)
        return results

    def _refusal(self, error: OSError) -> StoreError:
        self._failing = True
        return StoreError(f"the turn could not be stored: {error.strerror}")

    def _open(self, loaded: LoadedRecord) -> int:
        self._release(loaded.key)
        if len(self._descriptors) >= self._open_files:
            self._release(next(iter(self._descriptors)))
        name = self._name(loaded.key)
        try:
            descriptor = os.open(name, APPEND, 0o600)
        except FileNotFoundError:
            make_folder(Path(name).parent, self._sync)
            descriptor = os.open(name, APPEND, 0o600)
        self._descriptors[loaded.key] = descriptor
        if os.lseek(descriptor, 0, os.SEEK_END) != loaded.size:
            raise Conflict
        if self._sync and not loaded.size:
            sync_folder(Path(name).parent)
        return descriptor

    def _release(self, key: Key) -> None:
        if key in self._descriptors:
            os.close(self._descriptors.pop(key))

    def replace(self, loaded: LoadedRecord) -> None:
        self._release(loaded.key)
        path, snapshot = self.path(loaded.key), loaded.snapshot()
        make_folder(path.parent, self._sync)
        with replacing(path, self._sync) as file:
            file.write(snapshot)
        if 0 < loaded.time < time.time() - 60:
            # Retention goes by a file's date, so a migrated record must keep its age.
            os.utime(path, (loaded.time, loaded.time))
        loaded.size = loaded.snapshot_size = len(snapshot)

    def delete(self, key: Key) -> bool:
        self._release(key)
        return _delete_copies(self.path(key))

    def erase_records(self, erasure: Erasure) -> None:
        with erasure.removing(f"the records in {self._folder}"):
            bot = erasure.bot
            # By name alone, since a damaged file may not say whose it is.
            for folder in [self._folder / _bot_folder(bot)] if bot else files_in(self._folder):
                for client in erasure.clients:
                    digest = _digest(client)
                    path = folder / digest[:2] / f"{digest}.jsonl"
                    with erasure.removing(f"the record {path}"):
                        erasure.records[client] += _delete_copies(path)

    def _paths(self, pattern: str = "*.jsonl") -> Iterator[Path]:
        # A folder at a time, so that memory does not grow with the number of clients.
        return (path for folder in self._folder.glob("*/??") for path in folder.glob(pattern))

    def listing(self) -> Iterator[Key]:
        return filter(None, map(_key_of, self._paths()))

    def bots_of(self, client: str) -> list[str]:
        digest = _digest(client)
        paths = self._folder.glob(f"*/{digest[:2]}/{digest}.jsonl")
        return [key[0] for key in map(_key_of, paths) if key]

    def expire(self, before: float, owns: Callable[[str], bool]) -> Iterator[bool]:
        for path in self._paths("*.jsonl*"):
            with suppress(FileNotFoundError, NewerFormat):
                if path.stat().st_mtime < before:
                    key = _key_of(path, warn=False) if path.suffix == ".jsonl" else None
                    # A copy or a damaged file has no owner, so any process may remove it.
                    if key is None or self.path(key) != path:
                        path.unlink()
                    elif owns(key[1]):
                        self._release(key)
                        path.unlink()
            yield True

    def new_lessons(self) -> LessonNews:
        afresh = self._lesson_follower.rewind_if_changed()
        lines = self._lesson_follower.new_lines()
        return LessonNews(parse_lessons(line for _, line, _ in lines), afresh)

    def add_lessons(self, lessons: Sequence[Lesson]) -> None:
        if lessons:
            self._lesson_writer.write(self._writer, msgspec.json.Encoder().encode_lines(lessons))

    def erase_lines(self, erasure: Erasure, close_writers: Callable[[], None]) -> None:
        # Listed first, so that none of these files is one that a writer opens afterwards.
        lessons, logs = segments(self._lessons), self.dialog.files()
        self._lesson_writer.close()
        self.dialog.close()
        close_writers()
        for path in (*files_in(self._lessons), *files_in(self.dialog.folder)):
            if path.suffix == DRAFT_SUFFIX:
                with erasure.removing(f"the lines in {path}"):
                    path.unlink()
        for paths, edit in ((logs, erasure.edit_log_line), (lessons, erasure.edit_lesson)):
            for path in paths:
                # Retention may remove a file at any moment.
                with erasure.removing(f"the lines in {path}"), suppress(FileNotFoundError):
                    edit_lines(path, edit)

    def check(self) -> None:
        """After a write has failed, trial files show whether one would work again."""
        if self._failing:
            try:
                for folder in (self._folder, self.dialog.folder):
                    make_folder(folder)
                    probe = folder / f"{self._writer}.probe"
                    try:
                        probe.write_bytes(os.urandom(64 * 1024))
                    finally:
                        probe.unlink(missing_ok=True)
            except OSError as error:
                raise StoreError(f"turns cannot be stored: {error.strerror}") from error
            self._failing = False

    def warnings(self) -> list[str]:
        return []

    def close(self) -> None:
        for key in list(self._descriptors):
            self._release(key)
        self._lesson_writer.close()
        self.dialog.close()


def _delete_copies(path: Path) -> bool:
    copies = [each for each in files_in(path.parent) if each.name.startswith(path.name)]
    for copy in copies:
        copy.unlink(missing_ok=True)
    return bool(copies)


def _key_of(path: Path, warn: bool = True) -> Key | None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        first_line = file.readline()
        if key := key_in(first_line, path):
            return key
        if warn and first_line:
            log.warning("the knowledge file %s is damaged, and is left out", path)
    return None
