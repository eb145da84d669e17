"""Starting forms, handing messages to the one in progress, and offering one after fallbacks."""

import re

import msgspec

from ....logs.record import FormEvent
from ....normalize import Sentence
from ...context import BotContext
from ...rule import Rule
from ...turn import Turn
from ..language import Responder
from .form import CompiledForm
from .listening import CONSULTING, WANTED_AGAIN, Listener
from .progress import CHANGE, CONFIRM, PLACE, SERVICE, Place, Progress, buttons
from .reading import intents
from .reading.cues import Cues
from .reading.mentions import LONGEST_MESSAGE, scan_message
from .reading.scan import TAKEN
from .reading.words import FILLER, simplify, stem, words_of

# In the record: how many fallbacks in a row there were, and the form that the last reply offered.
_FALLBACKS, _OFFERED = "forms fallbacks", "forms offered"
# In a turn's scratch: which sentence started a form.
_STARTED_AT = "forms started at"
_VALUE = re.compile(rf"(?:\b(?:for|on|at|from|to|of) )?{TAKEN}+(?: people\b)?")
_WISH = re.compile(r"\b(?:need|like)\b")
_NO_WISH = re.compile(r"\b(?:not|never|cancel|change|move|booked|had)\b|n't\b")


class FormsResponder(Responder):
    def __init__(self, bot: BotContext) -> None:
        self._brain = bot.brain
        self._forms = msgspec.convert(bot.brain.part("forms"), dict[str, CompiledForm])
        self._cues = {name: Cues(each.form) for name, each in self._forms.items()}
        # By the key of a wording: its form and rule.
        self._starts = {
            key: (name, bot.brain.rule(rule_id))
            for name, each in self._forms.items()
            for key, rule_id in each.start_rules.items()
        }
        gists = [(_gist(rule.body), name, rule) for name, rule in self._starts.values()]
        self._gists = sorted((each for each in gists if each[0]), key=lambda each: -len(each[0]))
        self._offerable = {n: each.form for n, each in self._forms.items() if each.form.offer_after}

    def intercept(self, turn: Turn) -> str | None:
        if offered := turn.get_state(_OFFERED):
            turn.set_state(_OFFERED, None)
            if answer := self._accept_offer(turn, str(offered)):
                return answer
        if not (progress := self._progress(turn)):
            return None
        place, form = progress.place, progress.form
        if turn.now - place.time > form.lapse_minutes * 60:
            progress.leave("lapsed")
            return None
        if intents.restarts(turn.text):
            return self._start(turn, place.form)
        if len(turn.sentences) == 1 and turn.sentences[0].key in self._starts:
            return self.answer_specific(turn, turn.sentences[0])
        if place.step not in (*form.slots, CONFIRM, CHANGE, SERVICE) or (
            place.step == CONFIRM and not form.confirm
        ):
            # The form was edited. What is still to be asked may not be what the client answered.
            return progress.ask(next((s for s in form.slots if s not in progress.filled), CHANGE))
        return Listener(progress).hear(turn.text)

    def answer_specific(self, turn: Turn, sentence: Sentence) -> str | None:
        texts = [turn.text]
        if not (found := self._starts.get(sentence.key)):
            if not (found := self._start_with_values(turn, sentence)):
                return None
            texts += [sentence.text] if turn.depth else []
        name, rule = found
        if turn.scratch.get(CONSULTING) == name:
            turn.scratch[WANTED_AGAIN] = True
            return ""
        if any(event.kind == "started" for event in turn.form_events):
            return ""
        turn.fire(rule, sentence)
        return self._start(turn, name, *texts)

    def answer_message(self, turn: Turn, message: Sentence) -> str | None:
        """A wording may have several sentences."""
        return self.answer_specific(turn, message) if message.key in self._starts else None

    def finish(self, turn: Turn, responses: list[str]) -> list[str]:
        if turn.fallback and not turn.form_events and not turn.calls:
            responses = self._start_without_values(turn) or responses
        if len(responses) > 1 and turn.form_events and _STARTED_AT in turn.scratch:
            responses = self._ending_in_the_question(turn, responses)
        return self._with_offer(turn, responses) if self._offerable else responses

    def explain(self, turn: Turn, rule: Rule, sentence: Sentence) -> str | None:
        if not rule.body:
            return "this is a step of a form, which only a form in progress reaches"
        found = self._starts.get(sentence.key) or self._start_with_values(turn, sentence)
        if found and found[1].id == rule.id:
            return None
        return f"the input is not {rule.body!r}, so only meaning could start this form"

    def _progress(self, turn: Turn) -> Progress | None:
        place = Place.of(turn)
        if place and place.form in self._forms:
            return Progress(turn, self._forms[place.form], self._cues[place.form], place)
        if place:
            turn.form_events += (FormEvent(place.form, "lapsed", place.step),)
            turn.set_state(PLACE, None)
        return None

    def _start(self, turn: Turn, name: str, *texts: str) -> str:
        if earlier := self._progress(turn):
            earlier.leave("cancelled")
        turn.scratch[_STARTED_AT] = turn.position
        progress = Progress(turn, self._forms[name], self._cues[name], Place.new(name, turn.now))
        return Listener(progress).hear_start(*texts)

    def _start_with_values(self, turn: Turn, sentence: Sentence) -> tuple[str, Rule] | None:
        """A wording with values added, as in "book a room for four"."""
        turn.spend(len(sentence.text) // 4)
        gist = _gist(sentence.text)
        for wording, name, rule in self._gists:
            is_wish = wording <= gist and not _NO_WISH.search(" ".join(gist - wording))
            if is_wish and self._without_values(turn, sentence.text, name):
                return name, rule
        return None

    def _start_without_values(self, turn: Turn) -> list[str] | None:
        """Values mislead meaning, so a message that fell back gets another try without them."""
        texts = (self._without_values(turn, turn.text, name) for name in self._forms)
        if not (text := min(filter(None, texts), key=len, default="")) or _NO_WISH.search(text):
            return None
        checkpoint, suggestions, confidence = turn.checkpoint(), turn.suggestions, turn.confidence
        turn.fallback = False
        answer = turn.reduce_sentence(turn.bot.normalizer.whole(text))
        if turn.form_events and not turn.fallback:
            del turn.scratch[_STARTED_AT]
            return [""] * (len(turn.sentences) - 1) + [answer]
        turn.undo(checkpoint)
        turn.suggestions, turn.confidence = suggestions, confidence
        return None

    def _without_values(self, turn: Turn, text: str, name: str) -> str:
        """Empty if the text has none, or only asks about them."""
        if intents.is_worded_as_question(text) and not intents.is_request(text):
            return ""
        form, order = self._forms[name].form, turn.bot.settings.date_order
        scan = scan_message(text, form, "", turn.local_time(), order)
        rest = _VALUE.sub("", scan.rest)
        return rest if scan.mentions and not FILLER.issuperset(words_of(rest)) else ""

    def _ending_in_the_question(self, turn: Turn, responses: list[str]) -> list[str]:
        """The form has read every sentence, so only questions need an answer of their own."""
        at = turn.scratch[_STARTED_AT]
        answers = [
            response
            for place, (response, sentence) in enumerate(
                zip(responses, turn.sentences, strict=True)
            )
            if place != at
            and response
            and intents.is_question(text := sentence.text + sentence.mark)
            if not intents.is_request(text)
        ]
        turn.fallback = turn.fallback and bool(answers)
        return [""] * (len(responses) - len(answers) - 1) + [*answers, responses[at]]

    def _with_offer(self, turn: Turn, responses: list[str]) -> list[str]:
        earlier = turn.get_state(_FALLBACKS, 0)
        count = earlier + 1 if turn.fallback and not turn.get_state(PLACE) else 0
        for name, form in self._offerable.items():
            if count >= form.offer_after:
                count = 0
                turn.set_state(_OFFERED, name)
                offer = form.phrases.offer + buttons(form.start[0])
                responses = [*responses[:-1], f"{responses[-1]} {offer}".strip()]
        if count != earlier:
            turn.set_state(_FALLBACKS, count or None)
        return responses

    def _accept_offer(self, turn: Turn, name: str) -> str | None:
        if name not in self._forms or len(turn.sentences) > 1 or intents.is_question(turn.text):
            return None
        phrases = self._forms[name].form.phrases
        answer = intents.yes_or_no(turn.text, phrases.yes, phrases.no)
        if answer is None or len(turn.sentences[0].words) > 4:
            return None
        return self._start(turn, name) if answer == "yes" else phrases.declined or None


def _gist(text: str) -> frozenset[str]:
    """The words that say what is wanted."""
    words = words_of(_WISH.sub("want", simplify(text[:LONGEST_MESSAGE])))
    return frozenset(
        word if _NO_WISH.search(word) else stem(word)
        for word in words
        if word in ("not", "make") or word not in FILLER
    )
