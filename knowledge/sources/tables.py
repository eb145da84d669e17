"""A bot's side files: sets, maps, substitutions, properties and predicate defaults."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...normalize.substitutions import LONGEST_PHRASE
from ...normalize.words import composed
from .encoding import decode
from .files import Source
from .problems import Problem

Report = Callable[[Problem], None]

SUBSTITUTION_TABLES = ("normal", "denormal", "person", "person2", "gender")

_BY_SUFFIX = {
    ".set": "set",
    ".map": "map",
    ".substitution": "substitution",
    ".properties": "properties",
    ".pdefaults": "defaults",
}
_BY_FOLDER = {"sets": "set", "maps": "map"}
_BY_STEM = {
    "properties": "properties",
    "predicates": "defaults",
    **dict.fromkeys(SUBSTITUTION_TABLES, "substitution"),
}
_JSON_START = re.compile(r'\s*(?:\[\s*(?:["\[\]]|$)|\{\s*["}])')
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"|\\"|-?\d[\d.]*|[][\n"]')
# How Java's .properties files spell what is beyond ASCII.
_JAVA_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_QUOTED_PAIR = re.compile(r'"(.*?)"\s*,\s*"(.*?)"?')


@dataclass
class Tables:
    sets: dict[str, list[str]] = field(default_factory=dict)
    maps: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    substitutions: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)


def table_kind(source: Source) -> str | None:
    path = source.path
    if path.suffix == ".txt":
        return _BY_FOLDER.get(path.parent.name) or _BY_STEM.get(path.stem)
    return _BY_SUFFIX.get(path.suffix)


def read_tables(sources: list[Source], fallback_encoding: str, report: Report) -> Tables:
    tables = Tables()
    for source in sources:
        if not (kind := table_kind(source)):
            continue
        name = composed(source.path.stem)
        rows = _rows(source, kind, decode(source.data, fallback_encoding), report)
        if kind == "set":
            tables.sets.setdefault(name, []).extend(" ".join(row) for _, row in rows)
            continue
        pairs = list(_pairs(source, kind, rows, report))
        if kind == "map":
            tables.maps.setdefault(name, []).extend(pairs)
        elif kind == "substitution":
            tables.substitutions.setdefault(name, []).extend(pairs)
        elif kind == "properties":
            tables.properties.update((key.lower(), value) for key, value in pairs)
        else:
            tables.defaults.update(pairs)
    return tables


Rows = Iterator[tuple[int, list[str]]]


def _rows(source: Source, kind: str, text: str, report: Report) -> Rows:
    rows = _json_rows(source, text, report) if _JSON_START.match(text) else _line_rows(kind, text)
    for line, row in rows:
        yield line, [_composed(cell) for cell in row]


def _composed(text: str) -> str:
    return composed(text.encode(errors="replace").decode())


def _pairs(source: Source, kind: str, rows: Rows, report: Report) -> Iterator[tuple[str, str]]:
    for line, row in rows:
        if len(row) != 2:
            message = f"expected a key and a value, found {row!r:.80}; the entry is skipped"
            report(Problem(source.name, line, "warning", message, "side file"))
        elif kind != "substitution":
            yield row[0].strip(), row[1].strip()
        elif len(row[0]) > LONGEST_PHRASE:
            message = f"a phrase to replace is longer than the limit of {LONGEST_PHRASE} characters"
            report(Problem(source.name, line, "warning", message, "side file"))
        else:
            yield row[0], row[1]


def _json_rows(source: Source, text: str, report: Report) -> Rows:
    """Token by token, for line numbers, and so that a slip costs one row instead of the file."""
    is_object = text.lstrip().startswith("{")
    line, depth = 1, 0
    row: list[str] = []
    for token in _JSON_TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in "[]":
            if row:
                yield line, row
            row, depth = [], 2 if token == "[" and depth else 1
        elif token == '"':
            message = "a quotation mark is not closed"
            report(Problem(source.name, line, "warning", message, "side file"))
        elif token != '\\"':  # Passed over, or each would start a search for a closing mark.
            row.append(_json_string(token))
            # A flat list has a member in each item, and an object a pair in every two.
            if len(row) == 2 if is_object else (depth == 1 and table_kind(source) == "set"):
                yield line, row
                row = []
    if row:
        yield line, row


def _json_string(token: str) -> str:
    if "\\" in token:
        try:
            return str(json.loads(token, strict=False))
        except ValueError:
            pass  # A lone backslash stands for itself.
    return token[1:-1] if token[0] == '"' else token


def _line_rows(kind: str, text: str) -> Rows:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith((";;", "# ")):
            continue
        if kind == "set":
            yield number, [line]
        elif kind == "substitution":
            if line.count('"') >= 4 and line.endswith(('",', '";')):
                line = line[:-1]
            if not line.endswith('"'):
                line += " "  # Where the closing mark is missing, so is the space before it.
            pair = _QUOTED_PAIR.fullmatch(line[: 10 * LONGEST_PHRASE])
            yield number, list(pair.groups()) if pair else [line]
        elif not line.startswith("#"):
            if kind == "properties":
                line = _JAVA_ESCAPES.sub(lambda escapes: _json_string(f'"{escapes[0]}"'), line)
            uses_colon = kind == "map" and ":" in line
            yield number, re.split(":" if uses_colon else "[:=]", line, maxsplit=1)
