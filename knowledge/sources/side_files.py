"""Telling a bot's side files by their names, and cutting them into rows."""

import json
import re
from collections.abc import Callable, Iterator

from ...normalize.substitutions import LONGEST_PHRASE
from .encoding import filled_lines
from .files import Source

# Each row's line, and its cells.
Rows = Iterator[tuple[int, list[str]]]
# Takes a line and a message.
Warn = Callable[[int, str], None]

_SUBSTITUTION_TABLES = ("normal", "denormal", "person", "person2", "gender")

_BY_SUFFIX = {
    ".set": "set",
    ".map": "map",
    ".substitution": "substitution",
    ".properties": "properties",
    ".pdefaults": "defaults",
}
_BY_FOLDER = {"sets": "set", "maps": "map", "rdfs": "triples", "rdf": "triples"}
_BY_STEM = {
    "properties": "properties",
    "predicates": "defaults",
    "defaults": "defaults",
    "triples": "triples",
    "regex": "regexes",
    "regex-templates": "regexes",
    **dict.fromkeys(_SUBSTITUTION_TABLES, "substitution"),
}
_BY_FOLDER_AND_STEM = {("config", "pronouns"): "pronouns"}
_LISTS = ("set", "pronouns")

# A table pasted from a web page may come with Markdown's fence.
_COMMENT = r"(?://|;;|#|```)[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_GAP = rf"\s*+(?:(?:{_COMMENT})\s*+)*+"
_JSON_START = re.compile(rf'{_GAP}(?:\[{_GAP}(?:["\[\]]|$)|(\{{){_GAP}["}}])')
_JSON_TOKEN = re.compile(rf'"(?:[^"\\\n]|\\.)*+"|\\"|-?\d[\d.]*|[]["]|({_COMMENT})')
# How Java's .properties files spell what is beyond ASCII.
_JAVA_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_QUOTED_PAIR = re.compile(r'"(.*?)"\s*,\s*"(.*?)"?')
_PAIR_AND_COMMENT = re.compile(r'(".*?"\s*,\s*"[^"]*")[\s,;]*?(?:;;|//|#).*')
_TRAILING_COMMENT = re.compile(r"\s;;")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'|“([^“”]*)”""")


def table_kind(source: Source) -> str | None:
    path = source.path
    if path.suffix not in (".txt", ".rdf"):
        return _BY_SUFFIX.get(path.suffix)
    # Program-Y sorts its sets, maps and triples into subfolders.
    kind = next(filter(None, map(_BY_FOLDER.get, reversed(path.parent.parts))), None)
    if path.suffix == ".rdf":
        return kind if kind == "triples" else None
    return kind or _BY_STEM.get(path.stem) or _BY_FOLDER_AND_STEM.get((path.parent.name, path.stem))


def read_rows(kind: str, text: str, warn: Warn) -> Rows:
    if start := _JSON_START.match(text):
        return _json_rows(text, 2 if start[1] else int(kind in _LISTS), warn)
    if kind == "triples" and re.match(r"\s*(?:<|@prefix)", text):
        warn(1, "not read: triples are read only as subject:predicate:object, one a line")
        return iter(())
    return (
        (number, _cells(kind, line))
        for number, line in filled_lines(text)
        if not line.startswith(
            (";;", "//", "```", "# " if kind in ("set", "substitution") else "#")
        )
    )


def _json_rows(text: str, flat_width: int, warn: Warn) -> Rows:
    """Token by token, for line numbers, and so that a slip costs one row instead of the file.

    A flat list has a member in each item, and an object a pair in every two: that is `flat_width`.
    """
    line, counted, depth = 1, 0, 0
    row: list[str] = []
    for found in _JSON_TOKEN.finditer(text):
        line += text.count("\n", counted, found.start())
        token, counted = found[0], found.start()
        if token in "[]":
            if row:
                yield line, row
            row, depth = [], 2 if token == "[" and depth else 1
        elif token == '"':
            warn(line, "a quotation mark is not closed")
        # An escaped mark is passed over, or each would start a search for a closing one.
        elif token != '\\"' and not found[1]:
            row.append(_json_string(token))
            if len(row) == flat_width and (flat_width == 2 or depth == 1):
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


def _cells(kind: str, line: str) -> list[str]:
    if kind == "substitution":
        return _substitution(line[: 10 * LONGEST_PHRASE])
    if ";;" in line:
        line = _TRAILING_COMMENT.split(line, maxsplit=1)[0].rstrip()
    if kind in _LISTS:
        return [line]
    if kind in ("triples", "regexes"):
        return line.split(":", 2 if kind == "triples" else 1)
    if kind == "properties":
        line = _JAVA_ESCAPES.sub(lambda escapes: _json_string(f'"{escapes[0]}"'), line)
    cells = re.split(":" if kind == "map" and ":" in line else "[:=]", line, maxsplit=1)
    # A map may well hold quotations.
    keeps_quotes = kind == "map" and not _QUOTED.fullmatch(cells[0].strip())
    return cells if keeps_quotes else [_unquoted(cell.strip()) for cell in cells]


def _substitution(line: str) -> list[str]:
    if commented := _PAIR_AND_COMMENT.fullmatch(line):
        line = commented[1]
    elif line.count('"') >= 4 and line.endswith(('",', '";')):
        line = line[:-1]
    elif not line.endswith('"'):
        # Where the closing mark is missing, so is the space before it.
        line = _TRAILING_COMMENT.split(line, maxsplit=1)[0].rstrip() + " "
    pair = _QUOTED_PAIR.fullmatch(line)
    return list(pair.groups()) if pair else [line]


def _unquoted(cell: str) -> str:
    return cell[1:-1] if _QUOTED.fullmatch(cell) else cell
