"""The one file that the workbench writes. It only ever adds to it, so edits by hand survive."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.files import BUNDLED
from ..onslaught.authoring import CLOSING, OPENING, category, comment, reduction, xml_text

# Of duplicate rules the last wins, and files load in order of name.
NAME = "zz-workbench.aiml"
FORMAT_VERSION = 1
_EMPTY = (
    OPENING + comment(f"dinah workbench, format {FORMAT_VERSION}. You may edit this.") + CLOSING
)
_MARK = re.compile(r"<!-- dinah workbench, format (\d+)")
_REJECTED = re.compile(r"<!-- rejected draft: (.*?) -->")


class NewRule(msgspec.Struct, frozen=True):
    pattern: str
    # "answer": `text` is the reply. "reduce": it is another input, which gets the reply.
    # "none": it is an input that no answer fits.
    kind: Literal["answer", "reduce", "none"]
    text: str
    samples: tuple[str, ...] = ()

    @property
    def aiml(self) -> str:
        if self.kind == "none":
            return comment(f"out of scope: {self.text}")
        template = xml_text(self.text) if self.kind == "answer" else reduction(self.text)
        return category(self.pattern, template, self.samples)


class RuleFile:
    def __init__(self, bot: Path) -> None:
        self.path = bot / NAME
        # Why it cannot be saved, if it cannot.
        self.obstacle = ""
        if not bot.is_dir():
            self.obstacle = "This bot is one file or a zip, and the workbench saves into a folder."
        elif bot.resolve().is_relative_to(BUNDLED.resolve()):
            self.obstacle = "This bot is part of Dinah, so the workbench does not change it."

    def rejected(self) -> set[str]:
        return set(_REJECTED.findall(self._read()))

    def extended(self, rules: Iterable[NewRule], rejected: Iterable[str] = ()) -> str:
        """The file as it is now, with these added."""
        before, closing, after = self._read().rpartition(CLOSING.strip())
        if not closing:
            raise DinahError(f"{self.path} has lost its closing {CLOSING.strip()}: put it back")
        added = [f"\n{rule.aiml}" for rule in rules]
        added += (comment(f"rejected draft: {pattern}") for pattern in sorted(rejected))
        return "".join([before, *added, closing, after])

    def save(self, rules: Iterable[NewRule], rejected: Iterable[str]) -> None:
        if self.obstacle:
            raise DinahError(f"{self.obstacle} Download the rules instead.")
        content = self.extended(rules, rejected).encode()
        # A server that watches the bot must never see half a file.
        with tempfile.TemporaryDirectory(prefix=".", dir=self.path.parent) as folder:
            draft = Path(folder, NAME)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)

    def _read(self) -> str:
        if not (self.path.is_symlink() or self.path.exists()):
            return _EMPTY
        text = "" if self.path.is_symlink() else decode(self.path.read_bytes())
        if not (mark := _MARK.search(text)):
            raise DinahError(f"{self.path} was not written by the workbench: rename it")
        if int(mark[1]) > FORMAT_VERSION:
            raise DinahError(f"{self.path} is in format {mark[1]}: upgrade Dinah")
        return text
