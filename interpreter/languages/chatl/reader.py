"""Cutting a CHAT-L file into its labelled lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....normalize.words import only_text

RESPONDERS = ("s", "?", "u")
FOLLOW_UPS = tuple("abcdef")
# Also the label of a follow-up to a d: line.
EVENT = "e"
DECLARATIONS = ("topic", "synonym")
LABELS = (*DECLARATIONS, "g", *RESPONDERS, *FOLLOW_UPS)

_LABEL = re.compile(r"\s*(topic|synonym|[a-z?])\s*:(?!//)", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|(?<=[\s)]))#")
_BRACKET = re.compile("[()]")


@dataclass
class LabelledLine:
    """A label and all that belongs to it, which may span several lines of the file."""

    number: int
    # Empty for text that has no label, and for samples that no rule follows.
    label: str
    text: str
    is_indented: bool = False
    # Each with its line number.
    samples: list[tuple[str, int]] = field(default_factory=list)

    def split(self) -> tuple[str, str, str] | None:
        """What stands before, in and after the first parentheses. None if they never close."""
        depth = 0
        start = self.text.find("(")
        for bracket in _BRACKET.finditer(self.text, max(start, 0)):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                end = bracket.end()
                return self.text[:start].strip(), self.text[start:end], self.text[end:].strip()
        return None


def read_lines(source: str) -> Iterator[LabelledLine]:
    line: LabelledLine | None = None
    pieces: list[str] = []
    samples: list[tuple[str, int]] = []
    progress = _Progress("")
    for number, written in enumerate(source.split("\n"), 1):
        written = only_text(written)
        if written.lstrip().startswith("#!"):
            samples.append((written.lstrip()[2:].strip(), number))
        text = _COMMENT.split(written, maxsplit=1)[0]
        if not text.strip():
            continue
        label = _LABEL.match(text)
        if label or line is None or not (text[0].isspace() or progress.is_unfinished):
            if line is not None:
                line.text = " ".join(" ".join(pieces).split())
                yield line
            line, pieces = LabelledLine(number, label[1].lower() if label else "", ""), []
            line.is_indented = text[0].isspace()
            progress = _Progress(line.label)
            text = text[label.end() :] if label else text
            if line.label and line.label not in DECLARATIONS:
                line.samples, samples = samples, []
        pieces.append(text)
        progress.read(text)
    if line is not None:
        line.text = " ".join(" ".join(pieces).split())
        yield line
    if samples:
        yield LabelledLine(samples[0][1], "", "", samples=samples)


class _Progress:
    """Whether a labelled line still lacks the end of its pattern, or its reply."""

    def __init__(self, label: str) -> None:
        self._in_pattern = label in LABELS and label != "g"
        self._lacks_reply = label in LABELS and label not in DECLARATIONS
        self._depth = 0

    @property
    def is_unfinished(self) -> bool:
        return self._in_pattern or self._lacks_reply

    def read(self, text: str) -> None:
        for bracket in _BRACKET.finditer(text if self._in_pattern else ""):
            self._depth += 1 if bracket[0] == "(" else -1
            if self._depth <= 0:
                self._in_pattern, text = False, text[bracket.end() :]
                break
        if not self._in_pattern and text.strip():
            self._lacks_reply = False
