"""Taking turns in this process, one at a time, where waiting harms nobody else."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..knowledge.clients.records import ClientRecord, LearnedRule, merge_learned
from .engine import Engine
from .outcome import Outcome
from .outside import Call, NeedsAnswer
from .request import TurnRequest

if TYPE_CHECKING:
    from ..knowledge.store import FileStore

Fetch = Callable[[Call], str | None]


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

    def take(self, text: str, client: str, trace: bool = False) -> Outcome:
        engine, store = self.engine, self._store
        record = store.current(engine.name, client).record if store else self._records.get(client)
        if record is None:
            record = self._records[client] = ClientRecord()
        now = time.time() if self._logged else None
        answers: dict[Call, str | None] | None = None if self._fetch is None else {}
        request = TurnRequest(text, client, now=now, answers=answers, trace=trace)
        while True:
            try:
                outcome = engine.run(record, request)
                break
            except NeedsAnswer as need:
                assert self._fetch is not None and answers is not None
                answers[need.call] = self._fetch(need.call)
        change = outcome.change
        if store is None:
            if change is not None:
                record.apply(change)
        elif now is None:
            store.save(engine.name, client, change, approve=self._is_open)
        else:
            line = outcome.log_line(engine.name, request, round((time.time() - now) * 1000, 3))
            store.save(engine.name, client, change, approve=self._is_open, log=(line, now))
        if change is not None and change.learned and outcome.lessons:
            if store is None and self._is_open:
                self._approved = merge_learned(self._approved, outcome.lessons)
            self._share()
        return outcome

    def _share(self) -> None:
        if self._store is None:
            self.engine.share(self._approved, ())
        else:
            self.engine.share(*self._store.shared(self.engine.name))
