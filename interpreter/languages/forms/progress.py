"""A client's way through one form: storing values, asking for the next, and ending."""

from typing import Self

import msgspec

from ....logs.record import FormEvent, FormEventKind
from ....normalize import Sentence
from ....normalize.words import only_text
from ...markup.tags import closing, opening
from ...turn import Turn
from . import values
from .form import PLACEHOLDER, CompiledForm
from .reading.cues import Cues
from .reading.filling import Option

PLACE = "forms place"
# What a form may wait for besides a slot.
CONFIRM, CHANGE, SERVICE = "(confirm)", "(change)", "(service)"
_VERSION = 1
_MOST_OPTIONS = 4


class Place(msgspec.Struct):
    """What the client's record holds, besides the slots' predicates."""

    v: int
    form: str
    # When the client last spoke.
    time: float
    step: str = ""
    misses: int = 0
    # The slots that were filled last.
    latest: list[str] = []
    # Slots whose value was refused. One that had an earlier value keeps it meanwhile.
    refused: list[str] = []
    # Ambiguous values. The first is being asked about.
    doubts: list[list[Option]] = []

    @classmethod
    def new(cls, form: str, time: float) -> Self:
        return cls(_VERSION, form, time)

    @classmethod
    def of(cls, turn: Turn) -> Self | None:
        try:
            place = msgspec.convert(state, cls) if (state := turn.get_state(PLACE)) else None
        except msgspec.ValidationError:
            return None
        return place if place and place.v == _VERSION else None


def buttons(*labels: str) -> str:
    return "".join(opening("media:button") + label + closing("media:button") for label in labels)


def fill_in(template: str, **fields: str) -> str:
    return PLACEHOLDER.sub(lambda name: fields.get(name[1], name[0]), template)


class Progress:
    def __init__(self, turn: Turn, compiled: CompiledForm, cues: Cues, place: Place) -> None:
        self.turn, self.compiled, self.cues, self.place = turn, compiled, cues, place
        self.form = compiled.form
        self.slots, self.phrases = self.form.slots, self.form.phrases
        self.now = turn.local_time()
        self.date_order = turn.bot.settings.date_order
        # What is said before the next question.
        self.remarks: list[str] = []
        self._changes: list[str] = []
        # The form may have been edited since the place was stored.
        place.refused = [name for name in place.refused if name in self.slots]
        place.doubts = [
            doubt for doubt in place.doubts if len(doubt) > 1 and all(map(self._is_sound, doubt))
        ]

    @property
    def filled(self) -> dict[str, str]:
        found = ((name, self.turn.get(name, with_default=False)) for name in self.slots)
        return {name: value for name, value in found if value and self._is_sound((name, value))}

    @property
    def sentence(self) -> Sentence:
        """The one being answered. A turn in which lint tries a rule has none."""
        turn = self.turn
        return turn.sentences[turn.position] if turn.sentences else Sentence([], "")

    def begin(self) -> None:
        self._clear()
        self._record("started")

    def accept(self, offers: list[list[Option]]) -> bool:
        """Store what can be stored. True if any value was."""
        stored = []
        for offer in offers:
            options = [(name, values.stored(self.slots[name], value)) for name, value in offer]
            names = {name for name, _ in options}
            self.forget_doubts(*names)
            allowed = self._likeliest([each for each in options if self._refusal(*each) is None])
            if len(allowed) > 1:
                self.place.doubts.append(allowed[:_MOST_OPTIONS])
            elif allowed:
                stored.append(allowed[0][0])
                self._store(*allowed[0])
            else:
                self._refuse(*self._likeliest(options)[-1])
        self.place.latest = stored or self.place.latest
        return bool(stored)

    def forget_doubts(self, *names: str) -> None:
        self.place.doubts = [d for d in self.place.doubts if all(n not in names for n, _ in d)]

    def drop_stale_values(self) -> None:
        """A value can go bad: a day passes, or the check-in moves past the check-out."""
        for name, value in self.filled.items():
            if self._refusal(name, value) is not None:
                self._refuse(name, value)
                self.turn.unset(name)

    def go_on(self, is_confirmed: bool = False) -> str:
        """Ask for what is missing, or else confirm or submit."""
        self.drop_stale_values()
        place, filled = self.place, self.filled
        missing = [doubt[0][0] for doubt in place.doubts] + place.refused
        missing += [name for name in self.slots if name not in filled]
        if missing or not self.form.confirm:
            self.remarks += self._changes
        if missing:
            return self.ask(missing[0])
        return self.ask(CONFIRM) if self.form.confirm and not is_confirmed else self._submit()

    def ask(self, step: str, last_remark: str = "") -> str:
        place = self.place
        self._record("asked", step=step)
        place.step, place.time = step, self.turn.now
        self.turn.set_state(PLACE, msgspec.json.decode(msgspec.json.encode(place)))
        question, labels = self._question(step)
        if last_remark and self.phrases.cancel not in labels:
            labels = [*labels, self.phrases.cancel]
        return self._say(step, f"{question} {last_remark}".strip() + buttons(*labels))

    def cancel(self, phrase: str) -> str:
        self.leave("cancelled")
        return self._say(self.place.step, phrase)

    def leave(self, kind: FormEventKind) -> None:
        self._record(kind)
        self._clear()
        self.turn.set_state(PLACE, None)

    def labels(self, doubt: list[Option]) -> list[str]:
        is_one_slot = len({name for name, _ in doubt}) == 1
        return [
            ("" if is_one_slot else f"{self.slots[name].label}: ") + self._shown(name, value)
            for name, value in doubt
        ]

    def _question(self, step: str) -> tuple[str, list[str]]:
        """With the labels of its buttons."""
        phrases = self.phrases
        if self.place.doubts:
            *first, last = labels = self.labels(self.place.doubts[0])
            return fill_in(phrases.which, first=", ".join(first), last=last), labels
        if step == CONFIRM:
            return self._prompt(self.form.confirm), [phrases.yes, phrases.no]
        if step == CHANGE:
            labels = [slot.label for slot in self.slots.values()]
            return phrases.what_to_change, [*labels, phrases.cancel]
        if step == SERVICE:
            return phrases.retry_or_change, [phrases.retry, phrases.cancel]
        slot = self.slots[step]
        labels = [phrases.yes, phrases.no] if slot.type == "yes_no" else slot.choices
        return self._prompt(slot.ask), labels

    def _submit(self) -> str:
        filled = self.filled
        answer: str | None = ""
        # A turn that is retold was submitted when it was first told.
        is_new = not self.turn.request.retold
        if self.form.service and is_new:
            lines = "\n".join(f"{name}: {value}" for name, value in filled.items())
            answer = self.turn.call_service(self.form.service, lines, own=filled)
        if answer is None:
            self.remarks.append(self._prompt(self.form.failed))
            return self.ask(SERVICE)
        if is_new:
            self._record("finished", filled=filled)
        self.turn.set_state(PLACE, None)
        return self._say("", self._prompt(self.form.done, reply=answer))

    def _say(self, step: str, text: str) -> str:
        rules, turn = self.compiled.step_rules, self.turn
        turn.fire(turn.bot.brain.rule(rules.get(step) or rules[""]), self.sentence)
        return " ".join(filter(None, [*dict.fromkeys(self.remarks), text]))

    def _prompt(self, template: str, **fields: str) -> str:
        """Filled in one pass, so that a value is never read as a placeholder."""
        filled = self.filled
        for name in PLACEHOLDER.findall(template):
            if name in filled:
                fields[name] = self._shown(name, filled[name])
            fields.setdefault(name, only_text(self.turn.get(name) or ""))
        return fill_in(template, **fields)

    def _shown(self, name: str, value: str) -> str:
        return values.shown(self.form, self.slots[name], value, self.date_order)

    def _record(
        self, kind: FormEventKind, step: str = "", filled: dict[str, str] | None = None
    ) -> None:
        event = FormEvent(self.place.form, kind, self.place.step, step, filled or {})
        self.turn.form_events += (event,)

    def _clear(self) -> None:
        for name in self.slots:
            self.turn.unset(name)

    def _store(self, name: str, value: str) -> None:
        if self.filled.get(name, value) != value:
            self._changes.append(fill_in(self.phrases.changed, value=self._shown(name, value)))
        self.turn.set(name, value)
        self.place.refused = [each for each in self.place.refused if each != name]

    def _refuse(self, name: str, value: str) -> None:
        self.remarks.append(self._refusal(name, value) or "")
        self.place.refused = list(dict.fromkeys([name, *self.place.refused]))

    def _is_sound(self, option: Option) -> bool:
        name, value = option
        return name in self.slots and values.is_of_type(self.slots[name], value)

    def _likeliest(self, options: list[Option]) -> list[Option]:
        kept = list(dict.fromkeys(options))
        for name in self.cues.of_type("time"):
            times = [value for each, value in kept if each == name and value]
            if len(times) > 1:
                likely = values.likelier_times(self.slots[name], times, self.filled.get(name))
                kept = [(each, value) for each, value in kept if each != name or value in likely]
        return kept

    def _refusal(self, name: str, value: str) -> str | None:
        slot, phrases = self.slots[name], self.phrases
        if not values.is_of_type(slot, value):
            return str(getattr(phrases, f"bad_{slot.type}", phrases.not_understood))
        least, most = values.limits(slot, self.now)
        least = max(filter(None, [least, self._floor(name)]), default=None)
        is_number = slot.type == "number"
        if least and values.is_before(slot, value, least):
            phrase = phrases.too_low if is_number else phrases.too_early
        elif most and values.is_before(slot, most, value):
            phrase = phrases.too_high if is_number else phrases.too_late
        else:
            return None
        ends = {"min": least, "max": most}
        return fill_in(phrase, **{key: self._shown(name, end) for key, end in ends.items() if end})

    def _floor(self, name: str) -> str | None:
        """The limit that other slots set: a stay ends after it begins, and today is partly over."""
        cues, today = self.cues, self.now.date().isoformat()
        if self.slots[name].type == "date":
            return self.filled.get(cues.beginnings.get(name, ""))
        if cues.of_type("time")[:1] == [name]:
            for day in cues.of_type("date")[:1]:
                if self.filled.get(day) == today == values.limits(self.slots[day], self.now)[0]:
                    return f"{self.now:%H:%M}"
        return None
