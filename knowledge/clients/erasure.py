"""Whom a store is to forget, what it has removed of them, and what it could not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from ..errors import DinahError
from .formats import UNREADABLE
from .lessons import Lesson


class _Owned(msgspec.Struct, gc=False):
    bot: str
    client: str


_decode_owned = msgspec.json.Decoder(_Owned).decode


class Erasure:
    """The `edit_` methods give what a stored line becomes: itself, a shorter line, or nothing."""

    def __init__(self, clients: Iterable[str], bot: str | None) -> None:
        self.clients = frozenset(clients)
        self.bot = bot
        self._quoted = {msgspec.json.encode(client): client for client in self.clients}
        # The present states of the clients' lessons.
        self.lessons: dict[tuple[str, str], Lesson] = {}
        self.records: Counter[str] = Counter()
        self.log_lines: Counter[str] = Counter()
        self.remains: list[str] = []

    def covers(self, bot: str, client: str) -> bool:
        return client in self.clients and self.bot in (None, bot)

    @contextmanager
    def removing(self, what: str) -> Iterator[None]:
        """A failure is noted, so that everything else is still removed."""
        try:
            yield
        except (OSError, DinahError) as error:
            self.remains.append(f"{what}: {getattr(error, 'strerror', None) or error}")

    def _owner(self, line: bytes) -> str | None:
        try:
            owned = _decode_owned(line)
        except UNREADABLE:
            return next((client for key, client in self._quoted.items() if key in line), None)
        return owned.client if self.covers(owned.bot, owned.client) else None

    def edit_log_line(self, line: bytes) -> bytes:
        if (client := self._owner(line)) is None:
            return line
        self.log_lines[client] += 1
        return b""

    def edit_lesson(self, line: bytes) -> bytes:
        """A lesson's last state takes the place of its line, so that it needs no more room."""
        if self._owner(line) is None:
            return line
        try:
            lesson = msgspec.json.decode(line[line.find(b"{") :], type=Lesson)
        except UNREADABLE:
            return b""
        if self.lessons.get((lesson.bot, lesson.id)) != lesson:
            return b""
        return msgspec.json.encode(lesson.without_teacher()) + b"\n" * line.endswith(b"\n")
