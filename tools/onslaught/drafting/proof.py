"""Replaying with the drafts in the bot, and withdrawing each that does harm or no good."""

from collections import Counter
from functools import partial

from ....interpreter.engine import Engine
from ....interpreter.languages.aiml.nodes import walk
from ....interpreter.outcome import Outcome
from ....knowledge.errors import DinahError
from ..changes import is_answered, reply_changed
from ..replay import ReplayedTurn
from ..session import Session
from ..spool import Spool
from .drafts import Draft, bare_aiml

_FILE = "zz-drafts-on-trial.aiml"
_SAMPLES = 3
_LONGEST_SAMPLE = 300
# After this many rounds, every draft that a harmed conversation met is withdrawn.
_PATIENT_ROUNDS = 3


class Trial:
    """Observes a replay of the bot with drafts against the bot without."""

    def __init__(self, patient: bool) -> None:
        self.harmful: set[str] = set()
        self.fired: set[str] = set()
        # By pattern and input.
        self.gains: Counter[tuple[str, str]] = Counter()
        self.unanswered: Counter[tuple[str, str]] = Counter()
        self.totals: Counter[str] = Counter()
        self._patient = patient
        # For each client, the drafts that may have sent the conversation another way.
        self._suspects: dict[str, set[str]] = {}

    def see(self, turn: ReplayedTurn, engine: Engine, old_engine: Engine | None) -> None:
        old, new, entry, count = turn.before, turn.outcome, turn.entry, len(turn.positions)
        if old is None or new is None:
            return
        fired = [rule.pattern for rule in new.rules if rule.file == _FILE]
        self.fired.update(fired)
        if new.reply.fallback and not entry.event:
            self.unanswered[". ".join(new.normalized), entry.text] += count
        if not is_answered(old):
            if is_answered(new):
                self.totals["gain"] += count
                self.gains.update({(pattern, entry.text): count for pattern in fired})
        elif reply_changed(turn) or not is_answered(new):
            if not fired and (old.reply.confidence is not None or _states_size(new)):
                self.totals["size" if old.reply.confidence is None else "shifted"] += count
                self._suspects.setdefault(entry.client, set())
            elif fired or (entry.client and entry.client in self._suspects):
                self.harmful.update(fired or self._suspects[entry.client])
            else:
                self.totals["unexplained"] += count
        if fired and entry.client:
            earlier = set() if self._patient else self._suspects.get(entry.client, set())
            self._suspects[entry.client] = earlier.union(fired)

    def merge(self, other: "Trial") -> None:
        self.harmful |= other.harmful
        self.fired |= other.fired
        self.gains.update(other.gains)
        self.unanswered.update(other.unanswered)
        self.totals.update(other.totals)


def _states_size(outcome: Outcome) -> bool:
    templates = (rule.body[1] for rule in outcome.rules if rule.language == "aiml" and rule.id)
    return any(node[0] in ("size", "vocabulary") for nodes in templates for node in walk(nodes))


def prove(session: Session, drafts: list[Draft], guards: Spool) -> tuple[list[Draft], Trial, int]:
    """The drafts that stand, their last trial, and how many did harm.

    `guards` holds inputs that the log may lack and whose answers must not change either.
    """
    without = session.replay()
    withdrawn = rounds = 0
    while True:
        rounds += 1
        overlay = {_FILE: bare_aiml(drafts).encode()} if drafts else {}
        replay = without.followed_by(session.replay(overlay).brain)
        observe = partial(Trial, rounds <= _PATIENT_ROUNDS)
        trial = replay.run(session.spool, observe, session.workers, f"Proving, round {rounds}")
        harmful = trial.harmful | replay.run(guards, observe, session.workers, "").harmful
        if changed := trial.totals["unexplained"]:
            raise DinahError(
                f"adding any AIML file to this bot changes {changed:,} replies, "
                "so no draft can be proved safe"
            )
        withdrawn += len(harmful)
        gainful = {pattern for pattern, _ in trial.gains}
        useless = trial.fired - gainful
        # While others are being withdrawn, a rule that they hid may yet get its chance.
        drafts = [draft for draft in drafts if draft.pattern not in harmful | useless]
        if not (harmful or useless):
            return _credited([d for d in drafts if d.pattern in gainful], trial), trial, withdrawn


def _credited(drafts: list[Draft], trial: Trial) -> list[Draft]:
    by_pattern = {draft.pattern: draft for draft in drafts}
    ranked = sorted(trial.gains.items(), key=lambda item: (-item[1], item[0]))
    for (pattern, text), count in ranked:
        draft = by_pattern[pattern]
        draft.gain += count
        if len(draft.samples) < _SAMPLES and len(text) <= _LONGEST_SAMPLE:
            draft.samples.append(text)
    return sorted(drafts, key=lambda draft: (-draft.gain, draft.pattern))
