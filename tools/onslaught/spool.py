"""A log split into temporary files, so that it can be replayed in parts, and more than once."""

import math
import pickle
import shutil
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec

from ...logs.formats import LogEntry

# Fixed, so that results never depend on the number of cores.
SHARDS = 256
_BATCH = 50_000

# An entry, and its place in the log.
Placed = tuple[int, LogEntry]
_decode = msgspec.msgpack.Decoder(list[Placed]).decode


def fingerprint(text: str) -> int:
    return zlib.crc32(text.encode())


class Spool:
    """A client's entries share a shard and keep their order. So do equal clientless ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.sizes = [0] * SHARDS
        self.count = 0
        self.checksum = 0
        self.bots: Counter[str] = Counter()
        self.timed = 0
        self.earliest = math.inf
        self.latest = -math.inf

    def add(
        self, entries: Iterable[LogEntry], advance: Callable[[int], None] | None = None
    ) -> None:
        stream = iter(entries)
        while batch := list(islice(stream, _BATCH)):
            parts: list[list[Placed]] = [[] for _ in range(SHARDS)]
            for placed in enumerate(batch, self.count):
                parts[fingerprint(placed[1].client or placed[1].text) % SHARDS].append(placed)
            for number, part in enumerate(parts):
                if part:
                    self.sizes[number] += len(part)
                    encoded = msgspec.msgpack.encode(part)
                    self.checksum = zlib.crc32(encoded, self.checksum)
                    with self._path(number).open("ab") as file:
                        # pickle only frames the bytes; msgspec is far quicker with structs.
                        pickle.dump(encoded, file)
            self.count += len(batch)
            self.bots.update([entry.bot for entry in batch])
            if times := [entry.time for entry in batch if entry.time is not None]:
                self.timed += len(times)
                self.earliest = min(self.earliest, *times)
                self.latest = max(self.latest, *times)
            if advance:
                advance(len(batch))

    def shards(self) -> list[tuple[Path, int]]:
        """Each file, and how many entries it holds."""
        return [(self._path(number), size) for number, size in enumerate(self.sizes) if size]

    def __iter__(self) -> Iterator[LogEntry]:
        return (entry for path, _ in self.shards() for _, entry in read_shard(path))

    def conversation(self, client: str) -> list[LogEntry]:
        number = fingerprint(client) % SHARDS
        entries = read_shard(self._path(number)) if self.sizes[number] else ()
        return [entry for _, entry in entries if entry.client == client]

    def remove(self) -> None:
        shutil.rmtree(self._folder)

    def _path(self, number: int) -> Path:
        return self._folder / str(number)


def read_shard(path: Path) -> Iterator[Placed]:
    with path.open("rb") as file:
        while file.peek(1):
            yield from _decode(pickle.load(file))
