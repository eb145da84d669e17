"""Which files are the bot: those that `files` in bot.toml or a start-up file lists, or else all."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...normalize.words import composed
from ..errors import BotError
from .encoding import DEFAULT_FALLBACK, decode
from .files import BotFiles, Source
from .problems import Problem
from .settings import SETTINGS_FILE, BotSettings, settings_of, settings_text
from .side_files import table_kind
from .xml_settings import XmlSettings

# A start-up file is short. Larger files are not searched for one, which would slow every start.
_START_UP_BYTES = 64 * 1024
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_CATEGORY = re.compile(r"<category[\s>]", re.I)
_LEARNED_FILE = re.compile(r"<learn\s*>\s*+([^<>]++)</learn\s*>", re.I)


class Choice(NamedTuple):
    # The files that a language may take its rules from, in the order in which they load.
    candidates: list[Source]
    # Those of them that a list names.
    listed: list[Source]
    # For each file that a list leaves out, the reason. None if the author needs no telling.
    left_out: dict[str, str | None]
    # The bot's files, less those that `files` excludes.
    sources: list[Source]
    problems: list[Problem]


class _StartUp(NamedTuple):
    source: Source
    # Each with its line.
    globs: list[tuple[int, str]]
    has_rules: bool = False


def choose_files(files: BotFiles) -> Choice:
    settings = _settings(files)
    excluding = [glob[1:] for glob in settings.files if glob.startswith("!")]
    names = (*(source.name for source in files.sources), *files.unopened)
    left_out: dict[str, str | None] = {
        name: None for name in names if any(_fits(name, glob) for glob in excluding)
    }
    sources = [source for source in files.sources if source.name not in left_out]
    choice = Choice(sources, [], left_out, sources, [])
    if globs := [glob for glob in settings.files if not glob.startswith("!")]:
        return _by_setting(choice, globs)
    xml = XmlSettings(sources, settings.encoding or DEFAULT_FALLBACK)
    found = (_start_up(source, xml, settings.encoding) for source in sources)
    return _by_start_up_files(choice, [each for each in found if each])


def _settings(files: BotFiles) -> BotSettings:
    """Parsed only if they bear on the choice, since loading a cached bot does not need them."""
    bears_on_choice = re.search("files|encoding", settings_text(files))
    return settings_of(files) if bears_on_choice else BotSettings()


def _by_setting(choice: Choice, globs: list[str]) -> Choice:
    for glob in globs:
        if not (found := [source for source in choice.sources if _fits(source.name, glob)]):
            message = f"`files` lists {glob!r}, which fits no file that can be read"
            choice.problems.append(Problem(SETTINGS_FILE, 1, "error", message, "missing file"))
        choice.listed.extend(found)
    if not choice.listed:
        raise BotError(f"{SETTINGS_FILE}: {choice.problems[0].message}")
    return _keeping_listed(choice, choice.sources, f"`files` in {SETTINGS_FILE}")


def _by_start_up_files(choice: Choice, start_ups: list[_StartUp]) -> Choice:
    # The folder that each start-up file speaks for, by its name.
    folders: dict[str, str] = {}
    for source, globs, has_rules in sorted(start_ups, key=lambda each: _depth(each.source.name)):
        if not has_rules:
            choice.left_out[source.name] = None
        # A stock set brings a start-up file of its own.
        if source not in choice.listed and any(
            _depth(name) < _depth(source.name) and _is_inside(source.name, folder)
            for name, folder in folders.items()
        ):
            continue
        choice.listed.extend([source] * has_rules)
        reached = []
        for line, glob in globs:
            base, found = _find(glob, source, choice.sources)
            choice.listed.extend(found)
            reached += [base, *(posixpath.dirname(each.name) for each in found)] if found else []
            if not found:
                message = f"this lists {glob!r:.200}, which fits none of the bot's files"
                if len(choice.sources) == 1:
                    raise BotError(f"{source.name}:{line}: {message}: give its folder as the bot")
                choice.problems.append(
                    Problem(source.name, line, "warning", message, "missing file")
                )
        if reached:
            folders[source.name] = posixpath.commonpath([posixpath.dirname(source.name), *reached])
    governed = [
        source
        for source in choice.sources
        if source.path.name.endswith((".aiml", ".xml", ".aiml.csv"))
        and any(_is_inside(source.name, folder) for folder in folders.values())
    ]
    return _keeping_listed(choice, governed, next(iter(folders), "")) if start_ups else choice


def _keeping_listed(choice: Choice, governed: list[Source], lister: str) -> Choice:
    """Of the governed files, keep those that are listed, and what Dinah itself wrote."""
    # A file that is listed twice loads at the later place.
    last_first = {s.name: s for s in reversed(choice.listed) if s.name not in choice.left_out}
    listed = list(reversed(last_first.values()))
    generated = [s for s in governed if s.name not in last_first and s.is_generated]
    for source in governed:
        if source.name not in last_first and source not in generated:
            choice.left_out.setdefault(source.name, f"{lister} does not list it")
    placed = {*last_first, *choice.left_out, *(source.name for source in generated)}
    others = [source for source in choice.sources if source.name not in placed]
    return choice._replace(candidates=[*others, *listed, *generated], listed=listed)


def _start_up(source: Source, xml: XmlSettings, encoding: str) -> _StartUp | None:
    if xml.holds(source):
        globs = xml.listed_files(source)
        return _StartUp(source, globs) if globs else None
    if source.path.suffix not in (".aiml", ".xml") or len(source.data) > _START_UP_BYTES:
        return None
    text = decode(source.data, encoding or DEFAULT_FALLBACK)
    if "<learn" not in text.lower():
        return None
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    globs = [
        (text.count("\n", 0, found.start()) + 1, found[1].strip().replace("&amp;", "&"))
        for found in _LEARNED_FILE.finditer(text)
    ]
    has_rules = not all(map(_LEARNED_FILE.search, _CATEGORY.split(text)[1:]))
    # Any file may have a rule that loads a file on request. That does not make it a list of all.
    if not globs or (has_rules and not re.search("start[-_ ]?up", source.path.stem)):
        return None
    return _StartUp(source, globs, has_rules)


def _find(glob: str, start_up: Source, sources: list[Source]) -> tuple[str, list[Source]]:
    """The folder from which a glob finds files, and those files.

    The engine ran in a folder that nothing records, and the glob may start outside the bot.
    """
    parts = glob.replace("\\", "/").split("/")[-20:]
    others = [source for source in sources if source is not start_up and not table_kind(source)]
    for skipped in range(len(parts)):
        rest = "/".join(parts[skipped:])
        # What is left of a missing folder's glob would fit files that it never meant.
        if skipped and skipped == len(parts) - 1 and "*" in rest and not _is_absolute(glob):
            break
        for depth in range(_depth(start_up.name), -1, -1):
            base = "/".join(start_up.name.split("/")[:depth])
            path = posixpath.join(re.sub(r"([*?[])", r"[\1]", base), rest)
            if found := [source for source in others if _fits(source.name, path)]:
                return base, found
    return "", []


def _fits(name: str, glob: str) -> bool:
    """In any letter case. `*` stays inside one folder, `**` does not, and a folder is its files."""
    parts = composed(name.lower()).split("/")
    reached = {0}
    for wanted in posixpath.normpath(composed(glob.lower()).replace("\\", "/") or "/").split("/"):
        if wanted in ("**", "."):
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(parts) and (parts[at] == wanted or fnmatchcase(parts[at], wanted))
            }
        if not reached:
            return False
    return len(parts) in reached or "*" not in wanted


def _is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\]|\w+:", path))


def _depth(name: str) -> int:
    return name.count("/")


def _is_inside(name: str, folder: str) -> bool:
    return not folder or name.startswith(f"{folder}/")
