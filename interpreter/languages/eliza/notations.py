"""Telling a script by its look, since scripts are published as plain text files."""

import re

from ....knowledge.sources.encoding import decode, filled_lines
from ....knowledge.sources.files import Source
from ....knowledge.sources.side_files import table_kind

HAYDENS_TAGS = ("initial", "final", "quit", "pre", "post", "synon", "key", "decomp", "reasmb")
COMMENT_MARKS = ("#", ";", "//")

_PLAIN_SUFFIXES = ("", ".txt", ".script")
_ENOUGH_TO_TELL = 65536
# A transformation starts with a decomposition, which nearly always holds a 0.
_TRANSFORMATION = re.compile(r"\(\s*+\((?:[^()]{0,200}\s)?0[\s()]")


def is_published_script(source: Source) -> bool:
    if source.path.suffix not in _PLAIN_SUFFIXES or table_kind(source):
        return False
    text = decode(source.data[:_ENOUGH_TO_TELL])
    return is_haydens(text) or _is_weizenbaums(text)


def is_haydens(text: str) -> bool:
    tags = [line.partition(":")[0].rstrip().lower() for line in _lines(text)]
    return ("decomp" in tags or "reasmb" in tags) and _most([tag in HAYDENS_TAGS for tag in tags])


def _is_weizenbaums(text: str) -> bool:
    lines = [line.partition(";")[0].rstrip() for line in _lines(text)]
    are_lists = [line[0] == "(" or line[-1] == ")" for line in lines]
    return _most(are_lists) and bool(_TRANSFORMATION.search(" ".join(lines)))


def _lines(text: str) -> list[str]:
    lines = (line for _, line in filled_lines(text[:_ENOUGH_TO_TELL]))
    return [line for line in lines if not line.startswith(COMMENT_MARKS)]


def _most(lines: list[bool]) -> bool:
    """Prose may quote a few lines of a script."""
    return 2 * sum(lines) > len(lines)
