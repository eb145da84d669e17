"""English base forms and parts of speech.

The table is lemminflect's, read as data: importing that package would import numpy, which starts
threads. The compiler copies it into the brain in shards, and a turn reads one shard for a word.
"""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import BotError
from .plurals import possible_singulars
from .small_words import FUNCTION_WORDS, PRONOUN_FORMS

_SHARD_LETTERS = 3
_PARTS = {"NOUN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective", "ADV": "adverb"}

# Not the plural of "doe", nor a kind of noun.
_ONLY_VERBS = frozenset("AM ARE BE DO DOES HAVE HAS IS WAS".split())


class Entry(NamedTuple):
    """What a word, in upper case, can be."""

    # The word itself comes first.
    bases: tuple[str, ...]
    # Of noun, verb, adjective and adverb.
    parts: frozenset[str] = frozenset()
    # Of base, third (walks), past (walked, seen), gerund and plural.
    forms: frozenset[str] = frozenset()
    is_known: bool = True


def table_path() -> Path:
    package = find_spec("lemminflect")  # Finds the package without running its code.
    for folder in (package and package.submodule_search_locations) or []:
        if (path := Path(folder, "resources", "lemma_lu.csv.gz")).is_file():
            return path
    raise BotError("CHAT-L needs the word table of the lemminflect package: install it again")


def shards() -> Iterator[tuple[str, str]]:
    """Lines of WORD,PART,BASE/BASE, grouped by the word's first letters."""
    import gzip

    lines = sorted(gzip.decompress(table_path().read_bytes()).decode().upper().splitlines())
    for prefix, group in groupby(lines, lambda line: line[:_SHARD_LETTERS]):
        yield prefix, "\n" + "\n".join(group) + "\n"


def look_up(word: str, read_shard: Callable[[str], str]) -> Entry:
    if word in FUNCTION_WORDS:
        base = PRONOUN_FORMS.get(word, word)
        return Entry((word,) if base == word else (word, base))
    shard = read_shard(f"{word},"[:_SHARD_LETTERS])
    bases, parts, forms = {word: None}, set(), set()
    for line in shard.split(f"\n{word},")[1:]:
        tag, _, listed = line.partition("\n")[0].partition(",")
        part = _PARTS[tag]
        if part != "verb" and word in _ONLY_VERBS:
            continue
        parts.add(part)
        for base in listed.split("/"):
            bases[base] = None
            if part == "verb":
                forms.add(_verb_form(word, base))
            elif part == "noun" and base != word:
                forms.add("plural")
    return Entry(tuple(bases), frozenset(parts), frozenset(forms)) if parts else _guess(word)


def _verb_form(word: str, base: str) -> str:
    if word == base:
        return "base"
    return "gerund" if word.endswith("ING") else "third" if word.endswith("S") else "past"


def _guess(word: str) -> Entry:
    """The regular endings of a word that the table lacks: "chatbots", "googled"."""
    stems: list[str] = []
    forms: tuple[str, ...] = ()
    if word.endswith("S") and not word.endswith("SS"):
        stems, forms = [stem.upper() for stem in possible_singulars(word.lower())], ("plural",)
    elif word.endswith(("ED", "ING")) and len(word) > 5:
        stem, form = (word[:-2], "past") if word.endswith("ED") else (word[:-3], "gerund")
        stems, forms = [stem, stem + "E"], (form,)
        if stem[-1] == stem[-2]:
            stems.append(stem[:-1])
    bases = (word, *(stem for stem in stems if len(stem) > 2 and stem != word))
    return Entry(bases, frozenset(), frozenset(forms), is_known=False)


def fingerprint() -> bytes:
    """Changes when the word table or the installed WordNet does."""
    from .wordnet import find_wordnet

    wordnet = find_wordnet()
    return table_path().read_bytes() + (wordnet.fingerprint() if wordnet else b"")
