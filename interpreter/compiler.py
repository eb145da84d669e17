"""Compiling a bot's sources into a brain, once, and keeping it in the cache."""

import gc
import hashlib
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec

from ..knowledge.errors import BotError
from ..knowledge.problems import did_you_mean
from ..knowledge.settings import SETTINGS_FILE, BotSettings, read_settings
from ..knowledge.sources import BotFiles, BotSpec, Source, read_bot
from .brain import Brain
from .builder import BrainBuilder
from .languages import LANGUAGES, language

_COMPILER_ROOMS = ("normalize", "knowledge", "interpreter")
# Of one bot. More than one, so that a comparison with an older version stays cached.
_BRAINS_KEPT = 6


def compile_bot(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> Path:
    """The brain of a bot as its sources are now, with `overlay` laid over them."""
    files = read_bot(spec, overlay)
    family = hashlib.sha256(os.fsencode(files.location)).hexdigest()[:12]
    name = f"{family}-{_fingerprint(files)}.brain"
    folder = cache_folder()
    if not _is_sound(folder / name):
        if not _is_writable(folder):
            folder = _throwaway_folder()
        _compile(files, folder / name)
        _prune(folder, family)
    return folder / name


def cache_folder() -> Path:
    if folder := os.environ.get("DINAH_CACHE"):
        return Path(folder).absolute()
    import platformdirs

    return platformdirs.user_cache_path("dinah")


def _fingerprint(files: BotFiles) -> str:
    digest = hashlib.sha256(_compiler_fingerprint() + files.name.encode())
    for name, data in files.sources:
        digest.update(f"\0{name}\0{len(data)}\0".encode())
        digest.update(data)
    if language("chatl").claim(files.sources):
        from ..knowledge import lexicon

        digest.update(lexicon.fingerprint())
    return digest.hexdigest()[:32]


@cache
def _compiler_fingerprint() -> bytes:
    digest = hashlib.sha256(sys.version.encode())
    for room in _COMPILER_ROOMS:
        for path in sorted((Path(__file__).parent.parent / room).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.digest()


def _is_sound(path: Path) -> bool:
    try:
        Brain(path).close()
    except BotError:
        return False
    return True


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)


@cache
def _throwaway_folder() -> Path:
    import atexit
    import shutil

    folder = Path(tempfile.mkdtemp(prefix="dinah-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _prune(folder: Path, family: str) -> None:
    with suppress(OSError):  # Another process may be pruning too.
        brains = sorted(folder.glob(f"{family}-*.brain"), key=lambda path: path.stat().st_mtime)
        for path in brains[:-_BRAINS_KEPT]:
            path.unlink()


def _settings(files: BotFiles) -> BotSettings:
    found = [source for source in files.sources if source.name.lower() == SETTINGS_FILE]
    settings = read_settings(*found[0]) if found else BotSettings()
    return msgspec.structs.replace(settings, name=settings.name or files.name)


def _language_order(settings: BotSettings) -> list[str]:
    listed = [name.lower().replace("-", "") for name in settings.languages]
    for name in listed:
        if name not in LANGUAGES:
            raise BotError(
                f"{SETTINGS_FILE}: `languages` may hold {', '.join(LANGUAGES)}, "
                f"not {name!r}{did_you_mean(name, list(LANGUAGES))}"
            )
    return list(dict.fromkeys([*listed, *LANGUAGES]))


def _claim(name: str, sources: list[Source]) -> list[Source]:
    """Some files count only in a bot with no others. A file from Dinah must not switch them off."""
    generated = [source for source in sources if source.is_generated]
    authored = [source for source in sources if source not in generated]
    claimed = language(name).claim(authored) + language(name).claim(generated)
    return [source for source in sources if source in claimed]


def _compile(files: BotFiles, target: Path) -> None:
    settings = _settings(files)
    claims = {name: _claim(name, files.sources) for name in _language_order(settings)}
    languages = [name for name, claimed in claims.items() if claimed]
    if not languages:
        raise BotError(
            f"{files.location} holds no rules: "
            "it needs a .aiml, .alice, .chatl, .eliza or .eliza.toml file that is not empty"
        )
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch, _no_garbage_collection():
            draft = Path(scratch, target.name)
            builder = BrainBuilder(draft, settings, files.sources)
            with closing(builder):
                for name in languages:
                    language(name).compile_rules(claims[name], builder)
                builder.finish(languages)
            draft.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        raise BotError(f"cannot write the compiled bot to {target.parent}: {error}") from error


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The collector would walk the growing trie again and again, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
