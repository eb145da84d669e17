"""Triples: the bot's own, in the brain, and those that one client has added or deleted."""

import sqlite3
from collections.abc import Iterator, Sequence

from ...turn import Turn

# A subject, a predicate and an object.
Triple = Sequence[str]

# In a client's state: by each triple's key, the triple if it was added, or nothing if deleted.
_CHANGES = "aiml triples"
_COLUMNS = ("subject", "predicate", "object")
_SCHEMA = """
CREATE TABLE triples (subject, predicate, object, written, UNIQUE (subject, predicate, object));
CREATE INDEX triples_by_predicate ON triples (predicate, object);
CREATE INDEX triples_by_object ON triples (object);
"""


def write_triples(db: sqlite3.Connection, triples: list[list[str]]) -> None:
    db.executescript(_SCHEMA)
    rows = ((*map(comparable, triple), "\n".join(triple)) for triple in triples)
    db.executemany("INSERT OR IGNORE INTO triples VALUES (?, ?, ?, ?)", rows)


def comparable(part: str) -> str:
    return part.casefold()


def find_triples(turn: Turn, wanted: Sequence[str | None]) -> Iterator[Triple]:
    """Those that have each part that is given: the bot's, and then the client's."""
    given = {at: comparable(part) for at, part in enumerate(wanted) if part is not None}
    changes: dict[str, Triple] = turn.get_state(_CHANGES, {})
    turn.spend(20 + len(changes))
    for triple in _bots_triples(turn, given):
        turn.spend(4)
        if _key(triple) not in changes:
            yield triple
    for triple in changes.values():
        if triple and all(comparable(triple[at]) == part for at, part in given.items()):
            yield triple


def change_triple(turn: Turn, triple: Triple, is_added: bool) -> None:
    changes: dict[str, Triple] = dict(turn.get_state(_CHANGES, {}))
    turn.spend(20 + (len(changes) >> 3))
    is_the_bots = any(_bots_triples(turn, dict(enumerate(map(comparable, triple)))))
    if is_added == is_the_bots:
        changes.pop(_key(triple), None)
    else:
        changes[_key(triple)] = list(triple) if is_added else []
    if changes != turn.get_state(_CHANGES, {}):
        turn.set_state(_CHANGES, changes or None)


def _bots_triples(turn: Turn, given: dict[int, str]) -> Iterator[Triple]:
    tests = " AND ".join(f"{_COLUMNS[at]} = ?" for at in given) or "1"
    query = f"SELECT written FROM triples WHERE {tests} ORDER BY rowid"
    return (row[0].split("\n") for row in turn.bot.brain.db.execute(query, list(given.values())))


def _key(triple: Triple) -> str:
    return "\n".join(map(comparable, triple))
