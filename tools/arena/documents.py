"""Reading contest and results files, with errors that name the field at fault."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from ...knowledge.clients.formats import NewerFormat
from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.problems import did_you_mean

VERSION = 1
MAX_BYTES = 64 * 1024 * 1024

T = TypeVar("T")


class FieldError(DinahError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}" if field else problem)
        self.field = field


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DinahError(f"{path}: the file is larger than the limit of {MAX_BYTES >> 20} MiB")
    text = decode(data)
    if not text.strip():
        raise DinahError(f"{path}: the file is empty")
    return text


def parse_json(path: Path, text: str) -> Any:
    data = text.encode()
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError as error:
        place = re.search(r" \(byte (\d+)\)", str(error))
        line = data.rstrip().count(b"\n", 0, int(place[1]) if place else None) + 1
        problem = str(error).replace(place[0], "") if place else "the JSON is incomplete"
        raise DinahError(f"{path}:{line}: {problem}") from error
    except RecursionError as error:
        raise DinahError(f"{path}: values are nested too deeply") from error


def parse_toml(path: Path, text: str) -> Any:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        lines = text.rstrip().split("\n")
        line = min(int(place[1]), len(lines)) if place else len(lines)
        raise DinahError(f"{path}:{line}: {error}: {lines[line - 1].strip()[:80]!r}") from error
    except RecursionError as error:
        raise DinahError(f"{path}: values are nested too deeply") from error


def toml_line(text: str, field: str) -> int | None:
    """Where a field such as `machines[1].bot` is set, or failing that its table."""
    parts = re.match(r"(\w+)(?:\[(\d+)\])?(?:\.(\w+))?", field)
    if not parts:
        return None
    name, index, key = parts[1], int(parts[2] or 0), parts[3]
    heads = list(re.finditer(rf"^[ \t]*(\[\[?[ \t]*{name}[ \t]*\]|{name}[ \t]*=)", text, re.M))
    if not heads:
        return None
    start = heads[min(index, len(heads) - 1)].end()
    table = re.split(r"^[ \t]*\[", text[start:], maxsplit=1, flags=re.M)[0]
    if key and (found := re.search(rf"^[ \t]*{key}[ \t]*=", table, re.M)):
        start += found.end()
    return text.count("\n", 0, start) + 1


def refuse_newer_version(path: Path, version: object) -> None:
    if isinstance(version, int) and version > VERSION:
        raise NewerFormat(
            f"{path}: version: the file is in format version {version}, and this release of "
            f"Dinah reads up to version {VERSION}: upgrade Dinah"
        )


def convert(value: Any, shape: type[T], field: str = "") -> T:
    """`value` as a `shape`, or a FieldError. `field` is where the value stands in its file."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        place = place.rstrip("`")
        expected = _types_at(shape, place)
        if named := re.fullmatch(r"Object (missing|contains) \w+ field `(.*)`", problem, re.S):
            place += f".{named[2][:80]}" if named[2].isprintable() else f".{named[2][:80]!r}"
            known = [item.encode_name for kind in expected for item in getattr(kind, "fields", ())]
            unknown = f"there is no such field here{did_you_mean(named[2], known)}"
            problem = "this field is missing" if named[1] == "missing" else unknown
        elif problem.startswith("Invalid enum value"):
            choices = [repr(choice) for kind in expected for choice in getattr(kind, "values", ())]
            given = problem.removeprefix("Invalid enum value ")[:80]
            problem = f"expected {' or '.join(choices)}, got {given}"
        raise FieldError((field + place).lstrip("."), problem[0].lower() + problem[1:]) from error


def _types_at(shape: type, place: str) -> list[Any]:
    def branches(kinds: list[Any]) -> list[Any]:
        return [branch for kind in kinds for branch in getattr(kind, "types", [kind])]

    kinds = branches([inspect.type_info(shape)])
    for name in re.findall(r"\.(\w+)|\[\d+\]", place):
        if name:
            fields = (item for kind in kinds for item in getattr(kind, "fields", ()))
            kinds = branches([item.type for item in fields if item.encode_name == name])
        else:
            kinds = branches([kind.item_type for kind in kinds if hasattr(kind, "item_type")])
    return kinds
