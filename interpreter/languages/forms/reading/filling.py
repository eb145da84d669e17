"""Deciding which slot each value in a message is for."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import partial

from .cues import ADULTS, CHILDREN, Cues
from .dates import first_in_month
from .intents import CHANGE, CORRECTION
from .scan import Mention, Scan
from .times import times_of_number
from .words import FILLER, noun_after, stem, stems, words_of

# A slot and a value for it, which is empty if what was said is no such value.
Option = tuple[str, str]

_NEGATION_BEFORE = re.compile(
    r"(?:(?<!why )\bnot|n't|\bcannot|\binstead of|\brather than|\bexcept|\banything but|\bwithout)"
    r"(?: (?:be|do|make|come|want|need|it|on|at|for|the|a|an|any))* $"
)
_NEGATION_AFTER = re.compile(
    r"(?: \w+)? (?:is no good|is wrong|is too|(?:is|does|will) not|(?:is|does|wo)n't)\b"
)
_FOR = re.compile(r"\bfor (?:(?:just|only|about|around|maybe) )?$")
_HEADS_BEFORE = re.compile(r"\b(?:we(?:'re| are|'ll be| will be)|there(?:'ll| will) be) $")
_LINK = re.compile(r"(?:\b(?:of|is|are|be|to|am)|[:=]) ?$|\b(?:age|aged) $")
_ALTERNATIVE = re.compile(r"\W*(?:or|to|-)\W*")
_FROM = re.compile(r"\bfrom (?:the )?$")
_TO = re.compile(r"(?:\b(?:to|until|till|through)|^ ?-) ?(?:the )?$")
_CLAUSE_END = re.compile(r"[,.;!?]|\b(?:and|but)\b")
# A number of these is for no slot, unless one is named after them.
_UNITS = stems("minute min hour day night week month year time dollar euro pound percent star")


class Filling:
    """`offers` has the readings of each value, of which several mean that it must be asked about.

    `latest` are the slots that the last message to give values filled.
    """

    def __init__(
        self,
        scan: Scan,
        cues: Cues,
        filled: Mapping[str, str],
        asked: str,
        latest: list[str],
        today: date,
    ) -> None:
        self._scan, self._cues, self._filled, self._today = scan, cues, filled, today
        self._asked, self._latest = asked, latest
        self._asked_type = cues.slots[asked].type if asked else ""
        self._is_correction = bool(CORRECTION.search(scan.rest) or CHANGE.search(scan.rest))
        self._is_change = bool(CHANGE.search(scan.rest))
        self.has_only_values = FILLER.issuperset(words_of(scan.rest))
        self._given: dict[str, Mention] = {}
        self._unplaced: list[list[Option]] = []
        # The slots whose present value the message says is wrong.
        self.retracted: list[str] = []

        kept = [mention for mention in scan.mentions if not self._retracts(mention)]
        cued = [(mention, self._cued_slot(mention)) for mention in kept]
        for mention, name in cued:
            if name:
                self._give(name, mention)
        for mention, name in cued:
            if not name:
                self._place(mention)
        self._count_ends_from_beginnings()
        self.offers = [
            [(name, value) for value in self._given[name].values or [""]]
            for name in cues.slots
            if name in self._given
        ] + self._unplaced

    def _slots_for(self, mention: Mention) -> list[str]:
        names = self._cues.of_type(mention.type)
        if mention.type == "choice":
            return [name for name in names if mention.values[0] in self._cues.slots[name].choices]
        return names

    def _retracts(self, mention: Mention) -> bool:
        before, after = self._scan.before(mention), self._scan.after(mention)
        is_replaced = self._is_change and _FROM.search(before) and " to " in after
        if not (is_replaced or _NEGATION_BEFORE.search(before) or _NEGATION_AFTER.match(after)):
            return False
        values = mention.values
        if mention.type == "number" and not noun_after(after, 0):
            values = values + self._as_time(mention)
        holders = [name for name, value in self._filled.items() if value in values]
        self.retracted += [name for name in holders if name in self._latest][:1] or holders[:1]
        return True

    def _cued_slot(self, mention: Mention) -> str | None:
        """The slot that the words around a value name."""
        names, named = self._slots_for(mention), self._cues.named
        before, after = self._scan.before(mention), self._scan.after(mention)
        leading = words_of(_CLAUSE_END.split(before)[-1])[::-1]
        following = words_of(_CLAUSE_END.split(after)[0])
        if mention.type == "number":
            # "2 more adults", "3 large pizzas"
            noun = noun_after(self._scan.whole, mention.end)
            nouns = [noun, noun_after(self._scan.whole, mention.end + len(noun) + 1)]
            if noun and ((name := named(nouns, names)) or noun_after(after, 0)):
                return name
            if following[:2] == ["of", "us"]:
                return self._cues.headcount
            if self._as_time(mention):
                names = names + self._cues.of_type("time")
            is_first = not self._scan.mentions.index(mention)
            return named(leading[: 4 if _LINK.search(before) else is_first], names)
        if len(names) < 2:
            return None
        is_last = mention is self._scan.mentions[-1] or _CLAUSE_END.search(after)
        if name := named(leading + (following[:3] if is_last else []), names):
            return name
        if _FROM.search(before):
            return names[0]
        return names[1] if _TO.search(before) and not self._is_change else None

    def _place(self, mention: Mention) -> None:
        if mention.type == "number" and not self._read_bare_number(mention):
            return
        names = self._slots_for(mention)
        if (earlier := self._continued(mention, names)) or len(names) == 1:
            self._give(earlier or names[0], mention)
            return
        free = [name for name in names if name not in self._given]
        empty = [name for name in free if name not in self._filled]
        corrected = [name for name in self._latest if name in free] if self._is_correction else []
        likely = [name for name in self.retracted if name in free]
        if len(corrected) == 1:
            likely += corrected
        likely += [name for name in free if name == self._asked] + empty
        later = [m for m in self._scan.mentions if m.type == mention.type and m.end > mention.end]
        if likely or (free and len(free) <= 1 + len(later)):
            self._give((likely or free)[0], mention)
        elif free:
            self._unplaced.append([(name, v) for name in free for v in mention.values or [""]])

    def _continued(self, mention: Mention, names: list[str]) -> str | None:
        """The slot of the value just before, in "3 or 4" and "Monday, sorry, Tuesday"."""
        before = self._scan.before(mention)
        if CORRECTION.search(before) or "or" in words_of(before):
            for name, earlier in self._given.items():
                if name in names and earlier.end == mention.start - len(before):
                    return name
        return None

    def _give(self, name: str, mention: Mention) -> None:
        if self._cues.slots[name].type == "time" and mention.type == "number":
            mention.type, mention.values = "time", self._as_time(mention)
        earlier, before = self._given.get(name), self._scan.before(mention)
        if earlier is None or CORRECTION.search(before):
            self._given[name] = mention
        elif self._adds_up(earlier, mention):
            earlier.values = [str(int(earlier.values[0]) + int(mention.values[0]))]
        elif mention.type == "number" or not _TO.search(before):
            shared = [value for value in earlier.values if value in mention.values]
            first, second = sorted((earlier, mention), key=lambda each: each.start)
            earlier.values = shared or first.values + second.values

    def _adds_up(self, *mentions: Mention) -> bool:
        """Two adults and a child are three people."""
        nouns = {stem(noun_after(self._scan.after(each), 0)) for each in mentions}
        are_whole = all(len(each.values) == 1 and each.values[0].isdigit() for each in mentions)
        return are_whole and bool(nouns & ADULTS and nouns & CHILDREN)

    def _as_time(self, mention: Mention) -> list[str]:
        return times_of_number(mention.values[0], self._scan.whole, mention.end)

    def _read_bare_number(self, mention: Mention) -> bool:
        """Whether a number that names no slot is still to be placed. It may change its type."""
        before, after = self._scan.before(mention), self._scan.after(mention)
        cues, asked_type, noun = self._cues, self._asked_type, noun_after(after, 0)
        numbers, times = cues.of_type("number"), cues.of_type("time")
        if before.endswith(("$", "£", "€", "¥", "₹")):
            return asked_type == "number" and self._asked != cues.headcount
        if noun:
            is_known = stem(noun) in _UNITS or cues.named([noun], list(cues.slots))
            return asked_type == "number" and not is_known and not self._has_given("number")
        if self._is_alternative(mention):
            return True
        as_time = self._as_time(mention) if times and not self._has_given("time") else []
        meant_type = self._corrected_type(mention, as_time) or asked_type
        counted = cues.headcount
        if not counted and len(numbers) == 1 and not cues.words[numbers[0]] & _UNITS:
            counted = numbers[0]
        if _FOR.search(before) or _HEADS_BEFORE.search(before):
            is_count_known = not counted or counted in self._filled or counted in self._given
            if not (as_time and meant_type == "time" and is_count_known):
                if counted and counted not in self._given:
                    self._give(counted, mention)
                    return False
                return asked_type == "number" and not self._has_given("number")
        is_clock = bool(re.search(r"\b(?:from|around|about) $", before)) and meant_type != "number"
        if as_time and (meant_type == "time" or is_clock or self._follows_time(mention)):
            mention.type, mention.values = "time", as_time
            return True
        if meant_type == "time" and not self._has_given("time") and self.has_only_values:
            mention.type, mention.values = "time", []
            return True
        if meant_type == "date" and not self._has_given("date"):
            return self.has_only_values and self._read_as_day(mention)
        if meant_type == "either":
            self._unplaced.append(
                [(numbers[0], mention.values[0]), *((times[0], time) for time in as_time)]
            )
            return False
        has_room = any(name not in self._filled and name not in self._given for name in numbers)
        is_listed = self.has_only_values and len(self._scan.mentions) > 1
        return meant_type == "number" or (is_listed and has_room)

    def _corrected_type(self, mention: Mention, as_time: list[str]) -> str:
        """What a bare number replaces in "no, make it three", if anything."""
        slots, filled = self._cues.slots, self._filled
        if self.retracted:
            return slots[self.retracted[0]].type
        leading = words_of(_CLAUSE_END.split(self._scan.before(mention))[-1])
        if not (FILLER.issuperset(leading[-2:]) and (self._is_correction or not self._asked)):
            return ""
        counts = [float(filled[name]) for name in self._cues.of_type("number") if name in filled]
        latest = {slots[name].type: filled[name] for name in self._latest if name in filled}
        if self._asked_type in ("number", "time") and self._asked_type in latest:
            return self._asked_type
        if as_time and "time" in latest and "number" not in latest:
            is_near = any(abs(int(time[:2]) - int(latest["time"][:2])) == 1 for time in as_time)
            if is_near and counts and abs(counts[0] - float(mention.values[0])) > 1:
                return "either"
            if not counts and (is_near or self._asked_type != "number"):
                return "time"
        is_answer = self._asked_type == "time" and not re.match(r"\W*no\b", self._scan.rest)
        return "number" if counts and ("number" in latest or not is_answer) else ""

    def _has_given(self, type: str) -> bool:
        """Whether the message has a value for each slot of a type, these bare numbers aside."""
        if type == "number":
            return self._asked in self._given
        count = sum(mention.type == type for mention in self._scan.mentions)
        return count - len(self.retracted) >= len(self._cues.of_type(type))

    def _is_alternative(self, mention: Mention) -> bool:
        """In "3 or 4 people" and "at 3, sorry, 4", one number is of the other's kind."""
        mentions, scan = self._scan.mentions, self._scan
        at = mentions.index(mention)
        neighbours = [(each, scan.before(mention)) for each in mentions[:at][-1:]]
        neighbours += [(each, scan.after(mention)) for each in mentions[at + 1 : at + 2]]
        for other, between in neighbours:
            is_mended = other.end < mention.end and CORRECTION.search(between)
            name = next((name for name, each in self._given.items() if each is other), None)
            if name and (_ALTERNATIVE.fullmatch(between) or is_mended) and not _FOR.search(between):
                if other.type == "time" and (as_time := self._as_time(mention)):
                    mention.type, mention.values = "time", as_time
                if other.type == mention.type:
                    return True
        return False

    def _follows_time(self, mention: Mention) -> bool:
        """As in "7 tonight" and "tomorrow 1930"."""
        is_clock = len(mention.values[0]) == 4 and self.has_only_values and not self._asked_type
        return is_clock or self._scan.whole.startswith((" tonight", " this evening"), mention.end)

    def _read_as_day(self, mention: Mention) -> bool:
        if not (mention.values[0].isdigit() and len(mention.values[0]) <= 2):
            return False
        mention.type, mention.first_from = "date", partial(first_in_month, int(mention.values[0]))
        mention.values = [day.isoformat() for day in [mention.first_from(self._today)] if day]
        return True

    def _count_ends_from_beginnings(self) -> None:
        """A stay that ends "on Sunday" ends on the Sunday after it begins."""
        for end, beginning in self._cues.beginnings.items():
            mention, given = self._given.get(end), self._given.get(beginning)
            begins = given.values if given else [self._filled.get(beginning, "")]
            if mention and mention.first_from and len(mention.values) == len(begins) == 1:
                first = date.fromisoformat(begins[0]) if begins[0] else None
                if first and (day := mention.first_from(first + timedelta(1))):
                    mention.values = [day.isoformat()]
