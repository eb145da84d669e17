"""Swapping first and second person, so that "my" becomes "your"."""

_PAIRS = (
    "i=you|am=are|me=you|my=your|mine=yours|myself=yourself|"
    "i'm=you are|i've=you have|i'll=you will|i'd=you would|"
    "you=me|your=my|yours=mine|yourself=myself|"
    "you're=I am|you've=I have|you'll=I will|you'd=I would"
)
ENGLISH = dict(pair.partition("=")[::2] for pair in _PAIRS.split("|"))

_EDGES = "\"'()[]“”«»:"


class Reflector:
    """In one pass, a word at a time. A key of several words comes before a shorter one."""

    def __init__(self, table: dict[str, str]) -> None:
        self._table = table
        self._lengths: dict[str, int] = {}
        for first, *rest in map(str.split, table):
            self._lengths[first] = max(self._lengths.get(first, 0), 1 + len(rest))

    def reflect(self, text: str) -> str:
        words = text.split()
        reflected = []
        at = 0
        while at < len(words):
            said, taken = words[at], 1
            for length in range(self._lengths.get(said.strip(_EDGES), 0), 0, -1):
                phrase = " ".join(words[at : at + length])
                if (key := phrase.strip(_EDGES)) in self._table:
                    said, taken = phrase.replace(key, self._table[key], 1), length
                    break
            reflected.append(said)
            at += taken
        return " ".join(reflected)
