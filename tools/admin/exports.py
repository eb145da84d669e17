"""Export files: on each line, one client's record with one bot."""

import gzip
import io
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import msgspec

from ...interpreter.languages.registry import languages
from ...knowledge.clients.records import ClientRecord, LearnedRule
from ...knowledge.errors import DinahError
from ...knowledge.files.disk import replacing
from ...knowledge.sources.encoding import decode
from ...servers.admin.data import EXPORT_VERSION, StoredClient
from ...servers.shared.messages import NAME_LENGTH
from ..options.common import printable

STANDARD_STREAM = "-"
MIB = 1024 * 1024
LARGEST_FILE = 512 * MIB
LARGEST_RECORD = 16 * MIB
# Room for the deepest template that a bot may allow, and within what a pump can decode.
_DEEPEST = 650
# DOS editors end a file with Ctrl-Z.
_GAP = re.compile(r"[\s,\x1a]*")


class ExportError(DinahError):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(printable(f"{place}: {cause}. Nothing was imported."))


def ascii_line(document: object) -> str:
    """ASCII-only JSON, which holds no terminal controls and survives a change of encoding."""
    return json.dumps(msgspec.to_builtins(document), separators=(",", ":"))


def write_export(clients: Iterable[StoredClient], name: str) -> int:
    """A file takes the place of an older one only once it is complete."""
    path, count = Path(name), 0
    output: AbstractContextManager[BinaryIO]
    if name == STANDARD_STREAM:
        output = nullcontext(sys.stdout.buffer)
    elif path.exists() and not path.is_file():
        output = path.open("wb")
    elif not path.parent.is_dir():
        raise DinahError(f"there is no folder {path.parent}")
    else:
        output = replacing(path.resolve(), sync=True)
    with output as file:
        for client in clients:
            file.write(f"{ascii_line(client)}\n".encode())
            count += 1
        file.flush()
    return count


def read_export(name: str) -> list[StoredClient]:
    """Every record, or an error. They may be on lines, indented, or in an array."""
    file = "standard input" if name == STANDARD_STREAM else name
    found: dict[tuple[str, str], tuple[int, StoredClient]] = {}
    for line, document in _documents(decode(_contents(name, file)), file):
        try:
            stored = _stored_client(document)
        except (ValueError, msgspec.ValidationError) as error:
            raise ExportError(f"{file}:{line}", str(error)) from None
        earlier_line, earlier = found.setdefault((stored.bot, stored.client), (line, stored))
        if earlier.record != stored.record:
            cause = f"line {earlier_line} has another record of {stored.client} with {stored.bot}"
            raise ExportError(f"{file}:{line}", cause)
    if not found:
        raise ExportError(file, "it holds no records")
    return [stored for _, stored in found.values()]


def _contents(name: str, file: str) -> bytes:
    too_large = ExportError(file, f"it is larger than {LARGEST_FILE // MIB} MiB: split it")
    piped = name == STANDARD_STREAM
    if not piped and Path(name).stat().st_size > LARGEST_FILE:
        raise too_large
    with nullcontext(sys.stdin.buffer) if piped else Path(name).open("rb") as stream:
        data = _read_up_to_the_limit(stream)
    if data.startswith(b"\x1f\x8b") and len(data) <= LARGEST_FILE:
        try:
            data = _read_up_to_the_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ExportError(file, "its gzip data is cut short or corrupt") from None
    if len(data) > LARGEST_FILE:
        raise too_large
    return data


def _read_up_to_the_limit(stream: BinaryIO | gzip.GzipFile) -> bytes:
    data = io.BytesIO()
    while data.tell() <= LARGEST_FILE and (block := stream.read(MIB)):
        data.write(block)
    return data.getvalue()


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} is given twice")
    return table


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _documents(text: str, file: str) -> Iterator[tuple[int, Any]]:
    """Each value, with the line on which it starts."""
    parser = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_constant=_refuse_constant)
    place, counted, line, in_array = 0, 0, 1, False
    while (gap := _GAP.match(text, place)) and (place := gap.end()) < len(text):
        line += text.count("\n", counted, place)
        counted = place
        if text[place] == ("]" if in_array else "["):
            place, in_array = place + 1, not in_array
            continue
        try:
            document, place = parser.raw_decode(text, place)
        except json.JSONDecodeError as error:
            start = f" in the record that starts on line {line}" * (error.lineno != line)
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}{start}"
            raise ExportError(f"{file}:{error.lineno}", f"this is not JSON: {cause}") from None
        except ValueError as error:
            raise ExportError(f"{file}:{line}", str(error)) from None
        except RecursionError:
            raise ExportError(f"{file}:{line}", "the record is nested too deeply") from None
        yield line, document
    if in_array:
        raise ExportError(f"{file}:{line}", "the array is never closed, so the file is cut short")


def _stored_client(document: Any) -> StoredClient:
    version = document.get("v") if isinstance(document, dict) else None
    if version is None:
        raise ValueError('this is not a record from `dinah clients export`: it has no version, "v"')
    if isinstance(version, int | float) and version > EXPORT_VERSION:
        raise ValueError(
            f"the record is in format version {version}, and this release of Dinah reads up to "
            f"version {EXPORT_VERSION}: upgrade Dinah"
        )
    _check_storable(document)
    # Not strict, because some tools write 3 as 3.0.
    stored = msgspec.convert(document, StoredClient, strict=False)
    if stored.v != EXPORT_VERSION:
        raise ValueError(f"there is no format version {stored.v}")
    _check_fields(document, StoredClient)
    _check_fields(document["record"], ClientRecord)
    for rule in document["record"].get("learned", ()):
        _check_fields(rule, LearnedRule)
    if not all(0 < len(name) <= NAME_LENGTH for name in (stored.bot, stored.client)):
        raise ValueError(f"a bot and a client need names of 1 to {NAME_LENGTH} characters")
    if not 0 <= stored.record.turns < 2**53:
        raise ValueError(f"{stored.record.turns} is not a number of turns")
    for learned in stored.record.learned:
        if not all(language.can_hold(learned) for language in languages().values()):
            raise ValueError(f"the learned rule {learned.pattern!r:.60} has a malformed template")
    return stored


def _check_storable(document: dict[str, Any]) -> None:
    level: list[Any] = [document]
    for _ in range(_DEEPEST):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for group in members for each in group if isinstance(each, dict | list)]
        if not level:
            break
    else:
        raise ValueError("the record is nested too deeply")
    try:
        size = len(msgspec.json.encode(document))
    except UnicodeError:
        raise ValueError("a string holds half of a surrogate pair") from None
    if size > LARGEST_RECORD:
        raise ValueError(f"the record is larger than {LARGEST_RECORD // MIB} MiB")


def _check_fields(document: dict[str, Any], kind: type[msgspec.Struct]) -> None:
    """A misspelt field would otherwise be dropped silently."""
    known = kind.__struct_fields__
    if unknown := document.keys() - set(known):
        raise ValueError(f"{min(unknown)!r:.60} is not one of the fields {', '.join(known)}")
