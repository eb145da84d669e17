"""What a form does with a message."""

import re

from .progress import CHANGE, CONFIRM, SERVICE, Progress
from .reading import intents
from .reading.answers import pick, pick_time, wishes
from .reading.filling import Filling, Option
from .reading.mentions import LONGEST_MESSAGE, scan_message
from .reading.words import FILLER, simplify, words_of

# In a turn's scratch: the form that is waiting for the rest of the bot to answer.
CONSULTING = "forms consulting"
# There too: the rest of the bot took the message as a wish to start that same form.
WANTED_AGAIN = "forms wanted again"

_MISSES = 3
_MOST_QUESTIONS = 4
_STEPS_PER_CHARACTER = 3
# A text slot that is named or asked for in these words takes a question as its value.
_TAKES_QUESTIONS = re.compile(
    r"(?i)message|question|[ei]nquiry|query|comment|note|feedback|problem|issue|help|\bask|\bsay"
    r"|\btell|pass on|about\?"
)
_SHORT_CORRECTION = re.compile(r"\W*(?:no|actually|sorry|oops|wait|oh|make|change)\b.{,50}")


class Listener:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._turn, self._place = progress.turn, progress.place
        self._phrases, self._slots = progress.phrases, progress.slots
        self._asked = self._place.step if self._place.step in self._slots else ""
        self._asked_type = self._slots[self._asked].type if self._asked else ""
        self._has_answered = self._has_retracted = False

    def hear_start(self, *texts: str) -> str:
        """The values in the words that started the form count too."""
        self._progress.begin()
        for text in texts:
            for question in self._questions(text):
                if self._progress.sentence.text not in question and not self._offers_values(
                    question
                ):
                    text = text.replace(question, " ")
            self._progress.accept(self._offers(text))
        return self._progress.go_on()

    def hear(self, text: str) -> str:
        progress, phrases = self._progress, self._phrases
        is_short = len(text) <= LONGEST_MESSAGE
        choices = self._slots[self._asked].choices if self._asked else []
        cancels = is_short and (intents.cancels(text) or intents.is_same(text, phrases.cancel))
        if cancels and not any(intents.is_same(text, choice) for choice in choices):
            return progress.cancel(phrases.cancelled)
        if self._asked_type == "text":
            return self._hear_text(text)
        if not is_short:
            return self._miss(text)
        if name := self._slot_to_change(text):
            self._turn.unset(name)
            progress.forget_doubts(name)
            return progress.go_on()

        events = self._turn.form_events
        statement, offers = self._answer_questions(text)
        if self._turn.form_events is not events:  # Another form has taken over.
            return " ".join(progress.remarks)
        stated = self._offers(statement, retract=True)
        named = {offer[0][0] for offer in stated}
        offers = stated + [offer for offer in offers if offer[0][0] not in named]
        return self._act(statement, self._with_short_answer(statement, offers))

    def _act(self, statement: str, offers: list[list[Option]]) -> str:
        progress, place, before = self._progress, self._place, self._progress.filled
        answer = intents.yes_or_no(statement, self._phrases.yes, self._phrases.no)
        if place.step == SERVICE and (
            intents.retries(statement) or intents.is_same(statement, self._phrases.retry)
        ):
            answer = "yes"
        # A figure that found no slot may be a correction that was not understood.
        is_unread = not offers and any(map(str.isdigit, statement))
        agrees = answer == "yes" and not (is_unread or intents.has_reservation(self._turn.text))
        is_complete = len(before) == len(self._slots)
        if offers:
            has_stored = progress.accept(offers)
            place.misses = 0 if has_stored or place.doubts else place.misses + 1
            if place.misses >= _MISSES:
                return self._ask_again()
            is_unchanged = progress.filled == before and not self._asked
            return progress.go_on(is_confirmed=agrees and is_unchanged)
        if place.doubts and (answer == "no" or intents.is_same(statement, "neither")):
            place.refused.append(place.doubts.pop(0)[0][0])
            return progress.go_on()
        if self._has_retracted or not (self._asked or is_complete):
            return progress.go_on()
        if self._asked:
            return self._miss(statement)
        if place.step == CHANGE:
            is_content = agrees or simplify(statement).startswith("nothing")
            return progress.go_on() if is_content else self._miss(statement)
        if agrees:
            return progress.go_on(is_confirmed=True)
        if answer or intents.CHANGE.search(simplify(statement)):
            place.misses = 0
            return progress.ask(CHANGE)
        return self._miss(statement)

    def _hear_text(self, text: str) -> str:
        progress, slot, filled = self._progress, self._slots[self._asked], self._progress.filled
        if not text:
            return self._miss(text)
        offers = self._offers(text)
        corrections = [offer for offer in offers if offer[0][0] in filled]
        if corrections and _SHORT_CORRECTION.fullmatch(text.lower()):
            progress.accept(corrections)
            return progress.go_on()
        is_repeated = any(text == said for said, _ in self._turn.record.history[-1:])
        if not (is_repeated or _TAKES_QUESTIONS.search(f"{self._asked} {slot.ask}")):
            events = self._turn.form_events
            if self._questions(text) == [text] and self._consult(text, keep_fallback=False):
                is_taken_over = self._turn.form_events is not events
                return " ".join(progress.remarks) if is_taken_over else self._ask_again()
        # A day or a number in free text is seldom meant for a slot. An address is.
        contacts = [
            [(name, value)]
            for (name, value), *others in offers
            if value and not others and name not in filled
            if self._slots[name].type in ("email", "phone")
        ]
        progress.accept([*contacts, [(self._asked, self._turn.take_message())]])
        self._place.misses = 0
        return progress.go_on()

    def _questions(self, text: str) -> list[str]:
        return intents.questions_in(text)[:_MOST_QUESTIONS] if len(text) <= LONGEST_MESSAGE else []

    def _answer_questions(self, text: str) -> tuple[str, list[list[Option]]]:
        """The rest of the message, and the values in questions that the bot cannot answer."""
        offers = []
        for question in self._questions(text):
            if self._offers_values(question):
                continue
            text = text.replace(question, " ")
            mentioned = self._offers(question)
            if not self._consult(question, keep_fallback=not mentioned):
                # "Is there parking on Sunday?" does not move a booking.
                offers += [each for each in mentioned if each[0][0] not in self._progress.filled]
        return text.strip(), offers

    def _offers_values(self, question: str) -> bool:
        """As "Could you make it Friday?" and "The large one?" do."""
        if not intents.is_worded_as_question(question) and self._with_short_answer(question, []):
            return True
        filling = self._fill(question)
        return bool(filling.offers) and (filling.has_only_values or intents.is_request(question))

    def _consult(self, text: str, keep_fallback: bool) -> bool:
        """Let the rest of the bot answer. False if it has nothing worth saying."""
        turn = self._turn
        checkpoint, had_fallen_back = turn.checkpoint(), turn.fallback
        turn.fallback = turn.dead_end = False
        turn.scratch[CONSULTING] = self._place.form
        answer = turn.reduce(text)
        del turn.scratch[CONSULTING]
        if turn.scratch.pop(WANTED_AGAIN, False):
            self._has_answered, keep_fallback = True, False
        if (turn.fallback or not answer) and not keep_fallback:
            turn.undo(checkpoint)
            turn.suggestions = ()
            return False
        self._progress.remarks.append(answer or turn.settle(None))
        self._place.misses += turn.fallback
        turn.fallback |= had_fallen_back
        self._has_answered = True
        return True

    def _fill(self, text: str) -> Filling:
        progress = self._progress
        self._turn.spend(_STEPS_PER_CHARACTER * min(len(text), LONGEST_MESSAGE))
        scan = scan_message(text, progress.form, self._asked, progress.now, progress.date_order)
        today, latest = progress.now.date(), self._place.latest
        return Filling(scan, progress.cues, progress.filled, self._asked, latest, today)

    def _offers(self, text: str, retract: bool = False) -> list[list[Option]]:
        filling = self._fill(text)
        if retract:
            replaced = {name for offer in filling.offers for name, _ in offer}
            self._has_retracted = bool(filling.retracted)
            for name in filling.retracted:
                if name not in replaced:
                    self._turn.unset(name)
        wished = wishes(text, self._progress.cues) if len(text) <= LONGEST_MESSAGE else {}
        return filling.offers + [[wish] for wish in wished.items()]

    def _with_short_answer(self, text: str, offers: list[list[Option]]) -> list[list[Option]]:
        """Add what only makes sense as the answer to the last question: "April", "pm", "yes"."""
        progress, asked = self._progress, self._asked
        named = {name for offer in offers for name, _ in offer}
        if self._place.doubts:
            doubt = self._place.doubts[0]
            at = pick(text, progress.labels(doubt))
            if at is None and asked not in named and self._asked_type == "time":
                at = pick_time(text, [value for name, value in doubt if name == asked])
            if at is not None:
                settled = dict(doubt)
                return [[doubt[at]], *(each for each in offers if each[0][0] not in settled)]
        elif self._asked_type == "choice":
            choices = self._slots[asked].choices
            at = pick(text, choices)
            if at is not None and (asked not in named or intents.is_same(text, choices[at])):
                return [[(asked, choices[at])], *(each for each in offers if each[0][0] != asked)]
        elif self._asked_type == "yes_no" and asked not in named:
            answer = intents.yes_or_no(text, self._phrases.yes, self._phrases.no)
            # The "no" of "no, make it three" is about the three.
            if answer == "yes" or (answer and named.isdisjoint(progress.filled)):
                return [[(asked, answer)], *offers]
        elif self._asked_type == "number" and not offers and intents.says_none(text):
            return [[(asked, "0")]]
        return offers

    def _slot_to_change(self, text: str) -> str | None:
        """The one that "the date is wrong" names, if the message has no new value for it."""
        simple, cues, step = simplify(text), self._progress.cues, self._place.step
        words = words_of(simple)
        is_expected = step == CHANGE or (
            step in (CONFIRM, SERVICE) and len([w for w in words if w not in FILLER]) < 2
        )
        if intents.CHANGE.search(simple) or (is_expected and not self._questions(text)):
            filled = list(self._progress.filled)
            labelled = [name for name in filled if intents.is_same(text, self._slots[name].label)]
            name = next(iter(labelled), None) or cues.named(words, filled)
            if name and not self._offers(text) and (step == CHANGE or "yes" not in words):
                return name
        return None

    def _miss(self, statement: str) -> str:
        progress, events = self._progress, self._turn.form_events
        if not self._has_answered and statement:
            self._consult(statement, keep_fallback=False)
        if self._turn.form_events is not events:
            return " ".join(progress.remarks)
        if not self._has_answered:
            self._place.misses += 1
            if self._place.misses > _MISSES:
                return progress.cancel(self._phrases.gave_up)
            is_figures = any(map(str.isdigit, statement)) and self._asked_type == "phone"
            phrases = self._phrases
            progress.remarks.append(phrases.bad_phone if is_figures else phrases.not_understood)
        return self._ask_again()

    def _ask_again(self) -> str:
        place, progress = self._place, self._progress
        way_out = self._phrases.way_out if place.misses >= _MISSES else ""
        step = place.step if place.doubts else next(iter(place.refused), place.step)
        return progress.ask(step, way_out)
