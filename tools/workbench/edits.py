"""The unsaved changes: checking, trying, saving and undoing them."""

from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...interpreter.brain.compiled import Sample
from ...interpreter.engine import Engine
from ...interpreter.languages.aiml.patterns import WILDCARDS
from ...interpreter.request import TurnRequest
from ...knowledge.errors import DinahError
from ...knowledge.sources.files import locate
from ...normalize import Normalizer
from ..admin.text import number_of
from ..onslaught.findings import investigate
from ..onslaught.player import UNTIMED
from ..onslaught.replay import Replay
from ..onslaught.rules import rules_of
from ..onslaught.session import Session
from ..verify.checks import CheckFailure, check_sample, check_samples
from .rulefile import NAME, Entry, RuleFile, entries_in, revised, without_samples

Document = dict[str, Any]

_STEPS_KEPT = 100
# Warnings that mean a rule is not in the bot.
_LEFT_OUT = ("never fires", "missing property")


class _Step(NamedTuple):
    name: str
    pending: list[Entry]
    # For a save, the file before and after it.
    files: tuple[bytes | None, bytes] | None = None


class Edits:
    """All tabs share them. So that none acts on what it has not shown, it gives its `revision`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._file = RuleFile(locate(session.bot))
        self._file.read()  # Fails now, not after an hour's work, if the file is not ours.
        self.pending: list[Entry] = []
        self._steps: deque[_Step] = deque(maxlen=_STEPS_KEPT)
        self._revision = 0

    def changes(self) -> Document:
        replay = self._session.replay()
        problems = replay.engine.problems()
        return {
            "pending": self.pending,
            "saved": self.saved()[::-1],
            "revision": self._revision,
            "undo": self._steps[-1].name if self._steps else "",
            "file": NAME,
            "obstacle": self._file.obstacle,
            "version": replay.brain.name,
            "problems": [p for p in problems if p.severity == "error" or p.kind in _LEFT_OUT],
        }

    def add(
        self, rules: list[Entry], overwrite: bool = False, replacing: Entry | None = None
    ) -> str:
        """Unless told to overwrite, it keeps what has been typed or saved for the same pattern."""
        if not all(r.pattern.strip() and (r.text.strip() or not r.is_rule) for r in rules):
            raise DinahError("A rule needs both a pattern and a text.")
        key = self._key()
        pending, saved = {key(e): e for e in self.pending}, {key(e): e for e in self.saved()}
        taken = {at for at, entry in (saved | pending).items() if not entry.removed}
        if replacing:
            taken.discard(key(replacing))
            pending.pop(key(replacing), None)
            if key(replacing) in saved:
                pending[key(replacing)] = _removal(saved[key(replacing)])
        new = {key(rule): rule for rule in rules if overwrite or key(rule) not in taken}
        if new:
            self._check(
                [*(pending | new).values()], [rule for rule in new.values() if rule.is_rule]
            )
            self._step(number_of(len(new), "change"), [*(pending | new).values()])
        said = f"Made {number_of(len(new), 'change')}, not yet saved."
        if clashes := sum(key(rule) in taken for rule in rules):
            verb = "Replaced" if overwrite else "Kept"
            said += f" {verb} {number_of(clashes, 'earlier rule')} with the same pattern."
        return said

    def remove(self, rule: Entry) -> str:
        if rule in self.pending:
            self._step("the removal", [entry for entry in self.pending if entry != rule])
            return "Removed."
        if rule not in self.saved():
            raise DinahError("That has been changed or removed already.")
        key = self._key()
        others = [entry for entry in self.pending if key(entry) != key(rule)]
        self._step("the removal", [*others, _removal(rule)])
        return "It will be removed when you save."

    def save(self, revision: int | None = None) -> str:
        self._require(revision)
        if not self.pending:
            return "There is nothing to save."
        before, after = self._file.data(), self.download().encode()
        self._file.write(after)
        self._step("the save", [], (before, after))
        return f"Saved to {NAME}."

    def undo(self, revision: int | None = None) -> str:
        self._require(revision)
        if not self._steps:
            raise DinahError("There is nothing to undo.")
        step = self._steps[-1]
        if step.files:
            if self._file.data() != step.files[1]:
                raise DinahError(f"{NAME} has been edited since: remove the saved rules singly.")
            self._file.write(step.files[0])
        self.pending = self._steps.pop().pending
        self._revision += 1
        return f"Undid {step.name}."

    def download(self) -> str:
        """The file with the changes, and without the samples that they would make fail."""
        failures = self._new_failures(self.trial().engine)
        samples = ((failure.input, failure.line) for failure in failures if failure.file == NAME)
        return without_samples(self._content(self.pending), samples)

    def diff(self) -> Document:
        """What the changes would do to the log."""
        session, trial = self._session, self.trial()
        replay = session.replay().followed_by(trial.brain)
        found = investigate(replay, session.spool, session.workers, most_groups=0)
        effects = dict.fromkeys(("gained", "changed", "lost"), 0)
        for group in found.changes:
            for turn in group.turns:
                effects[turn.effect] += turn.count
        return effects | {
            "before": found.old_fallbacks,
            "after": found.fallbacks,
            # Lost and changed answers come before gained ones.
            "changes": sorted(found.changes, key=lambda group: group.turns[0].effect == "gained"),
            "failures": self._new_failures(trial.engine),
        }

    def saved(self) -> list[Entry]:
        return entries_in(self._file.read())

    def trial(self, entries: list[Entry] | None = None) -> Replay:
        """Through the bot with these changes, or else the unsaved ones."""
        entries = self.pending if entries is None else entries
        return self._session.replay({NAME: self._content(entries).encode()} if entries else None)

    def _content(self, entries: list[Entry]) -> str:
        return revised(self._file.read(), entries, self._key())

    def _key(self) -> Callable[[Entry], Hashable]:
        return partial(_key, self._session.replay().engine.normalizer)

    def _step(
        self, name: str, pending: list[Entry], files: tuple[bytes | None, bytes] | None = None
    ) -> None:
        self._steps.append(_Step(name, self.pending, files))
        self.pending = pending
        self._revision += 1

    def _require(self, revision: int | None) -> None:
        if revision not in (None, self._revision):
            raise DinahError("Another tab has made changes. Look them over, and try again.")

    def _new_failures(self, engine: Engine) -> list[CheckFailure]:
        earlier = {(f.file, f.input) for f in check_samples(self._session.replay().engine) if f}
        return [f for f in check_samples(engine) if f and (f.file, f.input) not in earlier]

    def _check(self, entries: list[Entry], new: list[Entry]) -> None:
        """Refuse a rule that would be left out, would run in a circle, or would never be heard."""
        if not new:
            return
        earlier = {problem.message for problem in self.trial().engine.problems()}
        engine = self.trial(entries).engine
        key = partial(_key, engine.normalizer)
        compiled = {
            key(Entry(rule.pattern, "answer", "", (), rule.that, rule.topic)): rule
            for rule in rules_of(engine)
            if rule.file == NAME
        }
        for entry in new:
            if not (rule := compiled.get(key(entry))):
                causes = (
                    p for p in engine.problems() if p.file == NAME and p.message not in earlier
                )
                cause = next(
                    (problem.message for problem in causes), "its pattern is not read as typed"
                )
                raise DinahError(f"That rule cannot be used: {cause}.")
            if entry.kind == "reduce":
                request = TurnRequest(entry.text, now=UNTIMED, by_meaning=False)
                outcome = engine.run(engine.responders["aiml"].record_for(rule), request)
                if any(fired.id == rule.id for fired in outcome.rules):
                    raise DinahError(f"That rule cannot be used: “{entry.text}” leads back to it.")
            samples = (Sample(text, rule.file, rule.line) for text in entry.samples)
            failures = [check_sample(engine, sample, rule) for sample in samples]
            winners = [failure.shadowed_by if failure else None for failure in failures]
            if len(new) == 1 and winners and all(winners):
                raise DinahError(
                    f"That rule would not be used: edit {winners[0]}, which comes first."
                )


def _key(normalizer: Normalizer, entry: Entry) -> Hashable:
    """Equal for entries of which the bot could hold only one."""

    def read(pattern: str) -> tuple[str, ...]:
        words: list[str] = []
        for word in pattern.replace("*", " * ").replace("^", " ^ ").split():
            is_wildcard = word in WILDCARDS and entry.kind != "none"
            words += (
                [word] if is_wildcard else ["$"] * word.startswith("$") + normalizer.words(word)
            )
        return tuple(words)

    return entry.kind == "reject", read(entry.pattern), read(entry.that), read(entry.topic)


def _removal(entry: Entry) -> Entry:
    return replace(entry, removed=True)
