"""The plurals of English nouns, by rule, so that an AIML bot needs no word table."""

import re

_PLURALS = dict(
    pair.split("/")
    for pair in (
        "man/men woman/women child/children person/people foot/feet tooth/teeth goose/geese "
        "mouse/mice louse/lice ox/oxen knife/knives wife/wives life/lives leaf/leaves half/halves "
        "wolf/wolves calf/calves loaf/loaves shelf/shelves thief/thieves elf/elves hero/heroes "
        "potato/potatoes tomato/tomatoes echo/echoes bus/buses gas/gases virus/viruses "
        "octopus/octopuses walrus/walruses cactus/cacti crisis/crises quiz/quizzes "
        "sheep/sheep deer/deer fish/fish moose/moose series/series species/species news/news"
    ).split()
)
# These only add an s, though their ending suggests otherwise: a ch said as k, or an e of their own.
_PLURALS |= {
    noun: f"{noun}s"
    for noun in (
        "stomach monarch patriarch matriarch oligarch epoch eunuch loch tech czech niche quiche "
        "avalanche cliche creche psyche brioche cloche tranche axe annexe mousse impasse crevasse "
        "movie cookie zombie calorie brownie prairie rookie selfie smoothie hippie auntie genie "
        "magpie necktie goalie budgie collie bookie birdie freebie pastiche triptych"
    ).split()
}
_SINGULARS = {many: one for one, many in _PLURALS.items()}
# Headache and cache, but not beach or coach.
_ENDS_IN_ACHES = re.compile("(?<![eo])aches$")


def plural(text: str) -> str | None:
    """Of the last word, in its letter case."""
    word = text.rpartition(" ")[2].lower()
    if word in _PLURALS or word in _SINGULARS:
        return _with_last_word(text, _PLURALS.get(word, word))
    if re.search("[^aeiou]y$", word):
        return _with_last_word(text, word[:-1] + "ies")
    if word.endswith(("ss", "us", "x", "z", "ch", "sh")):
        return _with_last_word(text, word + "es")
    return _with_last_word(text, word.removesuffix("s") + "s") if word else None


def singular(text: str) -> str | None:
    word = text.rpartition(" ")[2].lower()
    return (_with_last_word(text, possible_singulars(word)[0]) if word else text) or None


def possible_singulars(word: str) -> list[str]:
    """Of a word in lower case, the likeliest first."""
    if word in _PLURALS or word in _SINGULARS:
        return [_SINGULARS.get(word, word)]
    if not word.endswith("s") or word.endswith("ss") or len(word) < 3:
        return [word]
    if word.endswith(("us", "is")):
        return [word, word[:-1]]
    if word.endswith("ies") and len(word) > 4:
        return [word[:-3] + "y", word[:-1]]
    if word.endswith(("sses", "xes", "zzes", "ches", "shes")) and not _ENDS_IN_ACHES.search(word):
        return [word[:-2], word[:-1]]
    return [word[:-1], word[:-2]] if word.endswith(("ses", "zes", "oes", "ches")) else [word[:-1]]


def _with_last_word(text: str, word: str) -> str:
    before, space, old = text.rpartition(" ")
    return before + space + (word.upper() if old.isupper() else old[0] + word[1:])
