"""The XML files in which Program D and AIMLbot.NET keep what other engines keep in side files."""

import re
from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath
from typing import NamedTuple

from .encoding import decode
from .files import Source
from .problems import Problem

_PROLOG = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>[]|\[.*?\])*+>)\s*+)*+"
_ROOT = re.compile(
    _PROLOG + r"<(?:\w+:)?"
    r"(root|bots?|programd-startup|properties|predicates|substitutions|sentence-splitters)[\s/>]",
    re.I | re.S,
)
# Program D's names for the tables of substitutions.
_SECTIONS = {"input": "normal", "person": "person", "person2": "person2", "gender": "gender"}
# The settings in which AIMLbot.NET names its other files: each one's usual name, and what it holds.
_NAMED_FILES = {
    "substitutionsfile": ("substitutions.xml", "normal"),
    "personsubstitutionsfile": ("personsubstitutions.xml", "person"),
    "person2substitutionsfile": ("person2substitutions.xml", "person2"),
    "gendersubstitutionsfile": ("gendersubstitutions.xml", "gender"),
    "defaultpredicates": ("defaultpredicates.xml", "defaults"),
    "splittersfile": ("splitters.xml", "splitters"),
}
_DOT_NET_SETTINGS = "settings.xml"
# A regular expression that is only a phrase, perhaps between word boundaries.
_PHRASE = re.compile(r"(\\b)?((?:\\[^\w]|\\s\+?|[^\\\[(){|*+?^$])++)(\\b)?")
_ESCAPE = re.compile(r"\\s\+?|\\(.)")


class Entry(NamedTuple):
    """A row for the table of this kind and name."""

    line: int
    kind: str
    name: str
    row: list[str]


class _Element(NamedTuple):
    line: int
    tag: str
    parent: str
    attributes: dict[str, str]
    texts: list[str]
    # It is, or is inside, a <bot> other than the first that is enabled.
    is_another_bots: bool


class _Document(NamedTuple):
    elements: list[_Element]
    # The line and the cause, if the elements stop short of the end.
    fault: tuple[int, str] | None


class XmlSettings:
    def __init__(self, sources: list[Source], fallback_encoding: str) -> None:
        self._documents = {
            source.name: _parse(decode(source.data, fallback_encoding))
            for source in sources
            if source.path.suffix == ".xml" and _ROOT.match(decode(source.data[:16384]))
        }
        # What each of AIMLbot.NET's files holds.
        self._contents = {_DOT_NET_SETTINGS: "properties", **dict(_NAMED_FILES.values())}
        linked: dict[bool, set[str]] = {True: set(), False: set()}
        for element in (each for found in self._documents.values() for each in found.elements):
            given = element.attributes
            if element.tag == "item" and (named := _NAMED_FILES.get(given.get("name", "").lower())):
                self._contents[_file_name(given.get("value", ""))] = named[1]
            elif "href" in given:
                linked[element.is_another_bots].add(_file_name(given["href"]))
        self._other_bots_files = linked[True] - linked[False]

    def holds(self, source: Source) -> bool:
        document = self._documents.get(source.name)
        if document is None or source.path.name in self._other_bots_files:
            return False
        tags = [element.tag for element in document.elements]
        if tags[:1] == ["root"]:
            return source.path.name in self._contents
        # Java's own XML form of properties has the same root.
        return "entry" not in tags and "category" not in tags

    def listed_files(self, source: Source) -> list[tuple[int, str]]:
        """The globs, with their lines, by which a file says where the bot's AIML is."""
        listed = []
        for line, tag, _, given, texts, is_another_bots in self._documents[source.name].elements:
            if tag == "learn" and not is_another_bots:
                listed.append((line, "".join(texts).strip()))
            elif tag == "item" and given.get("name", "").lower() == "aimldirectory":
                listed.append((line, given.get("value", "") + "/*.aiml"))
        return listed

    def entries(self, source: Source, report: Callable[[Problem], None]) -> Iterator[Entry]:
        elements, fault = self._documents[source.name]
        if fault:
            message = f"{fault[1]}; the rest of the file is not read"
            report(Problem(source.name, fault[0], "error", message, "broken XML"))
        # Program D has read `find` as a regular expression since it has had a namespace.
        has_regexes = any(
            "xmlns" in element.attributes or "\\" in element.attributes.get("find", "")
            for element in elements
        )
        marks = ""
        for element in elements:
            try:
                if element.tag == "item":
                    entries = _dot_net_entries(element, self._contents.get(source.path.name, ""))
                else:
                    entries = _program_d_entries(element, has_regexes)
                for entry in entries:
                    if entry.kind == "splitters":
                        marks += _end_mark(entry.row[0])
                    else:
                        yield entry
            except (KeyError, ValueError) as error:
                cause = f"<{element.tag}> has no {error}" if isinstance(error, KeyError) else error
                message = f"{cause}; it is skipped"
                report(Problem(source.name, element.line, "warning", message, "side file"))
        if marks:
            yield Entry(1, "properties", "", ["sentence-splitters", marks])


def _program_d_entries(element: _Element, has_regexes: bool) -> Iterator[Entry]:
    line, tag, parent, given, texts, is_another_bots = element
    if is_another_bots:
        if tag == "bot" and _is_enabled(given):
            raise ValueError(f"a folder holds one bot, and {given.get('id')!r:.60} is a second")
    elif tag == "property":
        yield Entry(line, "properties", "", [given["name"], given.get("value", "".join(texts))])
    elif tag == "predicate":
        if "default" in given:
            yield Entry(line, "defaults", "", [given["name"], given["default"]])
        if given.get("set-return") == "name":
            yield Entry(line, "pronouns", "", [given["name"]])
    elif tag == "splitter":
        yield Entry(line, "splitters", "", [given["value"].removeprefix("\\")])
    elif tag == "substitute":
        if parent not in _SECTIONS:
            raise ValueError(f"<substitute> stands outside <{'>, <'.join(_SECTIONS)}>")
        pair = [given["find"], given["replace"]]
        yield Entry(
            line, "substitution", _SECTIONS[parent], _phrase(*pair) if has_regexes else pair
        )


def _dot_net_entries(element: _Element, content: str) -> Iterator[Entry]:
    line, given = element.line, element.attributes
    if content == "splitters":
        yield Entry(line, content, "", [given["value"]])
    elif content in ("properties", "defaults"):
        yield Entry(line, content, "", [given["name"], given["value"]])
    elif content:
        yield Entry(line, "substitution", content, _at_edges(given["name"], given["value"]))


def _phrase(expression: str, replacement: str) -> list[str]:
    found = _PHRASE.fullmatch(expression)
    if found is None:
        raise ValueError(f"only a phrase can be replaced, not the expression {expression!r:.60}")
    phrase = _ESCAPE.sub(lambda escape: escape[1] or " ", found[2])
    return _at_edges(phrase, replacement, bool(found[1]), bool(found[3]))


def _at_edges(phrase: str, replacement: str, start: bool = True, end: bool = True) -> list[str]:
    """A table asks for the edge of a word with a space."""
    before, after = " " * (start and phrase[:1].isalnum()), " " * (end and phrase[-1:].isalnum())
    return [before + phrase + after, before + replacement + after]


def _end_mark(written: str) -> str:
    if len(written.strip()) != 1:
        raise ValueError(f"a sentence ends at one character, not at {written!r:.60}")
    return written.strip()


def _file_name(path: str) -> str:
    return PureWindowsPath(path.strip().lower()).name


def _is_enabled(bot: dict[str, str]) -> bool:
    return bot.get("enabled", "true").lower() != "false"


def _parse(text: str) -> _Document:
    from xml.parsers import expat

    parser = expat.ParserCreate()
    elements: list[_Element] = []
    stack = [_Element(0, "", "", {}, [], False)]
    has_bot = False
    # Expat allows nothing before the declaration.
    body = text.lstrip()
    lines_before = text.count("\n", 0, len(text) - len(body))

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal has_bot
        tag, given = name.rpartition(":")[2].lower(), {k.lower(): v for k, v in attributes.items()}
        is_another_bots = stack[-1].is_another_bots
        if tag == "bot":
            is_another_bots = has_bot or not _is_enabled(given)
            has_bot |= not is_another_bots
        line = parser.CurrentLineNumber + lines_before
        stack.append(_Element(line, tag, stack[-1].tag, given, [], is_another_bots))
        elements.append(stack[-1])

    def refuse_entity(name: str, *_: object) -> None:
        raise ValueError(f"the entity {name!r} is refused: entities are never expanded")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda piece: stack[-1].texts.append(piece)
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(body, True)
    except (expat.ExpatError, ValueError) as error:
        cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else str(error)
        return _Document(elements, (parser.CurrentLineNumber + lines_before, cause))
    return _Document(elements, None)
