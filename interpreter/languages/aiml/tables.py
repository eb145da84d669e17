"""A bot's sets, maps and swaps, each loaded from the brain on first use."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from ....knowledge.english import plurals
from ....knowledge.sources.tables import Tables
from ....normalize import Normalizer, english
from ....normalize.person import swap_person
from ....normalize.substitutions import Substitutions, swapper
from ...brain.compiled import Brain
from .inline_sets import inline_members, word_test
from .patterns import LONGEST_PATTERN, Key, set_key

# The second is Program-Y's name.
BUILT_IN_SETS = ("number", "numeric")
_is_integer = re.compile(r"-?\d{1,100}").fullmatch
# Real bots assume that every engine has these.
BUILT_IN_MAPS: dict[str, Callable[[str], str | None]] = {
    "successor": lambda text: str(int(text) + 1) if _is_integer(text) else None,
    "predecessor": lambda text: str(int(text) - 1) if _is_integer(text) else None,
    "singular": plurals.singular,
    "plural": plurals.plural,
}
_ENGLISH = {"person2": english.PERSON2, "gender": english.GENDER}


def compile_tables(
    tables: Tables, normalizer: Normalizer, put: Callable[[str, object], None]
) -> None:
    for name, members in tables.sets.items():
        put(set_key(name), _starts(members, normalizer))
    for name, pairs in tables.maps.items():
        put(
            f"aiml map {name}", {_map_key(normalizer, key): " ".join(v.split()) for key, v in pairs}
        )
    put("aiml tables", (list(tables.sets), list(tables.maps)))
    put("aiml pronouns", tables.pronouns)


def _starts(members: Iterable[str], normalizer: Normalizer) -> dict[str, bool]:
    """Whether each run of words is a member, or only the start of one."""
    starts: dict[str, bool] = {}
    for words in map(normalizer.words, members):
        if len(words) > LONGEST_PATTERN:
            continue
        for length in range(1, len(words)):
            starts.setdefault(" ".join(words[:length]), False)
        starts[" ".join(words)] = True
    return starts


def _map_key(normalizer: Normalizer, text: str) -> str:
    sentence = normalizer.phrase(text)
    if sentence.spans is not None:
        sentence = normalizer.with_symbols(sentence.text)
    return sentence.normalized or sentence.text


class LoadedTables:
    def __init__(self, brain: Brain, normalizer: Normalizer) -> None:
        self._brain = brain
        self._normalizer = normalizer
        self.set_names, self.map_names = map(frozenset, brain.part("aiml tables"))
        self.pronouns = frozenset(brain.part("aiml pronouns"))
        self._part = cache(brain.part)
        self._set = cache(self._load_set)
        self.substitution = cache(self._substitution)

    def set_ends(self, key: Key, words: list[str], start: int) -> list[int]:
        """Where each member that begins at `start` ends, longest first."""
        starts = self._set(key)
        if not isinstance(starts, dict):
            return [start + 1] if starts(words[start]) else []
        ends = []
        phrase, stop = words[start], start + 1
        while (is_member := starts.get(phrase)) is not None:
            if is_member:
                ends.append(stop)
            if stop == len(words):
                break
            phrase, stop = f"{phrase} {words[stop]}", stop + 1
        return ends[::-1]

    def _load_set(self, key: Key) -> dict[str, bool] | Callable[[str], object]:
        """The starts of its members, or a test for one word."""
        stored: dict[str, bool] | None = self._brain.part(key)
        if stored is not None:
            return stored
        name = key.removeprefix("<set>").removesuffix("</set>")
        if name in BUILT_IN_SETS:
            return str.isdecimal
        return word_test(name) or _starts(inline_members(name), self._normalizer)

    def replaced(self) -> dict[int, int]:
        """For a rule that replaced a duplicate, that duplicate."""
        ids: dict[int, int] = self._part("aiml replaced")
        return ids

    def look_up(self, name: str, key: str) -> str | None:
        value: str | None = None
        if name in self.map_names:
            value = self._part(f"aiml map {name}").get(_map_key(self._normalizer, key))
        return BUILT_IN_MAPS[name](key) if value is None and name in BUILT_IN_MAPS else value

    def _substitution(self, name: str) -> Callable[[str], str]:
        table = self._brain.substitutions.get(name)
        if name == "denormal":
            return Substitutions(table or []).apply
        return (
            swap_person
            if name == "person" and not table
            else swapper(table or _ENGLISH[name]).apply
        )
