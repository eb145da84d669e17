"""Finding the files that look like part of a bot, and that nothing has read."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from ...knowledge.sources.choosing import Choice
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.files import Source
from ...knowledge.sources.problems import Problem
from ...knowledge.sources.settings import SETTINGS_FILE
from ..languages.classic.files import is_prose
from ..languages.registry import languages

_BY_SUFFIX = {
    ".rive": "Dinah does not read RiveScript",
    ".top": "Dinah does not read ChatScript, though CHAT-L is like it",
    ".siml": "Dinah does not read SIML",
    ".brn": "it is python-aiml's compiled form, and Dinah needs the AIML",
    **dict.fromkeys(
        (".csv", ".tsv", ".xlsx", ".ods"), "in a folder, a sheet must be named faq.* or *.faq.*"
    ),
}
_DATA_SUFFIXES = frozenset(
    ". .txt .xml .json .yaml .yml .ini .cfg .conf .toml .rdf .script".split()
)
# Where other engines keep a bot's data, and what they call it.
_FOLDERS = frozenset(
    "aiml aimlif categories conf config files lookups maps properties rdf rdfs regex sets storage "
    "substitutions system".split()
)
_TELLING_NAME = re.compile(
    r"propert|predicate|substitut|splitter|start-?up|triple|eliza|doctor"
    r"|(?<![a-z])(?:config|settings|defaults|subs|sets?|maps?|bots?|normal|person|gender)(?![a-z])"
)
# Conversation tests are read by `dinah verify`. Excel keeps a lock file beside an open sheet.
_NOT_THE_BOT = re.compile(r".*\.test\.txt|~\$.*")


def unread_files(choice: Choice, unopened: Collection[str], read: set[str]) -> Iterator[Problem]:
    files = {source.name: source for source in choice.sources} | dict.fromkeys(unopened)
    read_names = {PurePosixPath(name.lower()).name for name in read}
    for name, source in files.items():
        path = PurePosixPath(name.lower())
        # Program AB keeps a copy of each file in this form.
        is_copy = path.name.endswith(".aiml.csv") and path.stem in read_names
        if name in read or is_copy or str(path) == SETTINGS_FILE:
            continue
        if (reason := _why_unread(path, source)) and (reason := choice.left_out.get(name, reason)):
            yield Problem(name, 1, "warning", f"not read: {reason}", "not read")


def looks_like_a_part(name: str) -> bool:
    return _why_unread(PurePosixPath(name.lower()), None) is not None


def _why_unread(path: PurePosixPath, source: Source | None) -> str | None:
    """None for a file that does not look like part of a bot."""
    if _NOT_THE_BOT.fullmatch(path.name):
        return None
    is_empty_xml = source and path.suffix == ".xml" and not source.data
    if is_empty_xml or any(each.reads(path.name) for each in languages().values()):
        return "it is empty, or is not text"
    if path.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[path.suffix]
    if path.name == SETTINGS_FILE:
        return "only the one at the top of the bot counts"
    is_data = (path.suffix or ".") in _DATA_SUFFIXES
    if source and path.suffix in ("", ".txt") and not is_prose(source):
        return None
    has_aiml = source and is_data and "<category" in decode(source.data[:65536]).lower()
    if has_aiml or ".aiml." in path.name:
        return "it seems to be AIML, but its name does not end in .aiml"
    if is_data and (_TELLING_NAME.search(path.stem) or not _FOLDERS.isdisjoint(path.parent.parts)):
        return "no side file has this name and form"
    return None
