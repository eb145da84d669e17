"""Taking turns in this process, one at a time, where waiting harms nobody else."""

from collections.abc import Callable, Collection, Sequence

from ..knowledge.clients.records import Change, ClientRecord, LearnedRule, merge_learned
from .engine import Engine
from .outcome import Outcome
from .outside import Call, NeedsAnswer
from .request import TurnRequest
from .store import Store

Fetch = Callable[[Call], str | None]


class MemoryStore:
    """For one bot. With nobody to approve them, lessons that need it stay with their teacher."""

    def __init__(self) -> None:
        self._records: dict[str, ClientRecord] = {}
        self._approved: list[LearnedRule] = []

    def load(self, bot: str, client: str) -> ClientRecord:
        record = self._records.get(client)
        if record is None:
            record = self._records[client] = ClientRecord()
        return record

    def save(
        self,
        bot: str,
        client: str,
        change: Change,
        *,
        lessons: Sequence[LearnedRule],
        approve: bool,
    ) -> None:
        self._records[client].apply(change)
        if approve and lessons:
            self._approved = merge_learned(self._approved, list(lessons))

    def shared(self, bot: str) -> tuple[list[LearnedRule], Collection[str]]:
        return self._approved, ()


class LocalTurns:
    def __init__(
        self, engine: Engine, store: Store | None = None, fetch: Fetch | None = None
    ) -> None:
        self.engine = engine
        self._store: Store = MemoryStore() if store is None else store
        self._fetch = fetch
        self._is_open = engine.settings.learning == "open"
        engine.share(*self._store.shared(engine.name))

    def take(
        self, text: str, client: str, trace: bool = False, now: float | None = None
    ) -> Outcome:
        engine = self.engine
        record = self._store.load(engine.name, client)
        answers: dict[Call, str | None] | None = None if self._fetch is None else {}
        request = TurnRequest(text, client, now=now, answers=answers, trace=trace)
        while True:
            try:
                outcome = engine.run(record, request)
                break
            except NeedsAnswer as need:
                assert self._fetch is not None and answers is not None
                answers[need.call] = self._fetch(need.call)
        if change := outcome.change:
            lessons = outcome.lessons if change.learned else ()
            self._store.save(engine.name, client, change, lessons=lessons, approve=self._is_open)
            if lessons:
                engine.share(*self._store.shared(engine.name))
        return outcome
