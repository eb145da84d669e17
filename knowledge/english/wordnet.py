"""Synonyms and definitions, read from WordNet's database files where they are installed."""

import mmap
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_USUAL_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
)
_PARTS = ("noun", "verb", "adj", "adv")
# As a sense key numbers them. 5 is a satellite adjective.
_PART_NUMBERS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
# A sense is common if it was met at least this share as often as the commonest.
_COMMON_SHARE = 0.25
_ADJECTIVE_POSITION = re.compile(r"\(\w+\)$")


class Sense(NamedTuple):
    words: list[str]
    definition: str


class WordNet:
    """Files that are missing or damaged give no senses."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fingerprint(self) -> bytes:
        paths = sorted(path for path in self.folder.glob("*.*") if path.is_file())
        return repr([(path.name, path.stat().st_size) for path in paths]).encode()

    def synonyms(self, word: str) -> list[str]:
        """From the common senses only: a rare one would make "father" a synonym of "mother"."""
        return list(dict.fromkeys(w for sense in self.common_senses(word) for w in sense.words))

    def common_senses(self, word: str, parts: tuple[str, ...] = _PARTS) -> list[Sense]:
        """The commonest first. Where none was ever counted, the first that is not a name."""
        key = "_".join(word.lower().split())
        if not key or not key.isascii():
            return []
        try:
            counts = self._counts(key)
            ranked = [
                (counts.get((part, number), 0), part, offset)
                for part in parts
                for number, offset in enumerate(self._offsets(key, part), 1)
            ]
            ranked.sort(key=lambda sense: -sense[0])
            if ranked and not ranked[0][0]:
                senses = [self._sense(part, offset) for _, part, offset in ranked]
                ordinary = (sense for sense in senses if key.replace("_", " ") in sense.words)
                return [next(ordinary, senses[0])]
            rest = [s for s in ranked[1:] if s[0] >= ranked[0][0] * _COMMON_SHARE]
            return [self._sense(part, offset) for _, part, offset in ranked[:1] + rest]
        except (OSError, ValueError, LookupError):
            return []

    def _counts(self, key: str) -> dict[tuple[str, int], int]:
        if not (self.folder / "cntlist.rev").is_file():
            return {}
        rows = (line.split() for line in self._lines("cntlist.rev", f"{key}%"))
        return {
            (_PART_NUMBERS[sense[len(key) + 1]], int(number)): int(count)
            for sense, number, count in rows
        }

    def _offsets(self, key: str, part: str) -> list[int]:
        for line in self._lines(f"index.{part}", f"{key} "):
            fields = line.split()
            return [int(offset) for offset in fields[-int(fields[2]) :]]
        return []

    def _sense(self, part: str, offset: int) -> Sense:
        with (self.folder / f"data.{part}").open("rb") as file:
            file.seek(offset)
            head, _, gloss = file.readline().decode(errors="replace").partition("|")
        fields = head.split()
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        return Sense(
            [_ADJECTIVE_POSITION.sub("", word).replace("_", " ") for word in words],
            gloss.partition('; "')[0].strip(" ;:\r\n").replace("`", "'"),
        )

    def _lines(self, name: str, prefix: str) -> Iterator[str]:
        """The lines of a sorted file that start with a prefix, by binary search."""
        wanted = prefix.encode()
        with (
            (self.folder / name).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            low, high = 0, len(data)
            while low < high:
                start = data.rfind(b"\n", 0, (low + high) // 2) + 1
                data.seek(start)
                if data.readline() < wanted:
                    low = data.tell()
                else:
                    high = start
            data.seek(low)
            while (line := data.readline()).startswith(wanted):
                yield line.decode(errors="replace")


def find_wordnet() -> WordNet | None:
    """If WNSEARCHDIR is set, no other folder is tried."""
    named = os.environ.get("WNSEARCHDIR")
    for folder in map(Path, [named] if named else _USUAL_FOLDERS):
        if os.path.isfile(folder / "index.noun"):  # noqa: PTH113 - Path.is_file may raise
            return WordNet(folder)
    return None
