"""The folders that a bot takes in with `include`, and that those take in."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import BotError
from .files import BotFiles
from .problems import Problem, did_you_mean
from .settings import SETTINGS_FILE, line_of, settings_of, settings_text

# The kinds of warning that say which of two rules wins.
_CLASHES = ("duplicate", "unreachable", "never fires")


class Included(NamedTuple):
    # The way from the bot to the folder, which stands before its files' names: "../common/".
    prefix: str
    files: BotFiles


def included_folders(bot: BotFiles, read: Callable[[Path], BotFiles]) -> list[Included]:
    """Highest rank first: a folder outranks what it includes, and what is listed after it."""
    # Loading a cached bot does not otherwise need its settings parsed.
    if "include" not in settings_text(bot):
        return []
    root = bot.location.resolve()
    lowest_first: dict[Path, Included] = {}

    def visit(files: BotFiles, trail: list[Path]) -> Included:
        here = trail[-1]
        prefix = "" if here == root else Path(os.path.relpath(here, root)).as_posix() + "/"
        for name in reversed(settings_of(files, prefix).include):
            folder = Path(os.path.realpath(here / name.replace("\\", "/").replace("\0", "")))
            if fault := _fault(name, folder, trail):
                line = line_of(settings_text(files), "include")
                raise BotError(f"{prefix}{SETTINGS_FILE}:{line}: `include` {fault}")
            if folder not in lowest_first:
                lowest_first[folder] = visit(read(folder), [*trail, folder])
        return Included(prefix, files)

    visit(bot, [root])
    return list(reversed(lowest_first.values()))


def _fault(name: str, folder: Path, trail: list[Path]) -> str | None:
    if not trail[-1].is_dir():
        return "works only in a bot that is a folder: unpack this one"
    if folder in trail:
        circle = [*trail[trail.index(folder) :], folder]
        return f"goes in a circle: {' includes '.join(each.name for each in circle)}"
    if any(each.is_relative_to(folder) for each in trail):
        return f"goes in a circle: {name!r} holds the folder that includes it"
    if not os.path.isdir(folder):  # noqa: PTH112 - never raises
        beside = os.listdir(folder.parent) if os.path.isdir(folder.parent) else []  # noqa: PTH112, PTH208
        return f"lists {name!r}, but there is no folder {folder}{did_you_mean(folder.name, beside)}"
    return None


def without_included(files: BotFiles, included: list[Included]) -> BotFiles:
    """A subfolder that is included has that rank, and is not read twice."""
    here = files.location.resolve()
    inner = tuple(
        f"{each.files.location.relative_to(here).as_posix()}/"
        for each in included
        if here in each.files.location.parents
    )
    return files._replace(
        sources=[source for source in files.sources if not source.name.startswith(inner)],
        unopened=tuple(name for name in files.unopened if not name.startswith(inner)),
    )


def prefix_of(file: str, prefixes: Iterable[str]) -> str:
    """That of the included folder that a file is from. Empty for the bot's own."""
    return max(filter(file.startswith, prefixes), key=len, default="")


def is_override(problem: Problem, prefixes: Sequence[str]) -> bool:
    """Whether it only says that a rule has won against one from a folder of lower rank."""
    if not (prefixes and problem.kind in _CLASHES and re.search(r"\w:\d", problem.message)):
        return False
    named = [each for each in prefixes if re.search(rf"[ (]{re.escape(each)}", problem.message)]
    own, rival = prefix_of(problem.file, prefixes), max(named, key=len, default="")
    rank = ["", *prefixes].index
    return own != rival and (problem.kind == "duplicate" or rank(rival) < rank(own))
