"""A script in Weizenbaum's notation, as the brain stores it."""

import msgspec

# Part of a decomposition: a number of words (0 for any number), or a list of alternative words.
Term = int | list[str]

NONE = "NONE"


class Reassembly(msgspec.Struct):
    written: str
    # Words, and numbers of parts. With a link, they replace the clause. None: no words at all.
    words: list[str | int] | None = None
    # Without words or a link, it is NEWKEY.
    link: str = ""


class Transformation(msgspec.Struct):
    rule: int
    written: str
    terms: list[Term]
    reassemblies: list[Reassembly]


class KeywordRules(msgspec.Struct):
    file: str
    substitutes: dict[str, str] = {}
    ranks: dict[str, int] = {}
    # A keyword's closing link is its last transformation, and one that matches any clause.
    transformations: dict[str, list[Transformation]] = {}
    memory_keyword: str = ""
    memories: list[Transformation] = []
