"""A loaded bot, which turns a client's record and input into a reply and a change."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ..knowledge.clients.records import ClientRecord
from ..knowledge.errors import InputTooLong, RecordTooLarge
from ..knowledge.sources.files import BotSpec
from ..knowledge.sources.including import is_override
from ..knowledge.sources.problems import Problem
from ..normalize import Sentence
from ..normalize.words import only_text, warm_up_words
from .brain.compiler import compile_bot
from .changes import make_change, room_for_history
from .context import BotContext
from .languages.language import Responder
from .languages.registry import languages
from .markup.rendering import render_reply
from .markup.tags import has_markup
from .outcome import Outcome
from .reply import Reply
from .request import TurnRequest
from .rule import Rule
from .turn import RUNAWAY_RULES_KEPT, OutOfBudget, Stages, Turn

if TYPE_CHECKING:
    from .meaning.matcher import Matcher
    from .meaning.stage import MeaningStage

# Python frames that one reduction may take.
_FRAMES_PER_REDUCTION: Final = 50
# One rule is tried alone, so a slow one may as well finish.
_STEPS_TO_EXPLAIN: Final = 10**7


class Engine(BotContext):
    def __init__(self, brain_path: Path, seed: int = 0) -> None:
        super().__init__(brain_path, seed)
        self.brain.warm_up()
        warm_up_words()
        self.trailer_html: str = self.brain.part("trailer_html", "")
        self.responders = {name: languages()[name].open(self) for name in self.brain.languages}
        responders = list(self.responders.values())
        self.stages = Stages(
            [r.answer_message for r in responders if _overrides(r, "answer_message")],
            [responder.answer_specific for responder in responders],
            [responder.answer_catch_all for responder in responders],
        )
        self._matcher: Matcher | None = None
        self.meaning: MeaningStage | None = None
        if self.settings.meaning.enabled:
            from .meaning import stage

            self.meaning = stage.MeaningStage(self, self.stages, self.matcher)
        self._reads_whole_input = len(responders) == 1 and responders[0].reads_whole_input
        self._interceptors = [r.intercept for r in responders if _overrides(r, "intercept")]
        self._finishers = [r.finish for r in responders if _overrides(r, "finish")]
        frames = 1000 + self.limits.recursion_depth * _FRAMES_PER_REDUCTION
        sys.setrecursionlimit(max(sys.getrecursionlimit(), frames))

    @classmethod
    def load(
        cls, spec: BotSpec, seed: int = 0, overlay: Mapping[str, bytes] | None = None
    ) -> "Engine":
        engine = cls(compile_bot(spec, overlay), seed)
        if engine.meaning is not None:
            engine.matcher()  # So that no turn waits for it.
        return engine

    def matcher(self) -> "Matcher":
        """The bot's examples, ready to be searched by meaning in this process."""
        if self._matcher is None:
            from .meaning.cache import open_matcher

            self._matcher = open_matcher(self, self.run)
        return self._matcher

    def close(self) -> None:
        self.brain.close()

    def problems(self) -> list[Problem]:
        """What the compiler found."""
        return self.brain.problems()

    def lint(self) -> list[Problem]:
        """What the compiler found, and what only a slower look finds."""
        slow = [found for each in self.responders.values() for found in each.lint(self.blank_turn)]
        if self.meaning is not None:
            slow += self.matcher().lint()
        included = self.brain.part("included")
        return sorted({*self.problems(), *(p for p in slow if not is_override(p, included))})

    def blank_turn(self) -> Turn:
        """A new client's turn with no input, for trying rules in."""
        return Turn(
            self, self.stages, ClientRecord(), TurnRequest("", now=0.0, by_meaning=False), []
        )

    def predicates_of(self, record: ClientRecord) -> dict[str, str]:
        """As a rule would read them: with the bot's defaults."""
        return self.brain.defaults | record.predicates

    def normalize(self, text: str) -> list[Sentence]:
        if _is_longer(text, self.limits.input_bytes):
            raise InputTooLong(self.limits.input_bytes)
        if self._reads_whole_input:
            return [self.normalizer.phrase(text)]
        return self.normalizer.sentences(text)

    def run(
        self, record: ClientRecord, request: TurnRequest, earlier: Turn | None = None
    ) -> Outcome:
        """Take a turn without changing `record`, and without waiting.

        Raises NeedsAnswer for an outside call that the request's `answers` lack, and
        RecordTooLarge for predicates that do not fit.
        """
        sentences = request.sentences or self.normalize(request.text)
        turn = Turn(self, self.stages, record, request, sentences)
        if request.predicates:
            turn.update(request.predicates)
            if room_for_history(turn) < 0:
                raise RecordTooLarge(self.limits.record_bytes)
        if earlier is not None:
            turn.follow(earlier)
        change = None
        try:
            responses = self._responses(turn)
            if responses:
                reply, remembered = self._reply(turn, responses)
                change = make_change(turn, (turn.text, remembered))
            else:
                reply = Reply("", False, [], turn.trace or [], actions=turn.actions)
                change = make_change(turn, None) if turn.writes else None
        except (OutOfBudget, RecursionError) as error:
            if turn.met_new_circle():
                return self.run(record, request, turn)
            turn.notes.append(turn.describe_runaway(error))
            del turn.fired[RUNAWAY_RULES_KEPT:]
            turn.form_events = ()
            text = only_text(self.settings.safe_reply)
            reply = Reply(text, True, [text], (turn.trace or [])[:RUNAWAY_RULES_KEPT])
            if request.predicates:
                # The caller's predicates were no part of the runaway.
                kept = Turn(self, self.stages, record, request, sentences)
                kept.update(request.predicates)
                change = make_change(kept, None)
        spent = self.limits.steps - turn.steps
        number = record.turns + 1
        return Outcome(
            reply,
            change,
            number,
            sentences,
            turn.fired,
            turn.notes,
            spent,
            turn.deepest,
            turn.form_events,
        )

    def mismatch(self, rule: Rule, record: ClientRecord, text: str) -> str | None:
        """Why a rule does not match an input, leaving aside the rules that compete with it."""
        turn = Turn(self, self.stages, record, TurnRequest(text), self.normalize(text))
        turn.steps = _STEPS_TO_EXPLAIN
        reasons = [self.responders[rule.language].explain(turn, rule, s) for s in turn.sentences]
        return None if None in reasons else reasons[0]

    def explain(self, rule: Rule, record: ClientRecord, text: str) -> str:
        reason = self.mismatch(rule, record, text)
        return "The rule matches this input." if reason is None else f"No match: {reason}."

    def _responses(self, turn: Turn) -> list[str]:
        """One for each sentence, or for an event. None for an event that gets no words."""
        event, count = turn.request.event, len(turn.sentences)
        if event is not None:
            for responder in self.responders.values():
                if (answer := responder.answer_event(turn, event.lower())) is not None:
                    # A rule that says nothing leaves the history, and so `<that>`, as it is.
                    return [turn.settle(answer)] if answer.strip() or turn.dead_end else []
            return []
        for intercept in self._interceptors:
            if (answer := intercept(turn)) is not None:
                return [turn.settle(answer)] + [""] * (count - 1)
        if count > 1 and (answer := turn.answer_message(turn.text)) is not None:
            return [turn.settle(answer)] + [""] * (count - 1)
        if self.meaning is not None:
            return self.meaning.answer_sentences(turn)
        return [
            "" if turn.has_taken_message else turn.settle(turn.answer(turn.start_sentence(at)))
            for at in range(count)
        ]

    def _reply(self, turn: Turn, responses: list[str]) -> tuple[Reply, str]:
        """The reply, and what the history keeps of it."""
        for finish in self._finishers:
            responses = finish(turn, responses)
        text = responses[0] if len(responses) == 1 else " ".join(filter(None, responses))
        reply = Reply(text, turn.fallback, responses, turn.trace or [], None, [], turn.actions)
        if self.meaning is not None:
            reply.confidence = turn.confidence
            reply.suggestions = list(turn.suggestions) if turn.fallback else []
        limit = self.limits.reply_bytes
        if _is_longer(text, limit):
            raise OutOfBudget(f"a reply of more than {limit} bytes")
        if not text.isascii() and has_markup(text):
            text = render_reply(reply)
        return reply, text


def _overrides(responder: Responder, method: str) -> bool:
    return getattr(type(responder), method) is not getattr(Responder, method)


def _is_longer(text: str, limit: int) -> bool:
    return len(text) * 4 > limit and (
        len(text) > limit or len(text.encode(errors="replace")) > limit
    )
