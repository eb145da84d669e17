"""Meaning's part in a turn: after the specific rules, and before the catch-alls."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from ...normalize import Sentence
from ...normalize.words import only_text
from ..context import BotContext
from ..markup.tags import closing, opening
from ..outside import Call, NeedsAnswer
from ..rule import Rule
from ..turn import Stages, Turn
from .verdicts import Candidate, Verdict, matchable

if TYPE_CHECKING:
    from .matcher import Matcher

# Each text costs milliseconds, so a long message or a chain of reductions gets only this many.
_TEXTS_PER_TURN = 8
_QUESTION_MARKS = frozenset("?？؟")
_SECOND_QUESTION = re.compile(
    r" and (?:also )?(?=(?:what|when|where|who|why|how|which|do|does|is|are|can)\b)", re.IGNORECASE
)
_VERDICTS = "meaning verdicts"
# Stands in the trace and the log for "Did you mean…".
DID_YOU_MEAN = Rule(0, "meaning", "(meaning)", 0, "(did you mean)", "*", "*", True, "(meaning):0")


class MeaningStage:
    def __init__(self, bot: BotContext, stages: Stages, matcher: Callable[[], "Matcher"]) -> None:
        self._settings = bot.settings.meaning
        self._brain_path = str(bot.brain.path)
        self._matcher = matcher
        self._catch_alls = stages.later.copy()
        stages.later.insert(0, self._answer_reduction)
        # In a server, verdicts are outside answers, since they come from another process.
        self.is_remote = False

    def answer_sentences(self, turn: Turn) -> list[str]:
        """A response for each sentence. Those that only lead up to an answered one get none."""
        sentences = turn.sentences
        responses = [""] * len(sentences)
        whole = [turn.bot.normalizer.whole(turn.text)] if len(sentences) > 1 else []
        unanswered: list[int] = []
        entries: set[int] = set()
        has_point = False
        for at in range(len(sentences)):
            if turn.has_taken_message:
                return responses
            sentence = turn.start_sentence(at)
            answer = self._answer_specific(turn, sentence)
            if answer is None:
                clauses = _clauses(turn, sentence)
                self._judge(turn, [*whole, *sentences[at:], *clauses])
                answer = self._answer_if_sure(turn, sentence, clauses, entries)
            if answer is None:
                unanswered.append(at)
            else:
                responses[at] = turn.settle(answer)
                has_point = has_point or bool(entries) or _is_question(sentence)

        left = [at for at in unanswered if not self._verdict(turn, sentences[at]).is_aside]
        if has_point:
            left = [at for at in left if _is_question(sentences[at])]
            # In "I have an old export. Will it work?" the statement's answer is the question's.
            best = whole and self._verdict(turn, whole[0]).sure(self._settings.threshold)
            if best and best.entry in entries and sum(map(_is_question, sentences)) == 1:
                left = []
        elif len(unanswered) == len(sentences):
            left = left or unanswered
        # One apology is enough.
        if left and not (turn.has_taken_message or turn.fallback):
            # Sentences that mean little alone may be clear together.
            together = whole if len(unanswered) > 1 and not entries else []
            at = next((at for at in left if _is_question(sentences[at])), left[0])
            sentence = turn.start_sentence(at)
            near = [each for each in (*together, sentence) if self._verdict(turn, each).candidates]
            answer = self._answer_by_meaning(turn, near[0], entries) if near else None
            responses[at] = turn.settle(
                self._catch_all(turn, sentence) if answer is None else answer
            )
        return responses

    def _answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        """A rule that only deflects gives way to a sure answer, or to an earlier apology."""
        checkpoint, had_fallen_back = turn.checkpoint(), turn.fallback
        turn.fallback = False
        answer = turn.answer_specific(sentence)
        deflects, turn.fallback = turn.fallback, turn.fallback or had_fallen_back
        if answer is not None and deflects and not turn.calls:
            self._judge(turn, [sentence])
            if had_fallen_back or self._verdict(turn, sentence).sure(self._settings.threshold):
                turn.undo(checkpoint)
                return None
        return answer

    def _answer_if_sure(
        self, turn: Turn, sentence: Sentence, clauses: list[Sentence], answered: set[int]
    ) -> str | None:
        """Each entry is answered once. A sentence whose clauses are all clear gets them all."""
        for parts in (clauses, [sentence]):
            found = [self._verdict(turn, part).sure(self._settings.threshold) for part in parts]
            by_entry = {best.entry: part for best, part in zip(found, parts, strict=True) if best}
            if parts and len(by_entry) == len(parts):
                answers = [self._fire(turn, by_entry[n]) for n in by_entry if n not in answered]
                answered.update(by_entry)
                return None if None in answers else " ".join(filter(None, answers))
        return None

    def _answer_reduction(self, turn: Turn, sentence: Sentence) -> str | None:
        self._judge(turn, [sentence])
        return self._answer_by_meaning(turn, sentence, set())

    def _answer_by_meaning(self, turn: Turn, sentence: Sentence, answered: set[int]) -> str | None:
        verdict = self._verdict(turn, sentence)
        if verdict.sure(self._settings.threshold) and (answer := self._fire(turn, sentence)):
            return answer
        if not (offered := [each for each in verdict.candidates if each.entry not in answered]):
            return None
        turn.fire(DID_YOU_MEAN, sentence, (), _details(verdict.candidates))
        turn.suggestions = tuple(candidate.wording for candidate in offered)
        buttons = (opening("media:button") + w + closing("media:button") for w in turn.suggestions)
        return only_text(self._settings.did_you_mean) + "".join(buttons)

    def _catch_all(self, turn: Turn, sentence: Sentence) -> str | None:
        answers = (stage(turn, sentence) for stage in self._catch_alls)
        return next((answer for answer in answers if answer is not None), None)

    def _fire(self, turn: Turn, sentence: Sentence) -> str | None:
        """Answer as if the nearest example had been typed."""
        candidates = self._verdict(turn, sentence).candidates
        best, first_step = candidates[0], len(turn.fired)
        answer = turn.answer_specific(turn.bot.normalizer.whole(best.example))
        if answer is not None:
            turn.confidence = min(best.confidence, turn.confidence or 1)
            turn.note(f"by meaning, {best.confidence:.2f}: {best.example!r:.200}")
            for step in (turn.trace or [])[first_step : first_step + 1]:
                step.input = sentence.normalized
                step.details |= _details(candidates)
        return answer

    def _verdict(self, turn: Turn, sentence: Sentence) -> Verdict:
        return turn.scratch.get(_VERDICTS, {}).get(matchable(sentence)) or Verdict()

    def _judge(self, turn: Turn, sentences: list[Sentence]) -> None:
        """Get the verdicts that the turn lacks, all in one call."""
        known: dict[str, Verdict] = turn.scratch.setdefault(_VERDICTS, {})
        new = (text for text in dict.fromkeys(map(matchable, sentences)) if text not in known)
        texts = tuple(new)[: _TEXTS_PER_TURN - len(known)]
        if not (texts and turn.request.by_meaning):
            return
        if self.is_remote:
            call, answers = Call("meaning", self._brain_path, texts, 0), turn.request.answers or {}
            if call not in answers:
                raise NeedsAnswer(call)
            verdicts = msgspec.json.decode(answers[call].text, type=list[Verdict])
        else:
            verdicts = [self._matcher().judge(text) for text in texts]
        known.update(zip(texts, verdicts, strict=True))


def _clauses(turn: Turn, sentence: Sentence) -> list[Sentence]:
    parts = _SECOND_QUESTION.split(sentence.text, 2)
    is_split = len(parts) > 1 and all(" " in part.strip() for part in parts)
    return [turn.bot.normalizer.phrase(part) for part in parts] if is_split else []


def _is_question(sentence: Sentence) -> bool:
    return not _QUESTION_MARKS.isdisjoint(sentence.mark)


def _details(candidates: list[Candidate]) -> dict[str, str]:
    best, *others = candidates
    return {
        "nearest example": best.example,
        "confidence": f"{best.confidence:.2f}",
        "runners-up": "; ".join(f"{c.example} ({c.confidence:.2f})" for c in others) or "none",
    }
