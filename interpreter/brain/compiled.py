"""A compiled bot: one read-only SQLite file that holds all that a turn needs."""

import marshal
import sqlite3
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...knowledge.errors import BotError
from ...knowledge.sources.problems import Problem
from ...knowledge.sources.settings import BotSettings
from ...normalize import Normalizer
from ...normalize.splitting import END_MARKS
from ..rule import Rule

# The rules lie end to end in one blob: a slice of it costs a fifth of what a query does.
SCHEMA = """
CREATE TABLE parts (key TEXT PRIMARY KEY, value BLOB);
CREATE TABLE rules (packed BLOB);
"""
# Bounds a long-running pump's memory, however many rules the bot has.
_LOADED_RULES = 50_000


class Sample(NamedTuple):
    """An input that the author says the rule at this file and line should answer."""

    text: str
    file: str
    line: int


def make_normalizer(
    substitutions: dict[str, list[tuple[str, str]]], properties: dict[str, str]
) -> Normalizer:
    end_marks = "".join(properties.get("sentence-splitters", END_MARKS).split())
    return Normalizer(substitutions.get("normal") or None, end_marks)


class Brain:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._connection: sqlite3.Connection | None = None
        self._packed_rules: Any = None  # A sqlite3.Blob, whose slices the type stubs get wrong.
        self.loaded_rules: dict[int, Rule] = {}
        try:
            bot = self.part("bot")
            # Rule n lies between entries n - 1 and n.
            self._rule_ends: Any = array("Q", self.part("rule ends"))
        except sqlite3.DatabaseError as error:
            self.close()
            raise BotError(f"the compiled bot {path} cannot be read: {error}") from error
        self.settings = msgspec.convert(bot["settings"], BotSettings)
        # What the cache calls it, wherever this copy of the file is.
        self.cache_name: str = bot["cache_name"]
        self.languages: list[str] = bot["languages"]
        self.properties: dict[str, str] = bot["properties"]
        self.defaults: dict[str, str] = bot["defaults"]
        self.substitutions: dict[str, list[tuple[str, str]]] = bot["substitutions"]
        self.rule_count: int = bot["rule_count"]

    @property
    def db(self) -> sqlite3.Connection:
        if self._connection is None:
            address = f"{self.path.as_uri()}?mode=ro&immutable=1"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._connection.execute(f"PRAGMA mmap_size = {1 << 30}")
        return self._connection

    def close(self) -> None:
        """Let go of the file, as one must before forking. It opens again on next use."""
        if self._connection is not None:
            self._connection.close()
            self._connection = self._packed_rules = None

    def part(self, key: str, default: Any = None) -> Any:
        """What the compiler stored with `BrainBuilder.put`."""
        row = self.db.execute("SELECT value FROM parts WHERE key = ?", (key,)).fetchone()
        return default if row is None else marshal.loads(row[0])

    def rule(self, rule_id: int) -> Rule:
        rule = self.loaded_rules.get(rule_id)
        if rule is None:
            if len(self.loaded_rules) >= _LOADED_RULES:
                self.loaded_rules.clear()
            rule = self.loaded_rules[rule_id] = self._read_rule(rule_id)
        return rule

    def rules(self) -> Iterator[Rule]:
        """Every rule that can fire, in the order read."""
        removed = self.part("removed rules")
        return (self._read_rule(n) for n in range(1, len(self._rule_ends)) if n not in removed)

    def warm_up(self) -> None:
        """SQLite finds a place in a blob by walking its pages, once. Let no turn wait for that."""
        if len(self._rule_ends) > 1:
            self._read_rule(len(self._rule_ends) - 1)

    def _read_rule(self, rule_id: int) -> Rule:
        packed = self._packed_rules
        if packed is None:
            packed = self._packed_rules = self.db.blobopen("rules", "packed", 1, readonly=True)
        ends = self._rule_ends
        return Rule(*marshal.loads(packed[ends[rule_id - 1] : ends[rule_id]]))

    def body(self, rule_id: int) -> Any:
        return self.rule(rule_id).body

    def problems(self) -> list[Problem]:
        return [Problem(*fields) for fields in self.part("problems")]

    def samples(self) -> list[Sample]:
        return [Sample(*fields) for fields in self.part("samples")]
