"""Patterns, as the keys that lead through the trie."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Final

from ....normalize import Normalizer
from ....normalize.words import UNSPACED
from ...rule import event_pattern
from ..language import ANY_WORDS
from .nodes import Nodes, text_of

# A word is its own key. The others start with "_", which no word does. They look like names, so
# Python keeps one copy of each, and a dictionary with only strings for keys is the fastest kind.
Key = str
# DOLLAR is followed by a word, and SETS by a `set_key`.
DOLLAR: Final = "_dollar"
SHARP: Final = "_sharp"
UNDERSCORE: Final = "_underscore"
SETS: Final = "_sets"
CARET: Final = "_caret"
STAR: Final = "_star"

WILDCARDS = {"#": SHARP, "_": UNDERSCORE, "^": CARET, "*": STAR}
ANYTHING: list[Key] = [STAR]
# Bounds the matcher's recursion.
LONGEST_PATTERN: Final = 250

_SIGNS = {key: sign for sign, key in WILDCARDS.items()}
_SPACED = rf"[^\W{UNSPACED}]"
_SIGN = re.compile(rf"(\*|(?<!{_SPACED})[_#^](?!{_SPACED})|(?<!\S)\$(?=[^\W\d]))")
_has_sign = re.compile("[*_#^$]").search
_WRITTEN_KEY = re.compile(r"<set>(.*?)</set>|\S+")


def parse_pattern(
    nodes: Nodes, normalizer: Normalizer, properties: Mapping[str, str], *, symbols: bool = False
) -> list[Key]:
    """With `symbols`, signs such as + and [ are words that the input must have too."""
    keys: list[Key] = []
    for node in nodes:
        if isinstance(node, str):
            for number, part in enumerate(_SIGN.split(node) if _has_sign(node) else [node]):
                if number % 2:
                    keys.append(WILDCARDS.get(part, DOLLAR))
                elif part and not part.isspace():
                    sentence = normalizer.phrase(part)
                    if symbols and sentence.spans is not None:
                        sentence = normalizer.with_symbols(sentence.text)
                    if keys[-1:] == [DOLLAR] and not sentence.words:
                        keys.pop()
                    keys += sentence.words
        elif node[0] == "set":
            keys += SETS, set_key(str(node[1]["name"]))
        elif node[0] == "event":
            keys.append(event_pattern(str(node[1]["name"])))
        elif node[0] == "bot":
            keys += normalizer.words(properties.get(str(node[1]["name"]), ""))
        else:  # What <eval> gave: words, whatever signs they hold.
            keys += normalizer.words(text_of(node[2]) or "")
    return keys


def missing_property(nodes: Nodes, properties: Mapping[str, str]) -> str | None:
    """A property that the pattern needs. Without it, `_ <bot name="name"/>` would take anything."""
    for node in nodes:
        if not isinstance(node, str) and node[0] == "bot":
            name = str(node[1]["name"])
            if not properties.get(name, "").strip():
                return name
    return None


def punctuation_words(text: str) -> list[str]:
    """For a text with no words at all, such as ":-)" or "???"."""
    return [
        character
        for character in text
        if unicodedata.category(character)[0] in "PS" and character != "_"
    ]


def is_symbol(key: Key) -> bool:
    return len(key) == 1 and not key.isalnum()


def is_word(key: Key) -> bool:
    return key[:1] != "_"


def set_key(name: str) -> Key:
    return f"<set>{name}</set>"


def is_catch_all(pattern: list[Key], that: list[Key], topic: list[Key]) -> bool:
    return all(key in _SIGNS for segment in (pattern, that, topic) for key in segment)


def write_pattern(keys: list[Key]) -> str:
    """The form that traces show and learned rules store. `read_pattern` undoes it."""
    words = []
    before: Key = ""
    for key in keys:
        if not is_word(key):
            if key in _SIGNS:
                words.append(_SIGNS[key])
        elif before == DOLLAR:
            words.append(f"${key}")
        else:
            words.append(f"\\{key}" if key in WILDCARDS else key)
        before = key
    return " ".join(words)


def read_pattern(text: str) -> list[Key]:
    keys: list[Key] = []
    for found in _WRITTEN_KEY.finditer(text):
        word = found[0]
        if found[1] is not None:
            keys += SETS, word
        elif len(word) > 1 and word[0] in "$\\":
            keys += (DOLLAR, word[1:]) if word[0] == "$" else (word[1:],)
        else:
            keys.append(WILDCARDS.get(word, word))
    return keys or ANYTHING


def example_of(pattern: str) -> str:
    """A text that a written pattern of words and wildcards matches."""
    least = {"*": ANY_WORDS, "_": ANY_WORDS, "^": "", "#": ""}
    return " ".join(filter(None, [least.get(word, word.lstrip("$\\")) for word in pattern.split()]))
