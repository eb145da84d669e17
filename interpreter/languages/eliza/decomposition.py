"""Matching a clause against a decomposition, and the hash that picks a memory's rule."""

import re

from ...turn import Turn
from .keywords import Term

# The IBM 7094's six-bit character codes. NUL fills the codes that are not needed.
_HOLLERITH = "0123456789\0='\0\0\0+ABCDEFGHI\0.)\0\0\0-JKLMNOPQR\0$*\0\0\0 /STUVWXYZ\0,(\0\0\0"
_WORD = "[^ ]++ "


class Decomposition:
    """A clause is one string, in which every word is followed by a space."""

    def __init__(self, terms: list[Term]) -> None:
        # Each 0 and the fixed terms after it match as early as they can, and are never tried
        # again: a later place cannot help the next 0. So matching cannot blow up.
        runs = [""]
        for term in terms:
            if term == 0:
                runs.append(f"((?:{_WORD})*?)")
            elif isinstance(term, int):
                runs[-1] += f"((?:{_WORD}){{{term}}})"
            else:
                runs[-1] += f"((?:{'|'.join(map(re.escape, term)) or '(?!)'}) )"
        self._match = re.compile("".join(f"(?>{run})" for run in runs[:-1]) + runs[-1]).fullmatch
        self._weight = 2 + sum(t if isinstance(t, int) else 1 + len(t) // 4 for t in terms)

    def parts(self, turn: Turn, clause: str) -> tuple[str, ...] | None:
        turn.spend(1 + (len(clause) * self._weight >> 8))
        found = self._match(clause)
        return None if found is None else found.groups()


def memory_rule_for(word: str) -> int:
    """Which of the four MEMORY rules to use: the 1966 program's hash of the word's end."""
    packed = 0
    for character in word[(len(word) - 1) // 6 * 6 :].ljust(6):
        code = _HOLLERITH.find(character)
        packed = packed << 6 | (code if code >= 0 else ord(character) & 0o77)
    return (packed % 2**35) ** 2 >> 34 & 3
