"""Taking turns in this process, one at a time, where waiting harms nobody else."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..knowledge.clients.records import ClientRecord, LearnedRule, merge_learned
from .engine import Engine
from .outcome import Outcome
from .outside import Call, NeedsAnswer, Result
from .request import TurnRequest
from .saves import SAVE_VERSION, Save

if TYPE_CHECKING:
    from ..knowledge.store import FileStore

Fetch = Callable[[Call], Result]


def run_calling(
    engine: Engine, record: ClientRecord, request: TurnRequest, fetch: Fetch
) -> Outcome:
    """Run the turn again with each outside answer that it stops for."""
    answers: dict[Call, Result] = {}
    request.answers = answers
    while True:
        try:
            return engine.run(record, request)
        except NeedsAnswer as need:
            answers[need.call] = fetch(need.call)


class LocalTurns:
    """With `logged`, turns also go into the store's dialog log."""

    def __init__(
        self,
        engine: Engine,
        store: "FileStore | None" = None,
        fetch: Fetch | None = None,
        logged: bool = False,
    ) -> None:
        self.engine = engine
        self._store = store
        self._fetch = fetch
        self._logged = logged
        self._is_open = engine.settings.learning == "open"
        # Used only without a store. Lessons that need approval then stay with their teacher.
        self._records: dict[str, ClientRecord] = {}
        self._approved: list[LearnedRule] = []
        self._share()

    def record(self, client: str) -> ClientRecord:
        if self._store is not None:
            return self._store.current(self.engine.name, client).record
        return self._records.get(client) or ClientRecord()

    def take(self, request: TurnRequest) -> Outcome:
        engine, store, client = self.engine, self._store, request.client
        record = self.record(client)
        started = time.time()
        if request.now is None:
            request.now = started
        fetch = self._fetch
        outcome = (
            run_calling(engine, record, request, fetch) if fetch else engine.run(record, request)
        )
        change = outcome.change
        if store is None:
            if change is not None:
                record.apply(change)
                self._records[client] = record
        elif not self._logged:
            store.save(engine.name, client, change, approve=self._is_open)
        else:
            line = outcome.log_line(engine.name, request, round((time.time() - started) * 1000, 3))
            store.save(engine.name, client, change, approve=self._is_open, log=(line, started))
        if change is not None and change.learned and outcome.lessons:
            if store is None and self._is_open:
                self._approved += outcome.lessons
            self._share()
        return outcome

    def snapshot(self) -> Save:
        engine, store = self.engine, self._store
        if store is None:
            return Save(SAVE_VERSION, engine.seed, self._records, merge_learned(self._approved, []))
        clients = [client for bot, client in store.listing() if bot == engine.name]
        return Save(SAVE_VERSION, engine.seed, {client: self.record(client) for client in clients})

    def restore(self, save: Save) -> None:
        if self._store is None:
            self._records, self._approved = save.clients, save.lessons
        else:
            self._store.restore(self.engine.name, save.clients)
        self.engine.seed = save.seed
        self._share()

    def _share(self) -> None:
        if self._store is None:
            self.engine.share(self._approved, ())
        else:
            self.engine.share(*self._store.shared(self.engine.name))
