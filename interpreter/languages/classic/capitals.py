"""Putting proper nouns and acronyms into their right letter case."""

import re
from collections.abc import Iterable

# An address is one token, so that no name is found inside it.
_TOKEN = re.compile(r"(\w++(?:(?:://|@|\.(?=\w\w))[^\s]*\w)?)")
_LONGEST_NAME = 15


def spellings(proper_nouns: Iterable[str], acronyms: Iterable[str]) -> dict[str, str]:
    """By lower-case form. A name in mixed case, such as McCarthy, stays as it is listed."""
    names = [name.title() if name.isupper() or name.islower() else name for name in proper_nouns]
    names += [acronym.upper() for acronym in acronyms]
    trimmed = ("".join(_TOKEN.split(" ".join(name.split()))[1:-1]) for name in names)
    return {name.lower(): re.sub(r"'S\b", "'s", name) for name in trimmed if name}


class Capitals:
    def __init__(self, spellings: dict[str, str]) -> None:
        self._spellings = spellings
        # For each first word, the most tokens and gaps that a name starting with it has.
        self._lengths: dict[str, int] = {}
        for name in spellings:
            pieces = _TOKEN.split(name)[1:-1] or [name]
            longest = max(len(pieces), self._lengths.get(pieces[0], 0))
            self._lengths[pieces[0]] = min(longest, _LONGEST_NAME)

    def apply(self, text: str) -> str:
        pieces = _TOKEN.split(text)
        at = 1
        while at < len(pieces):
            longest = min(self._lengths.get(pieces[at].lower(), 0), len(pieces) - 1 - at)
            for length in range(longest, 0, -2):
                if name := self._spellings.get("".join(pieces[at : at + length]).lower()):
                    pieces[at : at + length] = [name, *[""] * (length - 1)]
                    break
            at += 2
        return "".join(pieces)
