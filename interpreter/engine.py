"""A loaded bot, which turns a client's record and input into a reply and a change."""

import sys
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Final

from ..knowledge.errors import InputTooLong
from ..knowledge.problems import Problem
from ..knowledge.records import ClientRecord, LearnedRule
from ..knowledge.sources import BotSpec
from ..normalize import Sentence
from ..normalize.words import only_text, tidy, warm_up_words
from .brain import Brain, make_normalizer
from .changes import make_change
from .compiler import compile_bot
from .languages import Answer, Responder, language
from .markup import collapse, has_markup
from .outcome import Outcome
from .outside import Answers
from .rendering import render_reply
from .reply import Reply, TraceStep
from .rule import Rule
from .turn import OutOfBudget, Turn

# Python frames that one reduction may take.
_FRAMES_PER_REDUCTION: Final = 50
# A runaway fires thousands of rules. The log and the trace keep the first few.
_RUNAWAY_RULES_KEPT: Final = 50


class Engine:
    def __init__(self, brain_path: Path, seed: int = 0) -> None:
        self.brain = brain = Brain(brain_path)
        brain.warm_up()
        warm_up_words()
        self.seed = seed
        self.settings = brain.settings
        self.limits = brain.settings.limits
        self.name = brain.settings.name
        self.trailer_html: str = brain.part("trailer_html", "")
        self.normalizer = make_normalizer(brain.substitutions, brain.properties)
        # The commands that the operator allows, and the other bots on this server.
        self.commands: Collection[str] = frozenset()
        self.peers: Collection[str] = frozenset()
        self.shared: list[LearnedRule] = []
        self.dropped: Collection[str] = frozenset()
        self.responders = {name: language(name).open_rules(self) for name in brain.languages}
        responders = list(self.responders.values())
        is_mixed = len(responders) > 1
        self.answer: Answer = self._answer_in_turn if is_mixed else responders[0].answerer()
        self._reads_whole_input = not is_mixed and responders[0].reads_whole_input
        self._finishers = [r.finish for r in responders if type(r).finish is not Responder.finish]
        frames = 1000 + self.limits.recursion_depth * _FRAMES_PER_REDUCTION
        sys.setrecursionlimit(max(sys.getrecursionlimit(), frames))

    @classmethod
    def load(
        cls, spec: BotSpec, seed: int = 0, overlay: Mapping[str, bytes] | None = None
    ) -> "Engine":
        return cls(compile_bot(spec, overlay), seed)

    def close(self) -> None:
        self.brain.close()

    def problems(self) -> list[Problem]:
        """What the compiler found."""
        return self.brain.problems()

    def lint(self) -> list[Problem]:
        """What the compiler found, and what only a slower look finds."""
        slow = [problem for responder in self.responders.values() for problem in responder.lint()]
        return sorted({*self.problems(), *slow})

    def share(self, approved: list[LearnedRule], dropped: Collection[str]) -> None:
        """Set the rules that apply to every client, and the lessons that apply to none."""
        self.shared = list(approved)
        self.dropped = frozenset(dropped)

    def normalize(self, text: str) -> list[Sentence]:
        if _is_longer(text, self.limits.input_bytes):
            raise InputTooLong(self.limits.input_bytes)
        if self._reads_whole_input:
            return [self.normalizer.phrase(text)]
        return self.normalizer.sentences(text)

    def run(
        self,
        record: ClientRecord,
        client: str,
        text: str,
        sentences: list[Sentence] | None = None,
        now: float | None = None,
        ip: str = "",
        host: str = "",
        answers: Answers | None = None,
        trace: bool = False,
    ) -> Outcome:
        """Take a turn without changing `record`, and without waiting.

        Raises NeedsAnswer for an outside call that `answers` lacks. With no `answers` at all,
        such calls fail at once.
        """
        if sentences is None:
            sentences = self.normalize(text)
        if not text.isprintable():
            text = tidy(text)
        budget = self.limits.steps
        clock = time.time() if now is None else now
        steps: list[TraceStep] | None = [] if trace else None
        turn = Turn(self, record, client, text, sentences, clock, ip, host, answers, steps, budget)
        change = None
        try:
            reply, remembered = self._reply(turn)
            change = make_change(turn, remembered)
        except OutOfBudget as error:
            reply = self._give_up(turn, str(error))
        except RecursionError:
            reply = self._give_up(turn, "templates nested too deeply")
        spent = budget - turn.steps
        number = record.turns + 1
        return Outcome(
            reply, change, number, sentences, turn.fired, turn.notes, spent, turn.deepest
        )

    def explain(self, rule: Rule, record: ClientRecord, text: str) -> str:
        """Whether a rule matches an input, leaving aside the rules that compete with it."""
        sentences = self.normalize(text)
        turn = Turn(self, record, "", text, sentences, time.time(), "", "", None, None, 10**7)
        reasons = [self.responders[rule.language].explain(turn, rule, s) for s in sentences]
        return "The rule matches this input." if None in reasons else f"No match: {reasons[0]}."

    def _answer_in_turn(self, turn: Turn, sentence: Sentence) -> str | None:
        for responder in self.responders.values():
            if (answer := responder.answer_specific(turn, sentence)) is not None:
                return answer
        for responder in self.responders.values():
            if (answer := responder.answer_catch_all(turn, sentence)) is not None:
                return answer
        return None

    def _reply(self, turn: Turn) -> tuple[Reply, str]:
        """The reply, and what the history keeps of it."""
        responses: list[str] = []
        for sentence in turn.sentences:
            if responses:
                turn.position += 1
                turn.spend(20)
                turn.dead_end = False
            response = self.answer(turn, sentence)
            if response is None or (turn.dead_end and not response.strip()):
                turn.fallback = True
            responses.append(
                collapse(self.settings.no_match_reply if response is None else response)
            )
        for finish in self._finishers:
            responses = finish(turn, responses)
        text = responses[0] if len(responses) == 1 else " ".join(filter(None, responses))
        reply = Reply(text, turn.fallback, responses, turn.trace or [], None, [], turn.actions)
        limit = self.limits.reply_bytes
        if _is_longer(text, limit):
            raise OutOfBudget(f"a reply of more than {limit} bytes")
        if not text.isascii() and has_markup(text):
            text = render_reply(reply)
        return reply, text

    def _give_up(self, turn: Turn, limit: str) -> Reply:
        turn.notes.append(f"out of budget ({limit}){_name_cycle(turn.fired)}")
        del turn.fired[_RUNAWAY_RULES_KEPT:]
        text = only_text(self.settings.safe_reply)
        return Reply(text, True, [text], (turn.trace or [])[:_RUNAWAY_RULES_KEPT])


def _is_longer(text: str, limit: int) -> bool:
    return len(text) * 4 > limit and (
        len(text) > limit or len(text.encode(errors="replace")) > limit
    )


def _name_cycle(fired: list[Rule]) -> str:
    latest = [f"{rule.pattern} ({rule.ref})" for rule in fired[-_RUNAWAY_RULES_KEPT:]]
    if not latest:
        return ""
    if latest[-1] not in latest[:-1]:
        return f" in {latest[-1]}"
    length = latest[-2::-1].index(latest[-1]) + 1
    return f" in the cycle {' -> '.join(latest[-length - 1 :])}"
