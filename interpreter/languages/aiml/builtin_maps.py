"""The maps that real bots assume every engine has."""

import re

_INTEGER = re.compile(r"-?\d{1,100}")
_IRREGULAR = dict(
    pair.split("/")
    for pair in (
        "man/men woman/women child/children person/people foot/feet tooth/teeth goose/geese "
        "mouse/mice louse/lice ox/oxen knife/knives wife/wives life/lives leaf/leaves half/halves "
        "wolf/wolves calf/calves loaf/loaves shelf/shelves thief/thieves elf/elves hero/heroes "
        "potato/potatoes tomato/tomatoes echo/echoes bus/buses gas/gases virus/viruses "
        "octopus/octopuses walrus/walruses cactus/cacti crisis/crises quiz/quizzes movie/movies "
        "cookie/cookies zombie/zombies sheep/sheep deer/deer fish/fish moose/moose "
        "series/series species/species news/news"
    ).split()
)
_SINGULAR_OF = {many: one for one, many in _IRREGULAR.items()}


def successor(text: str) -> str | None:
    return str(int(text) + 1) if _INTEGER.fullmatch(text) else None


def predecessor(text: str) -> str | None:
    return str(int(text) - 1) if _INTEGER.fullmatch(text) else None


def plural(text: str) -> str | None:
    word = text.rpartition(" ")[2].lower()
    if word in _IRREGULAR or word in _SINGULAR_OF:
        return _with_last_word(text, _IRREGULAR.get(word, word))
    if re.search("[^aeiou]y$", word):
        return _with_last_word(text, word[:-1] + "ies")
    if word.endswith(("ss", "us", "x", "z", "ch", "sh")):
        return _with_last_word(text, word + "es")
    return _with_last_word(text, word.removesuffix("s") + "s") if word else None


def singular(text: str) -> str | None:
    word = text.rpartition(" ")[2].lower()
    if word in _IRREGULAR or word in _SINGULAR_OF:
        return _with_last_word(text, _SINGULAR_OF.get(word, word))
    if word.endswith("ies") and len(word) > 4:
        return _with_last_word(text, word[:-3] + "y")
    if word.endswith(("sses", "xes", "zzes", "ches", "shes")):
        return _with_last_word(text, word[:-2])
    is_singular = word.endswith(("ss", "us", "is")) or len(word) < 3
    return (text if is_singular else _with_last_word(text, word.removesuffix("s"))) or None


def _with_last_word(text: str, word: str) -> str:
    before, space, old = text.rpartition(" ")
    return before + space + (word.upper() if old.isupper() else old[0] + word[1:])
