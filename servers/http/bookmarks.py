"""Finds the conversation behind a transcript, or behind the last lines of one.

After each turn a worker files a bookmark under hashes of the transcript, in tables that all workers
share. The request that continues it takes the bookmark, so no two conversations share a client.
"""

import hashlib
import secrets
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from .settings import HttpSettings

# How many lines a caller may drop from the start of its history between two turns.
DROPPED_LINES = 32
# Filed under last lines that several conversations have, or that one began with.
_AMBIGUOUS = 0


class Utterance(NamedTuple):
    by_caller: bool
    text: str


class Bookmark(NamedTuple):
    """A point in a conversation. It is spent once the conversation has a later one."""

    time: float
    conversation: int

    @classmethod
    def start(cls) -> "Bookmark":
        return cls(time.time(), 1 + secrets.randbits(62))


class Bookmarks:
    """Those of one caller, bot and user. No transcript is kept, only hashes."""

    def __init__(
        self, settings: HttpSettings, scope: object, shortest_ending: int, exclusive: bool
    ) -> None:
        """`exclusive` is for conversations that may also go on by id, with no transcript."""
        # It has bookmarks by whole transcript, and each conversation's latest time and request.
        # Its lock guards both tables.
        self._table = settings.conversations
        self._endings = settings.endings
        self._seed = hash_of((scope, exclusive))
        self._shortest_ending = shortest_ending
        self._exclusive = exclusive

    def take(self, history: Sequence[Utterance]) -> tuple[Bookmark, bool] | None:
        """The bookmark that a history ends at, and whether that is the whole conversation."""
        keys = self._keys(history)
        with self._table:
            found = self._take_whole(keys[0])
            whole = found is not None
            found = found or next(iter(self._unspent(self._endings.find(keys[0]))), None)
            if found is None:
                return None
            for key in keys:
                if found in self._endings.find(key):
                    self._endings.pop(key)
            self._set_latest(after(found))
        return found, whole

    def file(self, bookmark: Bookmark, transcript: Sequence[Utterance], whole: bool) -> None:
        keys = self._keys(transcript)
        with self._table:
            self._set_latest(bookmark)
            for dropped, key in enumerate(keys):
                if whole and not dropped:
                    self._table.add(key, *bookmark)
                    # Sent again to regenerate a reply, it must not pass for another's ending.
                    self._file_ending(key, Bookmark(bookmark.time, _AMBIGUOUS))
                elif len(transcript) - dropped >= self._shortest_ending:
                    self._file_ending(key, bookmark)

    def advance(self, bookmark: Bookmark, request: int) -> Bookmark | None:
        """The next bookmark after one that the caller holds. None if another request spent it."""
        with self._table:
            for latest, latest_request in self._table.find(bookmark.conversation):
                if latest_request == request:
                    return Bookmark(latest, bookmark.conversation)
                if latest > bookmark.time:
                    return None
            self._set_latest(following := after(bookmark), request)
        return following

    def restore(self, bookmark: Bookmark) -> None:
        """Undo `advance`."""
        with self._table:
            self._set_latest(bookmark)

    def _take_whole(self, key: int) -> Bookmark | None:
        if self._exclusive:
            found = self._unspent(set(self._table.find(key)))
            return found[0] if len(found) == 1 else None
        # Clients who were told the same things are alike, so any of them will do.
        while entry := self._table.pop(key):
            if found := self._unspent([entry]):
                return found[0]
        return None

    def _file_ending(self, key: int, bookmark: Bookmark) -> None:
        other = self._endings.pop(key)
        is_shared = other and (other[1] == _AMBIGUOUS or self._unspent([other]))
        self._endings.add(key, bookmark.time, _AMBIGUOUS if is_shared else bookmark.conversation)

    def _unspent(self, entries: Iterable[tuple[float, int]]) -> list[Bookmark]:
        return [
            Bookmark(moment, conversation)
            for moment, conversation in entries
            if any(latest == moment for latest, _ in self._table.find(conversation))
        ]

    def _set_latest(self, bookmark: Bookmark, request: int = 0) -> None:
        self._table.pop(bookmark.conversation)
        self._table.add(bookmark.conversation, bookmark.time, request)

    def _keys(self, transcript: Sequence[Utterance]) -> list[int]:
        """Item n is a hash of the scope and all but the first n lines."""
        keys = [self._seed]
        for line in reversed(transcript):
            # Chat programs trim what they send back.
            keys.append(hash_of((keys[-1], line.by_caller, line.text.strip())))
        return keys[:0:-1][: DROPPED_LINES + 1]


def after(bookmark: Bookmark) -> Bookmark:
    """It is later even if the clock was set back, or another machine's is ahead."""
    return Bookmark(max(time.time(), bookmark.time + 0.001), bookmark.conversation)


def hash_of(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(value), digest_size=8).digest()) >> 1
