"""What an interpreter pump does between turns: following lessons, and retention."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ...knowledge.clients.lessons import Lesson, LessonBook
from ...knowledge.clients.records import LearnedRule
from ...knowledge.clients.store import Store
from ...knowledge.errors import DinahError
from ..shared.heartbeats import Heartbeats
from ..shared.settings import ServerSettings
from .bots import Bots
from .jobs import pair_of

T = TypeVar("T")
_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 3600.0
_SLICE_SECONDS = 0.002
# It starts no thread until it is used, which is after the fork.
_threads = ThreadPoolExecutor(8)

log = logging.getLogger("dinah.store")


async def call_store(store: Store, method: Callable[..., T], *arguments: object) -> T:
    """Calls to files are quick and run in place. Calls over a network wait in threads."""
    if not store.remote:
        return method(*arguments)
    return await asyncio.get_running_loop().run_in_executor(_threads, method, *arguments)


class SharedLearning:
    """Keeps the engines' shared rules equal to what the store holds."""

    def __init__(self, store: Store, heartbeats: Heartbeats, bots: Bots) -> None:
        self._store = store
        self._heartbeats = heartbeats
        self._bots = bots
        self._book = LessonBook()
        self._unsaved: list[Lesson] = []
        self._lock = asyncio.Lock()
        # `lessons_stamp` at the last reading. If it has changed, turns wait for `catch_up`.
        self.stamp = -1.0

    def use(self, bots: Bots) -> None:
        self._bots = bots
        self._share()

    def _share(self) -> None:
        for name, engine in self._bots.engines.items():
            engine.share(*self._book.shared(name))

    async def forget(self, bot: str, client: str) -> None:
        """Lessons that wait for room in the store must not arrive after their teacher has gone."""
        async with self._lock:
            self._unsaved = [e for e in self._unsaved if (e.bot, e.client) != (bot, client)]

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
                    await call_store(self._store, self._store.add_lessons, lessons)
                    del self._unsaved[: len(lessons)]
                    self._heartbeats.announce_lessons()
                stamp = self._heartbeats.lessons_stamp()
                news = await call_store(self._store, self._store.new_lessons)
                self._book.update(news)
                self._share()
                self.stamp = stamp
            except (OSError, DinahError) as error:
                log.error("lessons cannot be stored or read", extra={"cause": str(error)})

    async def follow(self) -> None:
        """Pumps on other machines cannot announce their lessons, so poll for them."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._store.remote or self._unsaved:
                await self.catch_up()


async def enforce_retention(
    store: Store, settings: ServerSettings, pair: int, evict: Callable[[float], None]
) -> None:
    periods = [period for period in (settings.keep_logs, settings.keep_clients) if period]
    while periods:
        try:
            if settings.keep_logs and pair == 0:
                await call_store(store, store.dialog.expire, time.time() - settings.keep_logs)
            if settings.keep_clients:
                before = time.time() - settings.keep_clients
                evict(before)
                await _expire_clients(store, before, pair, settings.pumps)
        except (OSError, DinahError) as error:
            log.error("old data cannot be removed", extra={"cause": str(error)})
        await asyncio.sleep(max(0.25, min(_SWEEP_SECONDS, min(periods) / 10)))


async def _expire_clients(store: Store, before: float, pair: int, pairs: int) -> None:
    steps = store.expire(before, lambda client: pair_of(client, pairs) == pair)
    pause_at = time.monotonic() + _SLICE_SECONDS
    while await call_store(store, next, steps, False):
        if time.monotonic() > pause_at:
            await asyncio.sleep(2 * _SLICE_SECONDS)
            pause_at = time.monotonic() + _SLICE_SECONDS
