"""The one file that the workbench writes. Whatever it does not replace stays as it was typed."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from html import unescape
from pathlib import Path
from typing import Literal

import msgspec

from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.files import BUNDLED
from ..onslaught.authoring import CLOSING, OPENING, category, comment, reduction, xml_text
from ..verify.checks import CORRECTIONS

NAME = CORRECTIONS
FORMAT_VERSION = 1
_EMPTY = (
    OPENING + comment(f"dinah workbench, format {FORMAT_VERSION}. You may edit this.") + CLOSING
)
_MARK = re.compile(r"<!-- dinah workbench, format (\d+)")
_SAMPLE = r"<!--[ ][#]![ ]((?:(?!-->).)*)[ ]-->"
_ENTRY = re.compile(
    rf"""\n?(?P<samples>(?:{_SAMPLE}\s*)*)
    <category>\s*<pattern>(?P<pattern>[^<]*)</pattern>\s*
    (?:<that>(?P<that>[^<]*)</that>\s*)?(?:<topic>(?P<topic>[^<]*)</topic>\s*)?
    <template>(?:(?P<answer>[^<]*)|<srai>(?P<reduce>[^<]*)</srai>)</template>\s*</category>\n?
    |<!--[ ]out[ ]of[ ]scope:[ ](?P<none>.*?)[ ]-->\n?
    |<!--[ ]rejected[ ]draft:[ ](?P<reject>.*?)[ ]-->\n?
    # A category inside one of these is not the workbench's to change.
    |(?s:<!--.*?-->|<!\[CDATA\[.*?]]>|<topic\s.*?</topic>|<learnf?>.*?</learnf?>)""",
    re.VERBOSE,
)


class Entry(msgspec.Struct, frozen=True):
    """Something in the file."""

    pattern: str
    # "answer": `text` is the reply. "reduce": it is another input, which gets the reply.
    # "none": no answer fits the input in `pattern`. "reject": the pattern is not to be drafted.
    kind: Literal["answer", "reduce", "none", "reject"]
    text: str = ""
    samples: tuple[str, ...] = ()
    that: str = "*"
    topic: str = "*"
    # It stands for the removal of a saved entry.
    removed: bool = False

    @property
    def is_rule(self) -> bool:
        return self.kind in ("answer", "reduce") and not self.removed

    @property
    def aiml(self) -> str:
        if self.kind == "none":
            return comment(f"out of scope: {self.pattern}")
        if self.kind == "reject":
            return comment(f"rejected draft: {self.pattern}")
        template = xml_text(self.text) if self.kind == "answer" else reduction(self.text)
        return "\n" + category(self.pattern, template, self.samples, self.that, self.topic)


def entries_in(content: str) -> list[Entry]:
    """Rules with more than plain text or one reduction are left out."""
    return [entry for _, entry in _find_entries(content)]


def _find_entries(content: str) -> Iterator[tuple[re.Match[str], Entry]]:
    for found in _ENTRY.finditer(content):
        if found["none"] or found["reject"]:
            yield (
                found,
                Entry(found["none"] or found["reject"], "none" if found["none"] else "reject"),
            )
        elif found["pattern"]:
            parts = ("pattern", "answer", "reduce", "that", "topic")
            pattern, answer, target, that, topic = (unescape(found[part] or "") for part in parts)
            samples = tuple(re.findall(_SAMPLE, found["samples"]))
            kind: Literal["answer", "reduce"] = "reduce" if target else "answer"
            yield found, Entry(pattern, kind, target or answer, samples, that or "*", topic or "*")


def revised(content: str, entries: Collection[Entry], key: Callable[[Entry], Hashable]) -> str:
    """With these at the end, in place of those that have their keys."""
    replaced, kept, start = set(map(key, entries)), [], 0
    for found, entry in _find_entries(content):
        if key(entry) in replaced:
            kept.append(content[start : found.start()])
            start = found.end()
    before, closing, after = content[start:].rpartition(CLOSING.strip())
    added = (entry.aiml for entry in entries if not entry.removed)
    return "".join([*kept, before, *added, closing, after])


def without_samples(content: str, samples: Iterable[tuple[str, int]]) -> str:
    """Each comes with the line of its category."""
    lines = content.split("\n")
    for text, line in samples:
        sample = comment(f"#! {text}").strip()
        if holders := [at for at in range(min(line, len(lines)))[-100:] if sample in lines[at]]:
            lines[holders[-1]] = lines[holders[-1]].replace(sample, "").rstrip() or "\0"
    return "\n".join(line for line in lines if line != "\0")


class RuleFile:
    def __init__(self, bot: Path) -> None:
        self.path = bot / NAME
        # Why it cannot be saved, if it cannot.
        self.obstacle = ""
        if not bot.is_dir():
            self.obstacle = "This bot is one file or a zip, and the workbench saves into a folder."
        elif bot.resolve().is_relative_to(BUNDLED.resolve()):
            self.obstacle = "This bot is part of Dinah, so the workbench does not change it."

    def data(self) -> bytes | None:
        if self.path.is_symlink():
            return b""
        return self.path.read_bytes() if self.path.exists() else None

    def read(self) -> str:
        text = _EMPTY if (data := self.data()) is None else decode(data)
        if not (mark := _MARK.search(text)):
            raise DinahError(f"{self.path} was not written by the workbench: rename it")
        if int(mark[1]) > FORMAT_VERSION:
            raise DinahError(f"{self.path} is in format {mark[1]}: upgrade Dinah")
        if CLOSING.strip() not in text:
            raise DinahError(f"{self.path} has lost its closing {CLOSING.strip()}: put it back")
        return text

    def write(self, data: bytes | None) -> None:
        if self.obstacle:
            raise DinahError(f"{self.obstacle} Download the rules instead.")
        if data is None:
            self.path.unlink()
            return
        # A server that watches the bot must never see half a file.
        with tempfile.TemporaryDirectory(prefix=".", dir=self.path.parent) as folder:
            draft = Path(folder, NAME)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
