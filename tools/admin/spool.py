"""Every conversation in the dialog log, sorted in a temporary file rather than in memory."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import attrgetter

import msgspec

from ...knowledge.errors import DinahError
from ...logs.dialog import DialogReader
from ...logs.record import DialogRecord
from .conversations import Excerpt, Filter, Found, LoggedConversation, outlines

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE turns (bot, client, time, line);
CREATE TABLE conversations (last, client, bot, outline);
"""
_encode = msgspec.json.Encoder().encode
_decode_turn = msgspec.json.Decoder(DialogRecord).decode
_decode_outline = msgspec.json.Decoder(LoggedConversation).decode


@contextmanager
def every_conversation(reader: DialogReader, wanted: Filter, context: int) -> Iterator[Found]:
    """The conversations can be gone through once, and only within the block."""
    # A database with no name is a private file, which is deleted as soon as it is opened.
    with closing(sqlite3.connect("")) as db:
        try:
            db.executescript(_TABLES)
            rows = ((t.bot, t.client, t.time, _encode(t)) for t in filter(wanted.covers, reader))
            db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", rows)
            db.execute("CREATE INDEX by_client ON turns (bot, client, time)")
            db.executemany("INSERT INTO conversations VALUES (?, ?, ?, ?)", _outlines(db, wanted))
            ordered = db.execute("SELECT outline FROM conversations ORDER BY last, client, bot")
        except sqlite3.OperationalError as error:
            raise DinahError(f"the log cannot be sorted in TMPDIR: {error}") from error

        def conversations() -> Iterator[LoggedConversation]:
            for (outline,) in ordered:
                conversation = _decode_outline(outline)
                conversation.turns = _Turns(db, conversation, wanted, context)
                yield conversation

        yield Found(conversations(), False, reader.damaged)


def _outlines(db: sqlite3.Connection, wanted: Filter) -> Iterator[tuple[float, str, str, bytes]]:
    rows = db.execute("SELECT line FROM turns ORDER BY bot, client, time")
    for _, turns in groupby((_decode_turn(line) for (line,) in rows), attrgetter("bot", "client")):
        for each in outlines(turns, wanted):
            if each.matches:
                yield each.end, each.client, each.bot, _encode(each)


class _Turns(Collection[DialogRecord]):
    """The turns to show of a conversation, read as they are needed."""

    def __init__(
        self, db: sqlite3.Connection, conversation: LoggedConversation, wanted: Filter, context: int
    ) -> None:
        self._db = db
        # A copy, so that the conversation is freed without the garbage collector.
        self._outline = msgspec.structs.replace(conversation)
        self._wanted = wanted
        self._context = context

    def __iter__(self) -> Iterator[DialogRecord]:
        outline = self._outline
        excerpt = Excerpt(outline, None, self._context)
        for (line,) in self._db.execute(
            "SELECT line FROM turns WHERE bot = ? AND client = ? AND time BETWEEN ? AND ? "
            "ORDER BY time",
            (outline.bot, outline.client, outline.start, outline.end),
        ):
            turn = _decode_turn(line)
            excerpt.add(turn, self._wanted.matches(turn))
            yield from excerpt.kept
            excerpt.kept.clear()

    def __len__(self) -> int:
        return sum(1 for _ in self) if self._context else self._outline.matches

    def __contains__(self, turn: object) -> bool:
        return any(turn == each for each in self)
