"""Client records as knowledge files: `knowledge/BOT/XX/HASH.jsonl` in the data folder."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ..clients.formats import NewerFormat, StoreError
from ..clients.memory import Conflict, Key, Memory, Stored, key_in
from ..errors import DinahError
from .disk import APPEND, append, make_folder, replacing, sync_folder

# A file is compacted once it is this much longer than twice its snapshot.
SLACK_BYTES = 48 * 1024

log = logging.getLogger("dinah.store")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:32]


@lru_cache(maxsize=256)
def _bot_folder(bot: str) -> str:
    return f"{re.sub('[^a-z0-9]+', '-', bot.lower())[:40].strip('-') or 'bot'}-{_digest(bot)[:8]}"


class ClientFiles:
    """Only the one process that owns a client may load, append to, replace or delete its file."""

    def __init__(self, data_dir: Path, sync: bool = False, open_files: int = 16) -> None:
        self._folder = Path(data_dir, "knowledge")
        self._sync = sync
        self._open_files = open_files
        self._descriptors: dict[Key, int] = {}

    def _name(self, key: Key) -> str:
        # A string, because building a Path costs more than the append does.
        digest = _digest(key[1])
        return f"{self._folder}/{_bot_folder(key[0])}/{digest[:2]}/{digest}.jsonl"

    def path(self, key: Key) -> Path:
        return Path(self._name(key))

    def read(self, key: Key) -> Memory | None:
        name = self._name(key)
        try:
            with open(name, "rb", buffering=0) as file:  # noqa: PTH123
                data = file.readall()
        except FileNotFoundError:
            return None
        return Memory.parse(key, data, name) if data else None

    def load(self, keys: list[Key]) -> list[Memory | DinahError]:
        return [self._load(key) for key in keys]

    def _load(self, key: Key) -> Memory | DinahError:
        self._release(key)
        try:
            memory = self.read(key) or Memory(key)
            if memory.damaged:
                path = self.path(key)
                aside = path.rename(f"{path}.damaged-{time.time_ns()}")
                log.error("a damaged knowledge file was set aside", extra={"file": str(aside)})
            if memory.damaged or memory.torn:
                self.replace(memory)
        except NewerFormat as error:
            return error
        except OSError as error:
            return StoreError(f"a knowledge file cannot be read: {error.strerror}")
        return memory

    def append(self, memory: Memory) -> None:
        """Write the staged turns. Follow it with `settle`, or with `undo`."""
        descriptor = self._descriptors.get(memory.key)
        if descriptor is None:
            descriptor = self._open(memory)
        append(descriptor, memory.unsaved, memory.size, self._sync)

    def undo(self, memory: Memory) -> None:
        with suppress(OSError):
            os.truncate(self._name(memory.key), memory.size)

    def settle(self, memory: Memory) -> None:
        memory.size += len(memory.unsaved)
        memory.unsaved = b""
        if memory.size > 2 * memory.snapshot_size + SLACK_BYTES:
            # The turn is safe already, and the next one will try again.
            with suppress(OSError):
                self.replace(memory)

    def _open(self, memory: Memory) -> int:
        if len(self._descriptors) >= self._open_files:
            self._release(next(iter(self._descriptors)))
        name = self._name(memory.key)
        try:
            descriptor = os.open(name, APPEND, 0o600)
        except FileNotFoundError:
            make_folder(Path(name).parent, self._sync)
            descriptor = os.open(name, APPEND, 0o600)
        self._descriptors[memory.key] = descriptor
        if os.lseek(descriptor, 0, os.SEEK_END) != memory.size:
            raise Conflict
        if self._sync and not memory.size:
            sync_folder(Path(name).parent)
        return descriptor

    def _release(self, key: Key) -> None:
        if key in self._descriptors:
            os.close(self._descriptors.pop(key))

    def replace(self, memory: Memory) -> None:
        self._release(memory.key)
        path, snapshot = self.path(memory.key), memory.snapshot()
        make_folder(path.parent, self._sync)
        with replacing(path, self._sync) as file:
            file.write(snapshot)
        if 0 < memory.time < time.time() - 60:
            # Retention goes by a file's date, and a record moved here is no younger for that.
            os.utime(path, (memory.time, memory.time))
        memory.size = memory.snapshot_size = len(snapshot)

    def delete(self, key: Key) -> bool:
        """Damaged copies go too."""
        self._release(key)
        path = self.path(key)
        copies = list(path.parent.glob(f"{path.name}*"))
        for copy in copies:
            copy.unlink(missing_ok=True)
        return bool(copies)

    def expire(self, key: Key, before: float) -> None:
        path = self.path(key)
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before:
                self._release(key)
                path.unlink()

    def listing(self) -> Iterator[Stored]:
        for batch in self.idle_since(float("inf")):
            yield from batch

    def idle_since(self, before: float) -> Iterator[list[Stored]]:
        """A list for each file, mostly empty, so that a pump can pause between files."""
        for folder in self._folder.glob("*/??"):
            for path in folder.glob("*.jsonl"):
                yield self._describe(path, before)

    def bots_of(self, client: str) -> list[str]:
        digest = _digest(client)
        paths = self._folder.glob(f"*/{digest[:2]}/{digest}.jsonl")
        return [stored.key[0] for path in paths for stored in self._describe(path, float("inf"))]

    def _describe(self, path: Path, before: float) -> list[Stored]:
        with suppress(FileNotFoundError):
            if (written := path.stat().st_mtime) < before:
                with path.open("rb") as file:
                    if key := key_in(file.readline(), path):
                        return [Stored(key, written)]
                if before == float("inf") and path.stat().st_size:
                    log.warning("the knowledge file %s is damaged, and is left out", path)
        return []

    def close(self) -> None:
        for key in list(self._descriptors):
            self._release(key)
