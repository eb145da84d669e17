"""Which of a bot's files hold paragraphs, and in what order they load."""

import posixpath
import re
from collections.abc import Iterator

from ....knowledge.sources.encoding import decode
from ....knowledge.sources.files import Source
from ....knowledge.sources.side_files import table_kind
from ..aiml import is_xml

LISTING, PROPER_NOUNS, ACRONYMS = SIDE_FILES = "all_knowledge", "proper-nouns", "acronyms"
_PROSE_SUFFIXES = ("", ".txt", ".text", ".md")
_PAPERWORK = (
    r"(?:read_?me|leeme|(?:un)?licen[cs]es?|copying|copyright|notice|authors|contributing"
    r"|changelog|requirements|constraints|(?:make|docker|proc)file)(?![a-z])"
)


def side_files(sources: list[Source], name: str) -> list[Source]:
    return [source for source in sources if _side_name(source) == name]


def is_written_in_classic(source: Source) -> bool:
    suffix = source.path.suffix
    return suffix == ".alice" or (suffix == ".aiml" and not is_xml(source) and _is_text(source))


def is_prose(source: Source) -> bool:
    """Plain text that is not a side file, a table, or a README or the like."""
    return (
        source.path.suffix in _PROSE_SUFFIXES
        and _side_name(source) not in SIDE_FILES
        and not re.match(_PAPERWORK, source.path.name)
        and not table_kind(source)
        and _is_text(source)
    )


def listed_names(text: str) -> Iterator[tuple[int, str]]:
    """The lines of `all_knowledge` that name files, with their numbers."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield number, line


class FileFinder:
    """Finds a file by what an author calls it, in any case, with or without `knowledge/`."""

    def __init__(self, sources: list[Source]) -> None:
        self._sources = {source.name.lower(): source for source in sources}

    def find(self, name: str, beside: str) -> Source | None:
        for folder in (posixpath.dirname(beside), "", "knowledge"):
            path = posixpath.normpath(posixpath.join(folder, name.strip().replace("\\", "/")))
            if found := self._sources.get(path.lower()):
                return found
        return None


def _side_name(source: Source) -> str:
    return source.path.name.removesuffix(".txt")  # Windows editors add it unasked.


def _is_text(source: Source) -> bool:
    start = decode(source.data[:65536]).strip("\0\x1a \t\n")
    return bool(start) and "\0" not in start
