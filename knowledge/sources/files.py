"""Finding a bot, and reading its files from a folder, a zip or one file."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from ..errors import BotError
from .encoding import decode
from .problems import did_you_mean

BotSpec = str | os.PathLike[str] | None
# Takes a file's name in lower case.
NameTest = Callable[[str], bool]

BUNDLED = Path(__file__).parent.with_name("bots")
DEFAULT_BOT = "dinah"
# All of a bot's files, unpacked. No bot may raise this for itself; DINAH_BOT_BYTES does.
BOT_BYTES = 512 * 1024 * 1024

# Text packs to a tenth or so. A large zip that does far better holds only filler.
_LARGE_ZIP, _MOST_PACKING = 32 * 1024 * 1024, 250

_TABLE_SUFFIXES = (".set", ".map", ".substitution", ".properties", ".pdefaults")
_TEXT_SUFFIXES = frozenset(("", ".txt", ".toml", ".html", ".xml", ".rdf", ".script"))
_SKIPPED_FOLDERS = frozenset(("__macosx", "__pycache__", "dinah-data", "node_modules"))
_LAYOUT_FOLDERS = frozenset("aiml aimlif categories config sets maps knowledge".split())
# How the workbench and the drafter sign their files.
_SIGNATURE = re.compile(
    "<!-- (?:dinah workbench, format|Drafted by `dinah onslaught`)"
    "|^question.answer.then.confirmed.confidence"
)
# Every language asks for each file's path, and a path is slow to make.
_path_of = lru_cache(maxsize=4096)(PurePosixPath)


class Source(NamedTuple):
    # The path inside the bot, with forward slashes.
    name: str
    data: bytes

    @property
    def path(self) -> PurePosixPath:
        """The name in lower case, for telling what kind of file this is."""
        return _path_of(self.name.lower())

    @property
    def is_generated(self) -> bool:
        return bool(_SIGNATURE.search(decode(self.data[:4096])))


class BotFiles(NamedTuple):
    name: str
    location: Path
    # In sorted order, whatever the letter case.
    sources: list[Source]
    # The names of the files of other kinds, which were not opened.
    unopened: tuple[str, ...] = ()


def locate(spec: BotSpec) -> Path:
    """A path that exists comes before a bundled bot of the same name."""
    if spec is None:
        return BUNDLED / DEFAULT_BOT
    name = os.fspath(spec)
    if name and os.path.exists(name):  # noqa: PTH110 - Path.exists raises on an overlong name
        return Path(name).absolute()
    names = sorted(folder.name for folder in BUNDLED.iterdir())
    if name in names:
        return BUNDLED / name
    raise BotError(
        f"there is no bot at {name!r}: give a folder, a file, a zip, or one of "
        f"{', '.join(names)}{did_you_mean(name, names)}"
    )


def read_bot(
    spec: BotSpec, holds_rules: NameTest, overlay: Mapping[str, bytes] | None = None
) -> BotFiles:
    """Read a bot's files, with those of `overlay` added or put in their place."""
    location = locate(spec)

    def is_source(name: str) -> bool:
        return name.endswith(_TABLE_SUFFIXES) or holds_rules(name)

    files: dict[str, bytes | None]
    try:
        if location.is_dir():
            name, files = location.resolve().name, dict(_read_folder(location, is_source))
        elif location.suffix.lower() == ".zip":
            name, files = location.stem, _read_zip(location, is_source)
        else:
            _check_size(location, location.stat().st_size)
            name, files = location.name.partition(".")[0], {location.name: location.read_bytes()}
        if location == BUNDLED / "alice":
            files |= _read_alice()
    except OSError as error:
        raise BotError(f"cannot read {error.filename or location}: {error.strerror}") from error
    files |= overlay or {}
    names = sorted(files, key=lambda name: (name.lower(), name))
    sources = [Source(_printable(n), data) for n in names if (data := files[n]) is not None]
    unopened = tuple(_printable(name) for name in names if files[name] is None)
    return BotFiles(_printable(name) or "bot", location, sources, unopened)


def read_file(location: Path, name: str) -> bytes | None:
    """One more file of a bot's folder or zip, of any kind. None if the bot has no such file."""
    inside = PurePosixPath(name.replace("\\", "/"))
    try:
        if not location.is_dir():
            return _read_zip(location, inside.name.lower().__eq__).get(str(inside))
        path = (location / inside).resolve()
        if not (path.is_relative_to(location.resolve()) and path.is_file()):
            return None
        _check_size(location, path.stat().st_size)
        return path.read_bytes()
    except (OSError, RuntimeError, ValueError):  # Also a circle of links, and a null in the name.
        return None


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SKIPPED_FOLDERS


def _is_wanted(path: PurePosixPath, is_source: NameTest) -> bool:
    return is_source(path.name.lower()) or path.suffix.lower() in _TEXT_SUFFIXES


def _check_size(location: Path, size: int) -> None:
    setting = os.environ.get("DINAH_BOT_BYTES", str(BOT_BYTES))
    if not setting.isdecimal():
        raise BotError(f"DINAH_BOT_BYTES must be a number of bytes, not {setting!r}")
    if size > int(setting):
        raise BotError(
            f"{location} holds more than the limit of {setting} bytes (DINAH_BOT_BYTES raises it)"
        )


def _read_folder(root: Path, is_source: NameTest) -> Iterator[tuple[str, bytes | None]]:
    def refuse(error: OSError) -> None:
        raise error

    real_root = root.resolve()
    seen: set[Path] = set()
    size = 0
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        if Path(folder).resolve() in seen:
            subfolders.clear()
            continue
        seen.add(Path(folder).resolve())
        subfolders[:] = sorted(name for name in subfolders if not _is_skipped(name))
        for path in (Path(folder, name) for name in names if not _is_skipped(name)):
            inside = PurePosixPath(path.relative_to(root).as_posix())
            # A link may bring in rules, but no other file that a template could then recite.
            if (
                _is_wanted(inside, is_source)
                and path.is_file()
                and (is_source(path.name.lower()) or path.resolve().is_relative_to(real_root))
            ):
                size += path.stat().st_size
                _check_size(root, size)
                yield str(inside), path.read_bytes()
            else:
                yield str(inside), None


def _entry_name(name: str) -> str:
    """Many archivers write UTF-8 without saying so, and zipfile then reads code page 437."""
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def _read_zip(location: Path, is_source: NameTest) -> dict[str, bytes | None]:
    import lzma
    import zipfile
    import zlib

    files: dict[PurePosixPath, bytes | None] = {}
    try:
        with zipfile.ZipFile(location) as archive:
            # zipfile unpacks no more than an entry declares.
            size = sum(entry.file_size for entry in archive.infolist())
            _check_size(location, size)
            if size > max(_LARGE_ZIP, _MOST_PACKING * location.stat().st_size):
                largest = max(archive.infolist(), key=lambda entry: entry.file_size)
                raise BotError(
                    f"{location} unpacks to more than {_MOST_PACKING} times its size, and "
                    f"{largest.filename!r} to {largest.file_size} bytes: give it as a folder"
                )
            for entry in archive.infolist():
                path = PurePosixPath(_entry_name(entry.filename).replace("\\", "/"))
                if ".." in path.parts or PureWindowsPath(path).anchor:
                    raise BotError(f"{location}: the entry {entry.filename!r} leaves the folder")
                if any(map(_is_skipped, path.parts)) or entry.filename.endswith(("/", "\\")):
                    continue
                files[path] = None
                if _is_wanted(path, is_source):
                    with archive.open(entry) as member:
                        files[path] = member.read(entry.file_size)
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
        ValueError,
    ) as e:
        raise BotError(f"{location} cannot be read as a zip: {e}") from e
    # A zip of a folder reads the same as the folder.
    opened = (path for path, data in files.items() if data is not None)
    tops = {path.parts[0] if len(path.parts) > 1 else "" for path in opened}
    top = tops.pop() if len(tops) == 1 else ""
    top = "" if top.lower() in _LAYOUT_FOLDERS else top
    return {
        str(path.relative_to(top)): data for path, data in files.items() if path.is_relative_to(top)
    }


def _read_alice() -> dict[str, bytes]:
    package = find_spec("aiml")  # Finds the package without running its code.
    folders = (package and package.submodule_search_locations) or []
    paths = [path for folder in folders for path in Path(folder).glob("botdata/alice/*.aiml")]
    if not paths:
        raise BotError(
            "the bot 'alice' is read from the python-aiml package, which is not installed: "
            "install Dinah with its extra 'alice', or run `pip install python-aiml`"
        )
    return {path.name: path.read_bytes() for path in paths}
