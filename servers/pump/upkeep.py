"""What an interpreter pump does between turns: following lessons, and retention."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ...knowledge.clients.lessons import Lesson, LessonBook
from ...knowledge.clients.records import LearnedRule
from ...knowledge.errors import DinahError
from ..shared.heartbeats import Vitals
from ..shared.settings import ServerSettings
from ..storage import Storage
from .bots import Bots
from .jobs import pair_of

T = TypeVar("T")
_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 3600.0
_SLICE_SECONDS = 0.002

log = logging.getLogger("dinah.store")


class StorageCalls:
    """Calls to files are quick and run in place. Calls over a network wait in threads."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self._threads = ThreadPoolExecutor(8) if storage.remote else None

    async def __call__(self, function: Callable[..., T], *arguments: object) -> T:
        if self._threads is None:
            return function(*arguments)
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)


class SharedLearning:
    """Keeps the engines' shared rules equal to what the store holds."""

    def __init__(self, calls: StorageCalls, vitals: Vitals, bots: Bots) -> None:
        self._calls = calls
        self._store = calls.storage.lessons
        self._vitals = vitals
        self._bots = bots
        self._book = LessonBook()
        self._unsaved: list[Lesson] = []
        self._lock = asyncio.Lock()
        # The stamp in the vitals at the last reading. Behind it, turns wait for `catch_up`.
        self.stamp = -1.0

    def use(self, bots: Bots) -> None:
        self._bots = bots
        self._share(set(bots.engines))

    def _share(self, names: set[str]) -> None:
        for name in names & self._bots.engines.keys():
            self._bots.engines[name].share(*self._book.shared(name))

    async def teach(self, bot: str, client: str, rules: list[LearnedRule]) -> None:
        engine = self._bots.engines.get(bot)
        approve = engine is not None and engine.settings.learning == "open"
        if lessons := self._book.offer(bot, client, rules, approve):
            self._unsaved += lessons
            await self.catch_up()

    async def catch_up(self) -> None:
        """On a failure, the next call tries again: the teacher's own copy is already safe."""
        async with self._lock:
            try:
                if lessons := self._unsaved[:]:
                    await self._calls(self._store.append, lessons)
                    del self._unsaved[: len(lessons)]
                    self._vitals.announce_lessons()
                stamp = self._vitals.lessons_stamp()
                self._share(self._book.add(await self._calls(self._store.news)))
                self.stamp = stamp
            except (OSError, DinahError) as error:
                log.error("lessons cannot be stored or read", extra={"cause": str(error)})

    async def follow(self) -> None:
        """Other machines cannot reach the vitals, so their lessons are found by looking."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._calls.storage.remote or self._unsaved:
                await self.catch_up()


async def enforce_retention(
    calls: StorageCalls, settings: ServerSettings, pair: int, evict: Callable[[float], None]
) -> None:
    periods = [period for period in (settings.keep_logs, settings.keep_clients) if period]
    while periods:
        try:
            if settings.keep_logs and pair == 0:
                await calls(calls.storage.dialog.expire, time.time() - settings.keep_logs)
            if settings.keep_clients:
                before = time.time() - settings.keep_clients
                evict(before)
                await _expire_clients(calls, before, pair, settings.pumps)
        except (OSError, DinahError) as error:
            log.error("old data cannot be removed", extra={"cause": str(error)})
        await asyncio.sleep(max(0.25, min(_SWEEP_SECONDS, min(periods) / 10)))


async def _expire_clients(calls: StorageCalls, before: float, pair: int, pairs: int) -> None:
    steps = calls.storage.expire_clients(before, lambda client: pair_of(client, pairs) == pair)
    pause_at = time.monotonic() + _SLICE_SECONDS
    while await calls(next, steps, False):
        if time.monotonic() > pause_at:
            await asyncio.sleep(2 * _SLICE_SECONDS)
            pause_at = time.monotonic() + _SLICE_SECONDS
