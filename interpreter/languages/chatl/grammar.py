"""A rough parse of an English sentence: its subject, its tense, and what it asks.

Chat is seldom grammatical, so this looks only for the first clause's subject and verb.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ....knowledge.english.lexicon import Entry
from ....knowledge.english.small_words import PREPOSITIONS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUESTION_MARKS = frozenset("?？؟⁇⁈⁉")
_QUESTION_WORDS = {
    **{word: word.lower() for word in ("WHO", "WHAT", "WHEN", "WHERE", "WHY", "HOW")},
    "WHOM": "who",
    "WHOSE": "who",
    "WHICH": "what",
}
_BE = _words("AM IS ARE WAS WERE")
_HAVE = _words("HAVE HAS HAD")
_AUXILIARIES = _BE | _HAVE | _words("DO DOES DID CAN COULD WILL WOULD SHALL SHOULD MAY MIGHT MUST")
_ONLY_SUBJECTS = _words("I HE SHE WE THEY")
_PRONOUNS = _ONLY_SUBJECTS | _words(
    "YOU IT THERE SOMEONE SOMEBODY SOMETHING ANYONE ANYBODY ANYTHING EVERYONE EVERYBODY "
    "EVERYTHING NOBODY NOTHING"
)
_POINTERS = _words("THIS THAT THESE THOSE")
_DETERMINERS = _POINTERS | _words("A AN THE MY YOUR HIS HER ITS OUR THEIR SOME ANY EVERY EACH ALL")
_OPENERS = _words(
    "AND BUT SO WELL OH OK OKAY HEY HI HELLO YES NO NOW THEN PLEASE YESTERDAY TODAY TOMORROW "
    "TONIGHT IF BECAUSE"
)
# The lexicon has these as nouns too, which would make "old" the subject of "the old dogs bark".
_USUALLY_ADJECTIVES = _words(
    "OLD YOUNG LITTLE SMALL BIG GREAT GOOD BAD POOR RICH WILD FAT BEST FIRST LAST BLACK WHITE BROWN"
)
_PLURALS = _words("PEOPLE POLICE SHEEP FISH DEER")
# "Going to" one of these is a journey, although each can be a verb.
_PLACES = _words("BED CHURCH CLASS COURT HOSPITAL JAIL MARKET SCHOOL TOWN WORK")
_NOTHING = Entry(("",))


class Clause(NamedTuple):
    # The subject is words[start:end]. It is empty if none was found.
    start: int
    end: int
    # Where the verb that carries the tense is, or -1.
    verb: int


class Grammar:
    def __init__(self, words: Sequence[str], entries: Sequence[Entry], mark: str) -> None:
        self._words = words
        self._entries = entries
        self._mark = mark

    @cached_property
    def is_question(self) -> bool:
        if self._mark:
            return not _QUESTION_MARKS.isdisjoint(self._mark)
        return self._word(0) in _QUESTION_WORDS or self._inverted(0) is not None

    @cached_property
    def question_type(self) -> str:
        """Empty for a statement."""
        if not self.is_question:
            return ""
        if self._word(self._opening) in _AUXILIARIES:
            return "yesno"
        return next((_QUESTION_WORDS[w] for w in self._words if w in _QUESTION_WORDS), "yesno")

    @cached_property
    def tense(self) -> str:
        _, subject_end, verb = self.clause
        word, forms = self._word(verb), self._entry(verb).forms
        following = self._skip_adverbs(max(verb + 1, subject_end))
        if word in ("WILL", "SHALL"):
            return "future"
        if word in ("WAS", "WERE", "DID", "HAD"):
            return "past"
        if word in _BE:
            return "future" if self._is_going_to(following) else "present"
        if word in _AUXILIARIES:
            if word not in _HAVE and self._word(following) == "HAVE":
                word, following = "HAVE", self._skip_adverbs(following + 1)
            is_perfect = word in _HAVE and self._word(following) != "GOT"
            return "past" if is_perfect and "past" in self._entry(following).forms else "present"
        # "She put" can only be past, since the present would be "puts".
        is_bare = "base" in forms and self._word(subject_end - 1) in ("HE", "SHE", "IT")
        return "past" if "past" in forms or is_bare else "present"

    @cached_property
    def clause(self) -> Clause:
        start = self._opening
        if self._word(start) in _QUESTION_WORDS:
            return self._asking_clause(start)
        found = self._inverted(start) or self._plain_clause(start)
        # After an opening phrase, as in "last week we met" or "in winter the lake froze".
        for place in range(start + 1, min(start + 6, len(self._words))):
            word = self._words[place]
            if found or (self._entry(start).parts == {"verb"}):
                break
            if word in _PRONOUNS or word in _DETERMINERS or self._word(start) in PREPOSITIONS:
                found = self._plain_clause(place)
        return found or Clause(0, 0, start if "verb" in self._entry(start).parts else -1)

    @cached_property
    def _opening(self) -> int:
        place = 0
        while self._word(place) in _OPENERS or self._entry(place).parts == {"adverb"}:
            if self._word(place) in _PRONOUNS or self._word(place + 1) in _BE - {"ARE", "AM"}:
                # "Today is Monday" has its subject here, but not "so is it late?"
                return place + (self._word(place + 2) in _PRONOUNS | _POINTERS)
            place += 1
        return place

    def _word(self, place: int) -> str:
        return self._words[place] if 0 <= place < len(self._words) else ""

    def _entry(self, place: int) -> Entry:
        return self._entries[place] if 0 <= place < len(self._entries) else _NOTHING

    def _skip_adverbs(self, place: int) -> int:
        while "adverb" in (parts := self._entry(place).parts) and (
            "verb" not in parts or self._word(place) in ("STILL", "EVEN")
        ):
            place += 1
        return place

    def _is_going_to(self, place: int) -> bool:
        is_verb = "base" in self._entry(place + 2).forms and self._word(place + 2) not in _PLACES
        return self._word(place) == "GOING" and self._word(place + 1) == "TO" and is_verb

    def _heads(self, start: int) -> list[int]:
        """Where a noun phrase that starts here could end, shortest first."""
        if self._word(start) in _PRONOUNS:
            return [start + 1]
        ends = [start + 1] if self._word(start) in _POINTERS else []
        place = start
        while self._word(place) in _DETERMINERS:
            place += 1
        for at in range(place, place + 8):
            word, entry = self._word(at), self._entry(at)
            if word in _PRONOUNS or (word in _AUXILIARIES and not start < at == place):
                break
            if word in _USUALLY_ADJECTIVES:
                continue
            if "noun" in entry.parts or not entry.is_known or "gerund" in entry.forms:
                ends.append(at + 1)
            elif "adjective" not in entry.parts and word not in ("S", "AND", "VERY"):
                break
        return ends

    def _plain_clause(self, start: int) -> Clause | None:
        """A subject, and then a verb that agrees with it."""
        agreeing = []
        for end in self._heads(start):
            verb = self._skip_adverbs(end)
            if self._word(verb) in PREPOSITIONS:  # "The cat on the mat sleeps".
                places = map(self._skip_adverbs, self._heads(verb + 1))
                verb = next((place for place in places if self._agrees(start, end, place)), -1)
            if self._word(verb) in _AUXILIARIES:
                return Clause(start, end, verb)
            if self._agrees(start, end, verb) or self._word(start) in _ONLY_SUBJECTS:
                agreeing.append(Clause(start, end, verb))
        return agreeing[0] if agreeing else None

    def _agrees(self, start: int, end: int, verb: int) -> bool:
        head, forms = self._word(end - 1), self._entry(verb).forms
        if self._word(verb) in _AUXILIARIES or "past" in forms:
            return True
        if head in _PRONOUNS:
            return bool(forms & {"base", "third"})
        is_plural = "plural" in self._entry(end - 1).forms or head in _PLURALS
        return ("base" if is_plural or "AND" in self._words[start:end] else "third") in forms

    def _inverted(self, verb: int) -> Clause | None:
        """An auxiliary before its subject: "do you", but not "do it" or "have a nice day"."""
        word = self._word(verb)
        if word not in _AUXILIARIES:
            return None
        start = verb + 1 + (self._word(verb + 1) == "NOT")
        ends = self._heads(start)
        if self._word(start) in _PRONOUNS:
            can_order = word in ("DO", "HAVE", "HAD")
            is_order = can_order and self._word(start) not in _ONLY_SUBJECTS | {"YOU", "THERE"}
            return None if is_order else Clause(start, start + 1, verb)
        if word in _BE:
            if not ends or (ends[0] == len(self._words) and self._word(start) not in _DETERMINERS):
                return None
            nouns = (end for end in ends if "adjective" not in self._entry(end - 1).parts)
            return Clause(start, next(nouns, ends[0]), verb)
        form = "past" if word in _HAVE else "base"
        for end in ends:
            following = self._skip_adverbs(end)
            if form in self._entry(following).forms or self._word(following) == "OF":
                return Clause(start, end, verb)
        return None

    def _asking_clause(self, start: int) -> Clause:
        for place in range(start + 1, min(start + 5, len(self._words))):
            word, forms = self._words[place], self._entries[place].forms
            if word in _AUXILIARIES:
                return self._inverted(place) or Clause(start, place, place)
            if word in _PRONOUNS or word in _DETERMINERS:
                return self._plain_clause(place) or Clause(0, 0, -1)
            is_verb = forms & {"past", "third"} and self._word(place + 1) not in _AUXILIARIES
            if is_verb and self._words[start] != "HOW":
                return Clause(start, place, place)
        return Clause(0, 0, -1)
