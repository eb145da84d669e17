"""What the workbench can do. The page calls each action by name, one at a time."""

import time
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from ...interpreter.engine import Engine
from ...interpreter.local import Fetch
from ...interpreter.outcome import Outcome
from ...interpreter.outside import Call, Result
from ...knowledge.errors import DinahError
from ...logs.formats import LogEntry
from ..admin.text import holds
from ..onslaught.findings import Findings, investigate
from ..onslaught.groups import NearRules, Unanswered
from ..onslaught.player import ReplayedBot
from ..onslaught.rules import RuleName, out_of_scope, rules_of
from ..onslaught.session import Session
from ..terminal.calls import allow_calls
from ..verify.recording import record_test
from ..verify.shadows import why_not
from .conversations import Conversations
from .edits import Document, Edits
from .filing import Choices
from .turns import Part, parts_of, shown

Item = TypeVar("Item")

_CLIENT = "botmaster"
_PAGE = 50
_EXAMPLES = 8


class Said(msgspec.Struct):
    """A turn of the chat. Each tab keeps its own."""

    text: str
    time: float


class _Replayed:
    """What the saved bot makes of the log. Each part is worked out when it is first needed."""

    def __init__(self, session: Session) -> None:
        self.replay, self.spool, self._workers = session.replay(), session.spool, session.workers

    @cached_property
    def found(self) -> Findings:
        return investigate(self.replay, self.spool, self._workers)

    @cached_property
    def conversations(self) -> Conversations:
        return self.replay.run(self.spool, Conversations, self._workers)

    @cached_property
    def _filing(self) -> tuple[Choices, NearRules]:
        engine, found = self.replay.engine, self.found
        sentences = [item.words for item in found.unanswered]
        sentences += (engine.normalizer.words(answer.text) for answer in found.by_meaning)
        return Choices(engine), NearRules(engine, sentences)

    def filing(self, text: str, *first: RuleName) -> Document:
        """The sentence of this input that needs an answer, and the answers that it could get."""
        outcome = ReplayedBot(self.replay.engine).play(LogEntry(text), trace=True)
        parts = parts_of(outcome) if outcome else []
        if not (outcome and parts):
            return {"part": None, "choices": []}
        guessed = {step.input for step in outcome.reply.trace if "confidence" in step.details}
        part: Part = min(parts, key=lambda part: (not part.fallback, part.pattern not in guessed))
        (choices, near), words = self._filing, self.replay.engine.normalizer.words(part.text)
        return {"part": part, "choices": choices.among([*first, *near.to(words)], words)}


class Bench:
    def __init__(self, session: Session, functions: Mapping[str, str] | None = None) -> None:
        """With `functions`, even none, the chat may call the bot's services and those."""
        self._session = session
        self._functions = functions
        # By the time of a chat's turn. The chat is played again for each turn, but calls only once.
        self._answers: dict[tuple[float | None, Call], Result] = {}
        self.edits = Edits(session)
        self._replayed = _Replayed(session)

    def actions(self) -> list[Callable[..., object]]:
        edits = self.edits
        return [
            *(self.overview, self.unanswered, self.by_meaning, self.drafts),
            *(self.say, self.find_rules, self.why),
            *(self.conversations, self.conversation, self.as_test),
            *(
                edits.changes,
                edits.add,
                edits.remove,
                edits.undo,
                edits.diff,
                edits.save,
                edits.download,
            ),
        ]

    def overview(self) -> Document:
        """It reads the log again, for any new turns."""
        self._session.read_again()
        found = self._latest().found
        totals = {"inputs": found.inputs, "fallbacks": found.fallbacks}
        return totals | {"bot": found.bot, "by_meaning": len(found.by_meaning)}

    def unanswered(self, search: str = "", count: int = _PAGE) -> Document:
        latest, filed = self._latest(), self._filed()
        groups = [group.inputs for group in latest.found.groups]
        grouped = {item.text for inputs in groups for item in inputs}
        groups += ([item] for item in latest.found.unanswered if item.text not in grouped)

        def is_wanted(item: Unanswered) -> bool:
            return holds(search, item.text) and filed.isdisjoint(item.normalized.split(". "))

        def draw(inputs: list[Unanswered]) -> Document:
            return latest.filing(inputs[0].text) | {
                "count": sum(item.count for item in inputs),
                "inputs": [item.text for item in inputs[:_EXAMPLES]],
                "more": len(inputs[_EXAMPLES:]),
            }

        left = ([item for item in inputs if is_wanted(item)] for inputs in groups)
        return _page([inputs for inputs in left if inputs], count, draw)

    def by_meaning(self, count: int = _PAGE) -> Document:
        latest, filed = self._latest(), self._filed()
        sentences = latest.replay.engine.normalizer.sentences
        answers = [
            answer
            for answer in latest.found.by_meaning
            if filed.isdisjoint(sentence.normalized for sentence in sentences(answer.text))
        ]
        return _page(answers, count, lambda a: latest.filing(a.text, a.rule) | {"answer": a})

    def drafts(self, precision: float) -> Document:
        from ..onslaught.drafting.drafter import draft_rules
        from ..onslaught.drafting.wordings import draft_wordings

        if not 0 <= precision <= 1:
            raise DinahError("Precision runs from 0 to 1.")
        latest, entries = self._latest(), [*self.edits.saved(), *self.edits.pending]
        refused = {entry.pattern for entry in entries} - {e.pattern for e in entries if e.removed}
        draft = draft_wordings if latest.replay.engine.meaning else draft_rules
        drafted = draft(self._session, latest.found, precision, refused | self._filed())
        return {"rules": drafted.rules, "gain": drafted.gain}

    def say(self, text: str, chat: tuple[Said, ...] = ()) -> Document:
        """`chat` holds the earlier turns."""
        *earlier, entry = _entries([*chat, Said(text, time.time())])
        player = self._player_after(earlier)
        player.engine.normalize(text)  # Raises if it is too long.
        turn = shown(entry, player.play(entry, True, self._fetch(entry, player.engine)))
        return turn | {"memory": player.record(entry).predicates}

    def find_rules(self, search: str, count: int = _PAGE) -> Document:
        engine = self.edits.trial().engine
        words, typed = search.casefold().split(), engine.normalizer.whole(search).key
        found = [
            rule
            for rule in rules_of(engine)
            if rule.pattern == typed
            or all(map(f"{rule.pattern} {rule.ref}".casefold().__contains__, words))
        ]
        found.sort(key=lambda rule: (rule.ref != search.strip(), len(rule.pattern)))
        return _page(found, count, RuleName.of)

    def why(
        self, rule: RuleName, chat: tuple[Said, ...] = (), client: str = "", turns: int = 0
    ) -> str:
        """Of the chat's last turn, or of the last of a logged client's first turns."""
        if not (entries := self._logged(client)[:turns] if client else _entries(chat)):
            raise DinahError("Say something first, or choose a reply.")
        player, entry = self._player_after(entries[:-1]), entries[-1]
        asked = next((each for each in rules_of(player.engine) if RuleName.of(each) == rule), None)
        if asked is None:
            raise DinahError("The bot has changed: search for that rule again.")
        record = deepcopy(player.record(entry))
        outcome: Outcome | None = player.play(entry, True, self._fetch(entry))
        if outcome is None:
            return "The input is too long to reach any rule."
        return why_not(player.engine, asked, record, entry.text, outcome)

    def conversations(self, search: str = "", count: int = _PAGE) -> Document:
        return _page(self._latest().conversations.holding(search.strip()), count, lambda each: each)

    def conversation(self, client: str, count: int = _PAGE) -> Document:
        player = self._player_after([])
        return _page(self._logged(client), count, lambda e: shown(e, player.play(e, trace=True)))

    def as_test(self, client: str) -> str:
        return record_test(self.edits.trial().engine, self._logged(client))

    def _latest(self) -> _Replayed:
        session = self._session
        if (self._replayed.replay, self._replayed.spool) != (session.replay(), session.spool):
            self._replayed = _Replayed(session)
        return self._replayed

    def _filed(self) -> set[str]:
        """The sentences that have been dealt with, though the saved bot may not answer them."""
        engine, pending = self._session.replay().engine, self.edits.pending
        made = (e.pattern for e in pending if e.kind != "reject" and not e.removed)
        return out_of_scope(engine) | {engine.normalizer.whole(text).key for text in made}

    def _logged(self, client: str) -> list[LogEntry]:
        session = self._session
        if entries := list(filter(session.replay().wants, session.spool.conversation(client))):
            return entries
        raise DinahError("The log has no such client.")

    def _player_after(self, entries: list[LogEntry]) -> ReplayedBot:
        """The bot with the unsaved changes, once it has heard these."""
        player = ReplayedBot(self.edits.trial().engine)
        player.engine.functions = frozenset(self._functions or ())
        for entry in entries:
            player.play(entry, fetch=self._fetch(entry))
        return player

    def _fetch(self, entry: LogEntry, engine: Engine | None = None) -> Fetch | None:
        """Only a new turn of the chat, for which the engine is given, makes calls."""
        if self._functions is None or entry.client != _CLIENT:
            return None
        call_out = allow_calls(engine, (), self._functions) if engine else None

        def fetch(call: Call) -> Result:
            if call_out:
                self._answers[entry.time, call] = call_out(call)
            return self._answers.get((entry.time, call)) or Result(error="it was not made then")

        return fetch


def _entries(chat: Sequence[Said]) -> list[LogEntry]:
    return [LogEntry(said.text, _CLIENT, said.time) for said in chat]


def _page(items: Sequence[Item], count: int, draw: Callable[[Item], Any]) -> Document:
    return {"items": [draw(item) for item in items[:count]], "total": len(items)}
