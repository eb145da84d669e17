"""Writing a brain. Each language's compiler is handed one of these."""

import marshal
import sqlite3
from array import array
from fnmatch import fnmatchcase
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from ..knowledge.encoding import declared_codec, decode
from ..knowledge.problems import Problem, Severity
from ..knowledge.settings import BotSettings
from ..knowledge.sources import Source
from ..knowledge.tables import read_tables
from .brain import SCHEMA, Rule, make_normalizer


class BrainBuilder:
    def __init__(self, path: Path, settings: BotSettings, sources: list[Source]) -> None:
        self.settings = settings
        # All of the bot's files, whichever language they are in.
        self.sources = sources
        self.problems: list[Problem] = []
        # Rules read, duplicates included.
        self.rule_count = 0
        self._packed_rules: list[bytes] = []
        self._samples: list[tuple[str, str, int]] = []
        # Side files cannot declare an encoding, and were most likely saved as the rules were.
        declared = (declared_codec(source.data) for source in sources)
        self._encoding = settings.encoding or next(filter(None, declared), "")
        self.tables = read_tables(sources, self._encoding, self.problems.append)
        self.tables.properties |= {k.lower(): str(v) for k, v in settings.properties.items()}
        self.tables.defaults |= {key: str(value) for key, value in settings.defaults.items()}
        self.normalizer = make_normalizer(self.tables.substitutions, self.tables.properties)
        self._deflecting_patterns = set(map(_comparable, settings.fallbacks.patterns))
        self._file_deflects = cache(self._is_deflecting_file)
        # A language may add tables of its own.
        self.db = sqlite3.connect(path)
        self.db.executescript("PRAGMA journal_mode = OFF;" + SCHEMA)

    def text(self, source: Source) -> str:
        return decode(source.data, self._encoding)

    def report(self, file: str, line: int, severity: Severity, message: str, kind: str) -> None:
        self.problems.append(Problem(file, line, severity, message, kind))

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
        fallback = catch_all or self._file_deflects(file)
        if self._deflecting_patterns and _comparable(pattern) in self._deflecting_patterns:
            fallback = True
        rule_id = len(self._packed_rules) + 1
        fields = rule_id, language, file, line, pattern, that, topic, fallback, f"{file}:{line}"
        self._packed_rules.append(marshal.dumps((*fields, marshal.dumps(body))))
        return rule_id

    def remove_rule(self, rule_id: int) -> str:
        """Take out a rule that lost to a duplicate, and return its file and line."""
        rule = Rule(*marshal.loads(self._packed_rules[rule_id - 1]))
        self._packed_rules[rule_id - 1] = b""
        return rule.ref

    def add_sample(self, text: str, file: str, line: int) -> None:
        self._samples.append((text, file, line))

    def put(self, key: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO parts VALUES (?, ?)", (key, marshal.dumps(value)))

    def finish(self, languages: list[str]) -> None:
        bot = {
            "settings": msgspec.to_builtins(self.settings),
            "languages": languages,
            "properties": self.tables.properties,
            "defaults": self.tables.defaults,
            "substitutions": self.tables.substitutions,
            "rule_count": self.rule_count,
        }
        self.put("bot", bot)
        if trailers := [self.text(s) for s in self.sources if s.path.name == "trailer.html"]:
            from .rendering import sanitize_html

            self.put("trailer_html", sanitize_html(" ".join(trailers)))
        self.put("problems", [tuple(problem) for problem in self.problems])
        self.put("samples", self._samples)
        ends = array("Q", accumulate(map(len, self._packed_rules), initial=0))
        self.put("rule ends", ends.tobytes())
        self.db.execute("INSERT INTO rules VALUES (zeroblob(?))", (ends[-1],))
        with self.db.blobopen("rules", "packed", 1) as blob:
            for packed in self._packed_rules:
                blob.write(packed)
        self.db.commit()

    def _is_deflecting_file(self, file: str) -> bool:
        names = (file.lower(), file.lower().rpartition("/")[2])
        globs = self.settings.fallbacks.files
        return any(fnmatchcase(name, glob.lower()) for name in names for glob in globs)


def _comparable(pattern: str) -> str:
    return " ".join(pattern.upper().split())
