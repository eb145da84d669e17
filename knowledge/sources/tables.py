"""What a bot's side files hold: sets, maps, substitutions, properties, defaults and triples."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from ...normalize.substitutions import LONGEST_PHRASE
from ...normalize.words import composed, only_text
from .encoding import decode
from .files import Source
from .problems import Problem
from .side_files import read_rows, table_kind
from .xml_settings import Entry, XmlSettings

Report = Callable[[Problem], None]


@dataclass
class Tables:
    sets: dict[str, list[str]] = field(default_factory=dict)
    maps: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    substitutions: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    # The predicates whose <set> gives their name instead of their value.
    pronouns: list[str] = field(default_factory=list)
    regexes: dict[str, str] = field(default_factory=dict)
    triples: list[list[str]] = field(default_factory=list)
    # The names of the files that these came from.
    files: set[str] = field(default_factory=set)

    def add(self, kind: str, name: str, row: list[str]) -> str | None:
        """Enter a row, or say why it cannot be."""
        row = [composed(cell.encode(errors="replace").decode()) for cell in row]
        if kind == "set":
            self.sets.setdefault(name, []).append(" ".join(row))
        elif kind == "pronouns":
            self.pronouns += row
        elif kind == "triples":
            if len(row) != 3 or not all(map(str.strip, row)):
                return f"expected subject:predicate:object, found {row!r:.80}"
            self.triples.append([" ".join(only_text(cell).split()) for cell in row])
        elif len(row) != 2:
            return f"expected a key and a value, found {row!r:.80}"
        elif kind != "substitution":
            self._add_pair(kind, name, row[0].strip(), row[1].strip())
        elif len(row[0]) > LONGEST_PHRASE:
            return f"a phrase to replace is longer than the limit of {LONGEST_PHRASE} characters"
        else:
            self.substitutions.setdefault(name, []).append((_spaced(row[0]), _spaced(row[1])))
        return None

    def lay_over(self, lower: "Tables") -> None:
        """Take from an included folder's tables whatever these do not say themselves."""
        self.sets = lower.sets | self.sets
        self.substitutions = lower.substitutions | self.substitutions
        for name, pairs in lower.maps.items():
            self.maps[name] = pairs + self.maps.get(name, [])
        self.properties = lower.properties | self.properties
        self.defaults = lower.defaults | self.defaults
        self.regexes = lower.regexes | self.regexes
        self.pronouns += lower.pronouns
        self.triples += lower.triples

    def _add_pair(self, kind: str, name: str, key: str, value: str) -> None:
        if kind == "map":
            self.maps.setdefault(name, []).append((key, value))
        elif kind == "defaults":
            self.defaults[key] = value
        else:
            (self.properties if kind == "properties" else self.regexes)[key.lower()] = value


def read_tables(sources: list[Source], fallback_encoding: str, report: Report) -> Tables:
    tables = Tables()
    xml = XmlSettings(sources, fallback_encoding)
    for source in sources:
        warn = partial(_warn, report, source.name)
        entries: Iterable[Entry]
        if kind := table_kind(source):
            name = composed(source.path.stem)
            if kind in ("set", "map"):  # An empty one exists too.
                (tables.sets if kind == "set" else tables.maps).setdefault(name, [])
            rows = read_rows(kind, decode(source.data, fallback_encoding), warn)
            entries = (Entry(line, kind, name, row) for line, row in rows)
        elif xml.holds(source):
            entries = xml.entries(source, report)
        else:
            continue
        tables.files.add(source.name)
        for entry in entries:
            if fault := tables.add(entry.kind, entry.name, entry.row):
                warn(entry.line, f"{fault}; the entry is skipped")
    return tables


def _spaced(phrase: str) -> str:
    return phrase.replace("\xa0", " ").replace("\t", " ")


def _warn(report: Report, file: str, line: int, message: str) -> None:
    report(Problem(file, line, "warning", message, "side file"))
