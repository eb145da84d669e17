"""What the workbench can do. The page calls each method of `Bench` by name, one at a time."""

import time
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from itertools import islice
from typing import Any

from ...interpreter.engine import Engine
from ...interpreter.outcome import Outcome
from ...interpreter.request import TurnRequest
from ...knowledge.clients.records import ClientRecord
from ...knowledge.errors import DinahError
from ...knowledge.sources.files import locate
from ..onslaught.findings import Findings, investigate
from ..onslaught.groups import NearRules
from ..onslaught.player import ReplayedBot
from ..onslaught.replay import Replay
from ..onslaught.rules import RuleName, out_of_scope, rules_of
from ..onslaught.session import Session
from ..verify.checks import check_samples
from ..verify.recording import record_test
from ..verify.shadows import why_not
from .conversations import Conversations
from .filing import Choices
from .rulefile import NAME, NewRule, RuleFile

ACTIONS = (
    "overview by_meaning say forget find_rules why conversations conversation drafts "
    "add remove reject diff save download"
).split()

_CLIENT = "botmaster"
_LISTED = 200
_EXAMPLES = 8

Document = dict[str, Any]


class Bench:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._file = RuleFile(locate(session.bot))
        self._file.rejected()  # Fails now, not after an hour's work, if the file is not ours.
        self._pending: dict[str, NewRule] = {}
        self._rejected: set[str] = set()
        self._record = ClientRecord()
        # The chat's latest input, with the client's record before it, and its time.
        self._latest: tuple[str, ClientRecord, float] | None = None
        self._found: tuple[Replay, Findings] | None = None

    @property
    def unsaved(self) -> int:
        return len(self._pending)

    def overview(self) -> Document:
        found = self._findings()
        engine = self._session.replay().engine
        choices, filed = Choices(engine), out_of_scope(engine)
        groups = [
            {
                "count": group.count,
                "inputs": group.inputs[:_EXAMPLES],
                "more": max(0, len(group.inputs) - _EXAMPLES),
                "choices": choices.among(group.nearest),
            }
            for group in found.groups
            if " ".join(group.inputs[0].words) not in filed
        ]
        return {
            "bot": found.bot,
            "inputs": found.inputs,
            "fallbacks": found.fallbacks,
            "groups": groups,
            "by_meaning": len(found.by_meaning),
            "file": NAME,
            "obstacle": self._file.obstacle,
            "pending": list(self._pending.values()),
        }

    def by_meaning(self) -> list[Document]:
        """The least sure first, each with the answer that it got and then others that are near."""
        engine = self._session.replay().engine
        answers = self._findings().by_meaning[:_LISTED]
        sentences = [engine.normalizer.whole(answer.text).words for answer in answers]
        choices, near = Choices(engine), NearRules(engine, sentences)
        return [
            {
                "answer": answer,
                "pattern": " ".join(words),
                "choices": choices.among([answer.rule, *near.to(words)]),
            }
            for answer, words in zip(answers, sentences, strict=True)
        ]

    def say(self, text: str) -> Document:
        now, before = time.time(), self._record
        outcome = self._engine().run(before, TurnRequest(text, _CLIENT, now=now, trace=True))
        self._latest, self._record = (text, before, now), deepcopy(before)
        if outcome.change:
            self._record.apply(outcome.change)
        return _shown(text, outcome) | {"memory": self._record.predicates}

    def forget(self) -> None:
        self._record, self._latest = ClientRecord(), None

    def find_rules(self, search: str) -> list[RuleName]:
        words = search.casefold().split()
        found = [
            rule
            for rule in rules_of(self._engine())
            if all(map(f"{rule.pattern} {rule.ref}".casefold().__contains__, words))
        ]
        found.sort(key=lambda rule: (rule.ref != search.strip(), len(rule.pattern)))
        return [RuleName.of(rule) for rule in found[:_EXAMPLES]]

    def why(self, rule: RuleName) -> str:
        if self._latest is None:
            raise DinahError("Say something first.")
        engine, (text, record, now) = self._engine(), self._latest
        asked = next((each for each in rules_of(engine) if RuleName.of(each) == rule), None)
        if asked is None:
            raise DinahError("The bot has changed: search for that rule again.")
        outcome = engine.run(record, TurnRequest(text, _CLIENT, now=now, trace=True))
        return why_not(engine, asked, record, text, outcome)

    def conversations(self, search: str) -> Document:
        session = self._session
        seen = session.replay().run(session.spool, partial(Conversations, search), session.workers)
        found = seen.latest_first()
        return {"count": len(found), "conversations": found[:_LISTED]}

    def conversation(self, client: str) -> Document:
        replay = self._with_pending()
        entries = list(filter(replay.wants, self._session.spool.conversation(client)))
        if not entries:
            raise DinahError("The log has no such client.")
        player = ReplayedBot(replay.engine)
        turns = [
            _shown(entry.text, outcome) | {"logged": entry.reply}
            for entry in entries
            if (outcome := player.play(entry, trace=True))
        ]
        return {"turns": turns[-_LISTED:], "test": record_test(replay.engine, entries[:_LISTED])}

    def drafts(self, precision: float) -> Document:
        from ..onslaught.drafting.drafter import draft_rules
        from ..onslaught.drafting.wordings import draft_wordings

        if not 0 <= precision <= 1:
            raise DinahError("Precision runs from 0 to 1.")
        refused = {*self._file.rejected(), *self._rejected, *self._pending}
        draft = draft_wordings if self._session.replay().engine.meaning else draft_rules
        drafted = draft(self._session, self._findings(), precision, refused)
        return {"rules": drafted.rules, "gain": drafted.gain}

    def add(self, rules: list[NewRule], replacing: str = "") -> list[NewRule]:
        pending = {key: rule for key, rule in self._pending.items() if key != replacing}
        for rule in rules:
            if not (rule.pattern.strip() and rule.text.strip()):
                raise DinahError("A rule needs both a pattern and a text.")
            pending[rule.pattern] = rule
        self._check(list(pending.values()))
        self._pending = pending
        return list(pending.values())

    def remove(self, pattern: str) -> list[NewRule]:
        self._pending.pop(pattern, None)
        return list(self._pending.values())

    def reject(self, pattern: str) -> None:
        self._rejected.add(pattern)

    def diff(self) -> Document:
        """What the unsaved rules would do to the log."""
        session, trial = self._session, self._with_pending()
        replay = session.replay().followed_by(trial.brain)
        found = investigate(replay, session.spool, session.workers, most_groups=0)
        effects = dict.fromkeys(("gained", "changed", "lost"), 0)
        for group in found.changes:
            for turn in group.turns:
                effects[turn.effect] += turn.count
            del group.turns[_EXAMPLES:]
        # Lost and changed answers come before gained ones.
        found.changes.sort(key=lambda group: group.turns[0].effect == "gained")
        failures = (f for f in check_samples(trial.engine) if f and f.file == NAME)
        return effects | {
            "before": found.old_fallbacks,
            "after": found.fallbacks,
            "changes": found.changes[:_LISTED],
            "failures": list(islice(failures, _EXAMPLES)),
        }

    def save(self) -> Document:
        self._file.save(self._pending.values(), self._rejected)
        self._pending, self._rejected = {}, set()
        return self.overview()

    def download(self) -> str:
        return self._file.extended(self._pending.values(), self._rejected)

    def _findings(self) -> Findings:
        replay = self._session.replay()
        if self._found is None or self._found[0] != replay:
            self._found = replay, investigate(replay, self._session.spool, self._session.workers)
        return self._found[1]

    def _with_pending(self) -> Replay:
        return self._with(list(self._pending.values()))

    def _with(self, rules: Sequence[NewRule]) -> Replay:
        return self._session.replay({NAME: self._file.extended(rules).encode()} if rules else None)

    def _engine(self) -> Engine:
        return self._with_pending().engine

    def _check(self, rules: Sequence[NewRule]) -> None:
        """Refuse a rule that the compiler would leave out."""
        saved_lines = self._file.extended(()).rpartition("</aiml>")[0].count("\n")
        for problem in self._with(rules).engine.problems():
            is_new = problem.file == NAME and problem.line > saved_lines
            if is_new and (problem.severity == "error" or problem.kind == "never fires"):
                raise DinahError(f"That rule cannot be used: {problem.message}.")


def _shown(text: str, outcome: Outcome) -> Document:
    reply = outcome.reply
    return {
        "text": text,
        "normalized": outcome.normalized,
        "reply": reply.text,
        "fallback": reply.fallback,
        "trace": reply.trace,
        "notes": outcome.notes,
        "steps": outcome.steps,
    }
