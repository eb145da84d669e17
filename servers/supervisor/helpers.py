"""Work that the supervisor hands to children, because it needs threads, SQLite or time."""

import asyncio
import logging
import os
import shutil
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from ...interpreter.brain.compiler import compile_bot
from ...interpreter.brain.layers import bot_files
from ...interpreter.engine import Engine
from ...interpreter.functions import import_function
from ...knowledge.clients.formats import StoreError
from ...knowledge.errors import BotError, DinahError
from ...knowledge.sources.files import locate
from ...knowledge.sources.including import included_folders
from ...knowledge.sources.settings import SETTINGS_FILE
from ...knowledge.store import open_store
from ..client import AitpError, AsyncClient
from ..http.settings import HttpSettings
from ..outside.values import unset_secrets
from ..pump.bots import DESCRIPTIONS_FILE, Bots, pinned_brain
from ..shared.settings import ServerSettings
from .children import Child, ChildPool

# A report must fit in a pipe, which is read only after the child has gone.
_MESSAGE_CHARACTERS = 2000
_MESSAGES = 20
# Enough to pin any brains.
_ROOM_BYTES = 1 << 30

log = logging.getLogger("dinah.store")


class OneShot:
    """A child that does one thing, and reports some lines of text or an error."""

    def __init__(self, pool: ChildPool, role: str, work: Callable[[], list[str]]) -> None:
        self._pool = pool
        self._role = role
        self._work = work

    def start(self) -> list[Child]:
        self._pipe, theirs = os.pipe()
        os.set_blocking(self._pipe, False)
        try:
            return [self._pool.fork(self._role, None, lambda: self._report(theirs))]
        except OSError:
            os.close(self._pipe)
            raise
        finally:
            os.close(theirs)

    def _report(self, pipe: int) -> None:
        report: list[str] | str
        try:
            report = self._work()[:_MESSAGES]
        except (DinahError, OSError) as error:
            report = str(error)[:_MESSAGE_CHARACTERS].encode(errors="backslashreplace").decode()
        os.write(pipe, msgspec.json.encode(report))

    def outcome(self, status: int) -> list[str]:
        with os.fdopen(self._pipe, "rb") as pipe:
            data = pipe.read()
        if not data:
            raise DinahError(f"the {self._role} process ended with status {status}")
        report: list[str] | str = msgspec.json.decode(data)
        if isinstance(report, str):
            raise DinahError(report)
        return report


def check_store(settings: ServerSettings) -> None:
    """Where room is short, retention runs first: it may be all that can make any."""
    store = open_store(settings.data, settings.store, "check")
    store.new_lessons()
    for warning in store.warnings():
        log.warning(warning)
    try:
        store.check()
        if store.remote or shutil.disk_usage(settings.data).free > _ROOM_BYTES:
            return
    except StoreError:
        if not (settings.keep_logs or settings.keep_clients):
            raise
    if settings.keep_logs:
        store.dialog.expire(time.time() - settings.keep_logs)
    if settings.keep_clients:
        for _ in store.expire(time.time() - settings.keep_clients, lambda client: True):
            pass
    try:
        store.check()
    except StoreError as error:
        # More will expire while the server runs.
        log.warning("turns are refused until the store has room", extra={"cause": str(error)})


def prepare_bots(settings: ServerSettings, folder: Path, serving: Bots | None) -> list[str]:
    """Compile the bots and pin their brains in `folder`. Gives warnings about their sources."""
    folder.mkdir(parents=True)
    for place in settings.functions.values():
        import_function(place)
    for number, spec in enumerate(settings.bots):
        brain = compile_bot(spec)
        try:
            os.link(brain, pinned_brain(folder, number))
        except OSError:
            shutil.copyfile(brain, pinned_brain(folder, number))
    bots = Bots(folder, settings)
    (folder / DESCRIPTIONS_FILE).write_bytes(msgspec.json.encode(bots.descriptions))
    warnings = []
    for name, engine in bots.engines.items():
        if serving and name in serving.engines:
            _refuse_lost_rules(serving.engines[name], engine)
        if engine.meaning and engine not in bots.eager:
            engine.matcher()  # Fetches the model and builds the index, so that no turn waits.
        for service_name, service in engine.settings.services.items():
            if unset := unset_secrets(service):
                warnings.append(f"calls to {service_name} will fail: {unset[0]} is not set")
        if errors := sum(problem.severity == "error" for problem in engine.problems()):
            count = "1 error" if errors == 1 else f"{errors} errors"
            warnings.append(f"{name} has {count} in its sources: see `dinah lint`")
    return warnings


def _refuse_lost_rules(old: Engine, new: Engine) -> None:
    """Refuse a reload that would lose a whole file's rules, or all of a bot's."""
    errors = [problem for problem in new.problems() if problem.severity == "error"]
    if errors:
        lost = {rule.file for rule in old.brain.rules()} - {rule.file for rule in new.brain.rules()}
        for problem in errors:
            if problem.file in lost:
                raise BotError(f"{problem}\nNo rule of that file could be read.")
    if any(old.brain.rules()) and not any(new.brain.rules()):
        raise BotError(f"{new.name} has no rules left: see `dinah lint`")


def reach_nodes(http: HttpSettings, patience: float) -> list[str]:
    """The bots of the AITP servers behind a front, which may be starting at the same time."""
    logging.disable()
    deadline = time.monotonic() + patience

    async def ask() -> list[str]:
        async with AsyncClient(
            http.nodes, token=http.aitp_token, tls=http.aitp_tls, timeout=5
        ) as client:
            return [bot.name for bot in await client.bots()]

    while True:
        try:
            return asyncio.run(ask())
        except AitpError as error:
            if not error.retryable or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def watch_sources(settings: ServerSettings) -> None:
    """Ask the supervisor for a reload whenever a bot's files change."""
    while True:
        _watch(settings, _places(settings))


def _places(settings: ServerSettings) -> set[Path]:
    """Each bot, and the folders that it includes."""
    places = {locate(spec).resolve() for spec in settings.bots}
    for spec in settings.bots:
        with suppress(BotError):  # The reload reports it.
            places.update(e.files.location for e in included_folders(bot_files(spec), bot_files))
    return places


def _watch(settings: ServerSettings, sources: set[Path]) -> None:
    """Returns when the places to watch have changed."""
    import watchfiles

    # Editors replace a file when they save it, so it is its folder that must be watched.
    folders = {source if source.is_dir() else source.parent for source in sources}
    usual: Callable[[watchfiles.Change, str], bool] = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        return (
            usual(change, name)
            and not path.is_relative_to(settings.data.resolve())
            and any(path.is_relative_to(source) for source in sources)
        )

    changes = watchfiles.watch(
        *folders,
        watch_filter=matters,
        recursive=any(source.is_dir() for source in sources),
        ignore_permission_denied=True,
        rust_timeout=500,
        yield_on_timeout=True,
    )
    for number, changed in enumerate(changes):
        # The first reload covers whatever was saved before the watch began.
        if changed or number == 0:
            os.kill(os.getppid(), signal.SIGHUP)
        if any(
            Path(name).name.lower() == SETTINGS_FILE for _, name in changed
        ) and sources != _places(settings):
            return
