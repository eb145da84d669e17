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
from ...knowledge.sources.files import BotSpec
from ...knowledge.sources.picture import Picture, read_picture
from ...knowledge.sources.problems import Problem, did_you_mean
from ...knowledge.sources.settings import SETTINGS_FILE, BotSettings, settings_of
from ..languages.registry import languages, plugin_code
from .builder import BrainBuilder
from .checksum import is_sealed, seal
from .layers import Layer, read_layers, rule_files
from .unread import looks_like_a_part, unread_files

_COMPILER_ROOMS = ("normalize", "knowledge", "interpreter")
# Of one bot. More than one, so that a comparison with an older version stays cached.
_BRAINS_KEPT = 6


def compile_bot(spec: BotSpec, overlay: Mapping[str, bytes] | None = None) -> Path:
    """The brain of a bot as its sources are now, with `overlay` laid over them."""
    layers = read_layers(spec, overlay)
    files = layers[0].files
    picture = read_picture(files)
    family = hashlib.sha256(os.fsencode(files.location)).hexdigest()[:12]
    name = f"{family}-{_fingerprint(layers, picture)}.brain"
    folder = cache_folder()
    if not is_sealed(folder / name):
        folder = writable_cache_folder()
        _compile(layers, picture, folder / name)
        _prune(folder, family)
    return folder / name


def cache_folder() -> Path:
    if folder := os.environ.get("DINAH_CACHE"):
        return Path(folder).absolute()
    import platformdirs

    return platformdirs.user_cache_path("dinah")


def _fingerprint(layers: list[Layer], picture: Picture) -> str:
    digest = hashlib.sha256(_compiler_fingerprint() + repr(picture).encode())
    for prefix, files, _, claims in layers:
        digest.update(f"\0{prefix}\0{files.name}".encode(errors="replace"))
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


def _language_order(settings: BotSettings, layers: list[Layer]) -> list[str]:
    known = list(languages())
    listed = [name.lower().replace("-", "") for name in settings.languages]
    for name in listed:
        if name not in known:
            raise BotError(
                f"{SETTINGS_FILE}: `languages` may hold {', '.join(known)}, "
                f"not {name!r}{did_you_mean(name, known)}"
            )
    used = [name for layer in layers for name in known if name in layer.claims]
    return [name for name in dict.fromkeys([*listed, *used]) if name in used]


def _compile(layers: list[Layer], picture: Picture, target: Path) -> None:
    files = layers[0].files
    settings = settings_of(files)
    settings = replace(settings, name=settings.name or files.name)
    order = _language_order(settings, layers)
    if settings.meaning.enabled is None:
        is_needed = any(languages()[name].needs_meaning for name in order)
        settings = replace(settings, meaning=replace(settings.meaning, enabled=is_needed))
    # A model's folder is named from the bot's own.
    folder = files.location / Path(settings.meaning.model).expanduser()
    if settings.meaning.model and os.path.isdir(folder):  # noqa: PTH112 - never raises
        settings = replace(settings, meaning=replace(settings.meaning, model=str(folder)))
    claims = {name: rule_files(layers, name) for name in order}
    rules = [source for sources in claims.values() for source in sources]
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch, _no_garbage_collection():
            draft = Path(scratch, target.name)
            builder = BrainBuilder(draft, settings, layers[0].choice.sources, rules)
            with closing(builder):
                for layer in layers[1:]:
                    builder.include(layer.prefix, layer.choice.sources, settings_of(layer.files))
                for name in order:
                    languages()[name].compile(claims[name], builder)
                builder.put("picture", picture.address)
                builder.problems += filter(None, [picture.problem])
                for layer in layers:
                    builder.problems += _problems_of_files(layer, builder.read)
                builder.finish(order, target.stem)
            seal(draft)
            draft.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        raise BotError(f"cannot write the compiled bot to {target.parent}: {error}") from error


def _problems_of_files(layer: Layer, read: set[str]) -> list[Problem]:
    prefix, files, choice, _ = layer
    own = {name.removeprefix(prefix) for name in read if name.startswith(prefix)}
    found = [*choice.problems, *unread_files(choice, files.unopened, own)]
    return [problem._replace(file=prefix + problem.file) for problem in found]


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
