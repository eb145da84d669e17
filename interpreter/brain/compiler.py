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

from msgspec.structs import replace

from ...knowledge.errors import BotError
from ...knowledge.sources.choosing import Choice, choose_files
from ...knowledge.sources.files import BotFiles, BotSpec, Source, read_bot
from ...knowledge.sources.picture import Picture, read_picture
from ...knowledge.sources.problems import did_you_mean
from ...knowledge.sources.settings import SETTINGS_FILE, BotSettings, read_settings
from ..languages.registry import languages, plugin_code
from .builder import BrainBuilder
from .checksum import is_sealed, seal
from .unread import looks_like_a_part, unread_files

_COMPILER_ROOMS = ("normalize", "knowledge", "interpreter")
# Of one bot. More than one, so that a comparison with an older version stays cached.
_BRAINS_KEPT = 6

# Each language that the bot uses, and its files.
Claims = dict[str, list[Source]]


def compile_bot(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> Path:
    """The brain of a bot as its sources are now, with `overlay` laid over them."""
    files = bot_files(spec, overlay)
    choice = choose_files(files)
    claims, picture = _claims(files, choice), read_picture(files)
    family = hashlib.sha256(os.fsencode(files.location)).hexdigest()[:12]
    name = f"{family}-{_fingerprint(files, claims, picture)}.brain"
    folder = cache_folder()
    if not is_sealed(folder / name):
        folder = writable_cache_folder()
        _compile(files, choice, claims, picture, folder / name)
        _prune(folder, family)
    return folder / name


def bot_files(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> BotFiles:
    return read_bot(
        spec, lambda name: any(each.reads(name) for each in languages().values()), overlay
    )


def cache_folder() -> Path:
    if folder := os.environ.get("DINAH_CACHE"):
        return Path(folder).absolute()
    import platformdirs

    return platformdirs.user_cache_path("dinah")


def _suffixes() -> tuple[str, ...]:
    return tuple(dict.fromkeys(end for each in languages().values() for end in each.suffixes))


def _claims(files: BotFiles, choice: Choice) -> Claims:
    # Some files count only in a bot with no others. One from Dinah must not switch them off.
    generated = [source for source in choice.candidates if source.is_generated]
    authored = [source for source in choice.candidates if source not in generated]
    claims = {name: each.claim(authored) for name, each in languages().items()}
    taken = {source.name for sources in claims.values() for source in sources}
    for source in choice.listed:
        # It is read as it would be if it were the whole bot, whatever its name.
        if source.name not in taken and source.path.suffix != ".csv" and source in authored:
            for name, each in languages().items():
                claims[name] += each.claim([source])
    if not any(claims.values()):
        claims = {name: each.claim_leftovers(authored) for name, each in languages().items()}
    for name, each in languages().items():
        claims[name] = sorted(claims[name] + each.claim(generated), key=choice.candidates.index)
    if not any(claims.values()):
        raise BotError(
            f"{files.location} holds no rules: it needs a file that is not empty, "
            f"with a name that ends in one of {', '.join(_suffixes())}"
        )
    return {name: sources for name, sources in claims.items() if sources}


def _fingerprint(files: BotFiles, claims: Claims, picture: Picture) -> str:
    digest = hashlib.sha256(_compiler_fingerprint() + files.name.encode() + repr(picture).encode())
    for name, data in files.sources:
        digest.update(f"\0{name}\0{len(data)}\0".encode())
        digest.update(data)
    digest.update("\0".join(filter(looks_like_a_part, files.unopened)).encode())
    for name, sources in claims.items():
        digest.update(name.encode() + languages()[name].fingerprint(sources))
    return digest.hexdigest()[:32]


@cache
def _compiler_fingerprint() -> bytes:
    digest = hashlib.sha256(sys.version.encode())
    root = Path(__file__).parents[2]
    own = [path for room in _COMPILER_ROOMS for path in sorted((root / room).rglob("*.py"))]
    for path in (*own, *plugin_code()):
        digest.update(path.read_bytes())
    return digest.digest()


def writable_cache_folder() -> Path:
    folder = cache_folder()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else _throwaway_folder()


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
            for file in folder.glob(f"{path.stem}*"):  # With its indexes for meaning.
                file.unlink()


def _settings(files: BotFiles) -> BotSettings:
    found = [source for source in files.sources if source.name.lower() == SETTINGS_FILE]
    settings = read_settings(*found[0]) if found else BotSettings()
    return replace(settings, name=settings.name or files.name)


def _language_order(settings: BotSettings) -> list[str]:
    known = list(languages())
    listed = [name.lower().replace("-", "") for name in settings.languages]
    for name in listed:
        if name not in known:
            raise BotError(
                f"{SETTINGS_FILE}: `languages` may hold {', '.join(known)}, "
                f"not {name!r}{did_you_mean(name, known)}"
            )
    return list(dict.fromkeys([*listed, *known]))


def _compile(
    files: BotFiles, choice: Choice, claims: Claims, picture: Picture, target: Path
) -> None:
    settings = _settings(files)
    order = [name for name in _language_order(settings) if name in claims]
    if settings.meaning.enabled is None:
        is_needed = any(languages()[name].needs_meaning for name in order)
        settings = replace(settings, meaning=replace(settings.meaning, enabled=is_needed))
    # A model's folder is named from the bot's own.
    folder = files.location / Path(settings.meaning.model).expanduser()
    if settings.meaning.model and os.path.isdir(folder):  # noqa: PTH112 - never raises
        settings = replace(settings, meaning=replace(settings.meaning, model=str(folder)))
    rule_files = [source for name in order for source in claims[name]]
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch, _no_garbage_collection():
            draft = Path(scratch, target.name)
            builder = BrainBuilder(draft, settings, choice.sources, rule_files)
            with closing(builder):
                for name in order:
                    languages()[name].compile(claims[name], builder)
                builder.put("picture", picture.address)
                builder.problems += filter(None, [picture.problem, *choice.problems])
                builder.problems += unread_files(choice, files.unopened, builder.read)
                builder.finish(order, target.stem)
            seal(draft)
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
