"""Writing a brain. Each language's compiler is handed one of these."""

import marshal
import os
import sqlite3
from array import array
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from ...knowledge.sources.encoding import DEFAULT_FALLBACK, declared_codec, decode, is_legacy
from ...knowledge.sources.files import Source
from ...knowledge.sources.including import is_override, prefix_of
from ...knowledge.sources.legacy_encodings import likely_codec
from ...knowledge.sources.problems import Problem, Severity
from ...knowledge.sources.settings import BotSettings
from ...knowledge.sources.side_files import table_kind
from ...knowledge.sources.tables import Tables, read_tables
from ...knowledge.sources.workbooks import is_workbook
from ..markup.rendering import sanitize_html
from ..rule import Rule, event_in
from .compiled import SCHEMA, make_normalizer


class BrainBuilder:
    def __init__(
        self, path: Path, settings: BotSettings, sources: list[Source], rule_files: list[Source]
    ) -> None:
        self.settings = settings
        # All of the bot's files, whichever language they are in.
        self.sources = sources
        self.problems: list[Problem] = []
        # Rules read, duplicates included.
        self.rule_count = 0
        # Kept on disk until the end, since a million rules would take 200 MB.
        self._packed_rules = path.with_suffix(".rules").open("w+b")
        self._rule_ends = array("Q", [0])
        self._removed: set[int] = set()
        self._events: set[str] = set()
        self._samples: list[tuple[str, str, int]] = []
        # Inputs that meaning must not answer.
        self.out_of_scope: list[str] = []
        self._encoding = settings.encoding or self._likely_encoding(rule_files)
        # For the prefix of each included folder, highest rank first, the encoding that it sets.
        self._included: dict[str, str] = {}
        # The names of the files that have been put to use.
        self.read = {source.name for source in rule_files}
        self.tables = self._read_tables("", sources, settings)
        self.normalizer = make_normalizer(self.tables.substitutions, self.tables.properties)
        self._deflecting_patterns = set(map(_comparable, settings.fallbacks.patterns))
        self._file_deflects = cache(self._is_deflecting_file)
        # A language may add tables of its own.
        self.db = sqlite3.connect(path)
        self.db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;" + SCHEMA)

    def include(self, prefix: str, sources: list[Source], settings: BotSettings) -> None:
        """Lay a folder's side files beneath those read so far."""
        self._included[prefix] = settings.encoding
        self.tables.lay_over(self._read_tables(prefix, sources, settings))
        self.normalizer = make_normalizer(self.tables.substitutions, self.tables.properties)
        others = [source for source in sources if source.path.name != "trailer.html"]
        self.sources = [*self.sources, *(Source(prefix + name, data) for name, data in others)]

    def _read_tables(self, prefix: str, sources: list[Source], settings: BotSettings) -> Tables:
        def report(problem: Problem) -> None:
            self.problems.append(problem._replace(file=prefix + problem.file))

        tables = read_tables(sources, settings.encoding or self._encoding, report)
        tables.properties |= {k.lower(): str(v) for k, v in settings.properties.items()}
        tables.defaults |= {key: str(value) for key, value in settings.defaults.items()}
        self.read.update(prefix + name for name in tables.files)
        return tables

    def prefix_of(self, file: str) -> str:
        return prefix_of(file, self._included)

    def text(self, source: Source) -> str:
        self.read.add(source.name)
        return decode(
            source.data, self._included.get(self.prefix_of(source.name)) or self._encoding
        )

    def report(self, file: str, line: int, severity: Severity, message: str, kind: str) -> None:
        self.problems.append(Problem(file, line, severity, message, kind))

    @property
    def next_rule_id(self) -> int:
        return len(self._rule_ends)

    def add_rule(
        self,
        language: str,
        file: str,
        line: int,
        pattern: str,
        body: Any,
        *,
        that: str = "*",
        topic: str = "*",
        catch_all: bool = False,
    ) -> int:
        """Store a rule and return its id. `body` is anything that `marshal` can write."""
        self.rule_count += 1
        if pattern.startswith("<") and (event := event_in(pattern)):
            self._events.add(event)
        fallback = catch_all or self._file_deflects(file)
        if self._deflecting_patterns and _comparable(pattern) in self._deflecting_patterns:
            fallback = True
        rule_id = self.next_rule_id
        fields = rule_id, language, file, line, pattern, that, topic, fallback, f"{file}:{line}"
        size = self._packed_rules.write(marshal.dumps((*fields, marshal.dumps(body))))
        self._rule_ends.append(self._rule_ends[-1] + size)
        return rule_id

    def remove_rule(self, rule_id: int) -> str:
        """Take out a rule that lost to a duplicate, and return its file and line."""
        self._removed.add(rule_id)
        self._packed_rules.seek(self._rule_ends[rule_id - 1])
        rule = Rule(*marshal.load(self._packed_rules))
        self._packed_rules.seek(0, os.SEEK_END)
        return rule.ref

    def add_sample(self, text: str, file: str, line: int) -> None:
        # The bot may have overridden an included rule, so that folder checks its own samples.
        if not self.prefix_of(file):
            self._samples.append((text, file, line))

    def put(self, key: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO parts VALUES (?, ?)", (key, marshal.dumps(value)))

    def finish(self, languages: list[str], cache_name: str) -> None:
        bot = {
            "cache_name": cache_name,
            "settings": msgspec.to_builtins(self.settings),
            "languages": languages,
            "properties": self.tables.properties,
            "defaults": self.tables.defaults,
            "substitutions": self.tables.substitutions,
            "rule_count": self.rule_count,
        }
        self.put("bot", bot)
        if trailers := [self.text(s) for s in self.sources if s.path.name == "trailer.html"]:
            self.put("trailer_html", sanitize_html(" ".join(trailers)))
        prefixes = list(self._included)
        self.put("included", prefixes)
        self.put("problems", [tuple(p) for p in self.problems if not is_override(p, prefixes)])
        self.put("events", self._events)
        self.put("samples", self._samples)
        self.put("out of scope", self.out_of_scope)
        self.put("rule ends", self._rule_ends.tobytes())
        self.put("removed rules", self._removed)
        self.db.execute("INSERT INTO rules VALUES (zeroblob(?))", (self._rule_ends[-1],))
        self._packed_rules.seek(0)
        with self.db.blobopen("rules", "packed", 1) as blob:
            while chunk := self._packed_rules.read(1 << 20):
                blob.write(chunk)
        self.db.commit()

    def close(self) -> None:
        self._packed_rules.close()
        self.db.close()

    def _likely_encoding(self, rule_files: list[Source]) -> str:
        """Side files cannot declare an encoding, and were most likely saved as the rules were."""
        for source in self.sources:
            # A declaration of Latin-1 is often only copied from another bot.
            if (codec := declared_codec(source.data)) and codec != DEFAULT_FALLBACK:
                return codec
        unknown = [
            source
            for source in self.sources
            if (source in rule_files or table_kind(source))
            and not declared_codec(source.data)
            and not is_workbook(source.data)
            and is_legacy(source.data)
        ]
        codec = likely_codec(b"\n".join([source.data for source in unknown]))
        if codec:
            message = f"not Unicode, and read as {codec} by its look; set `encoding` in bot.toml"
            self.report(unknown[0].name, 1, "warning", message, "encoding")
        return codec or ""

    def _is_deflecting_file(self, file: str) -> bool:
        names = (file.lower(), file.lower().rpartition("/")[2])
        globs = self.settings.fallbacks.files
        return any(fnmatchcase(name, glob.lower()) for name in names for glob in globs)


def _comparable(pattern: str) -> str:
    return " ".join(pattern.upper().split())
