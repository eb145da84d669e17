"""Cutting an AIML file into its categories before any XML is parsed.

Each category is then parsed alone, so a broken one costs only itself. A document type never
reaches the parser, so no entity is ever expanded.
"""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ....knowledge.sources.problems import Severity

# Takes a line, a severity, a message and a kind.
Report = Callable[[int, Severity, str, str], None]

_LANDMARK = re.compile(
    r"<(?:!--|!\[CDATA\[|(/?)(?:\w{1,20}:)?(category|topic|learnf?)(?=[\s/>])[^<>]*+>?)", re.I
)
_SECTION_ENDS = {"<!--": "-->", "<![cdata[": "]]>"}
_TOPIC_NAME = re.compile(r"""\bname\s*=\s*(?:"([^"]*)|'([^']*)|([^\s>]+))""", re.I)
_TOPIC_NAME_TAG = re.compile(r"\s*<name>([^<]*)</name>", re.I)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_ROOT_START = re.compile(r"<(?:\w{1,20}:)?aiml[\s>]", re.I)
_ROOT_END = re.compile(r"</(?:\w{1,20}:)?aiml\s*>", re.I)
_RULE_PART = re.compile(r"<(pattern|template)\b", re.I)
_ENTITY = re.compile(r"<!ENTITY\s+(?:%\s+)?([\w.-]+)", re.I)
_TEMPLATE_END = re.compile(r".*</(?:\w+:)?template\s*>", re.I | re.S)
_SAMPLE = re.compile(r"^[ \t]*#![ \t]*(.*\S)", re.MULTILINE)


class Piece(NamedTuple):
    """One category's source."""

    xml: str
    line: int
    topic: str | None
    # Inputs from the `<!-- #! ... -->` comments before it.
    samples: list[str]


def unescaped(value: str) -> str:
    """Not html.unescape alone, which would read the "&copy" of a URL's query as a character."""
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), value)


class Scanner:
    def __init__(self, text: str, report: Report) -> None:
        self._text = text
        self._report = report
        self._counted, self._line = 0, 1
        self._missing_ends: set[str] = set()
        self.entities: set[str] = set()

    def pieces(self) -> Iterator[Piece]:
        text = self._text
        topic, topic_line = None, 0
        samples: list[str] = []
        position = 0
        while landmark := _LANDMARK.search(text, position):
            if landmark.start() - position > 2:
                self._check_between(position, landmark.start())
            is_end, name = landmark[1], (landmark[2] or "").lower()
            position = landmark.end()
            line = self._line_at(landmark.start())
            if not name:
                position = self._skip_section(landmark)
                samples += _SAMPLE.findall(text[landmark.end() : position].removesuffix("-->"))
            elif name == "category" and not is_end:
                position, missing_end = self._category_end(landmark)
                yield Piece(text[landmark.start() : position] + missing_end, line, topic, samples)
                samples = []
            elif name == "topic":
                if topic is not None and not is_end:
                    self._report(topic_line, "warning", "<topic> is not closed", "repaired")
                topic, topic_line = None if is_end else self._topic_name(landmark, line), line
        self._check_between(position, len(text))
        self._check_ending(position)
        if topic is not None:
            self._report(topic_line, "warning", "<topic> is not closed", "repaired")

    def _check_ending(self, position: int) -> None:
        text = self._text
        if text.rfind("<", position) > text.rfind(">"):
            message = "the file ends inside a tag; it seems to be cut short"
            self._report(self._line_at(text.rfind("<")), "error", message, "broken XML")
        elif _ROOT_START.search(text) and not _ROOT_END.search(text, max(0, position - 4096)):
            message = "the file ends without </aiml>; it may be cut short"
            self._report(self._line_at(len(text.rstrip())), "warning", message, "repaired")

    def _line_at(self, position: int) -> int:
        if position >= self._counted:
            self._line += self._text.count("\n", self._counted, position)
        else:
            self._line -= self._text.count("\n", position, self._counted)
        self._counted = position
        return self._line

    def _topic_name(self, start: re.Match[str], line: int) -> str | None:
        tag = start[0]
        name = _TOPIC_NAME.search(tag) or _TOPIC_NAME_TAG.match(self._text, start.end())
        if name is None:
            self._report(line, "warning", "<topic> has no name, so it is ignored", "structure")
        return None if name is None or tag.endswith("/>") else unescaped(name[name.lastindex or 1])

    def _skip_section(self, start: re.Match[str]) -> int:
        """Where a comment or CDATA section ends. One that never does hides nothing."""
        ending = _SECTION_ENDS[start[0].lower()]
        end = -1 if ending in self._missing_ends else self._text.find(ending, start.end())
        if end >= 0:
            return end + len(ending)
        if ending not in self._missing_ends:
            self._missing_ends.add(ending)
            message = f"{start[0]} is never closed by {ending}"
            self._report(self._line_at(start.start()), "error", message, "broken XML")
        return start.end()

    def _category_end(self, start: re.Match[str]) -> tuple[int, str]:
        """Where the category ends, and the end tag to add if the author left it out."""
        text = self._text
        position = start.end()
        if start[0].endswith("/>"):
            return position, ""
        learning = nested = 0
        while landmark := _LANDMARK.search(text, position):
            is_end, name = landmark[1], (landmark[2] or "").lower()
            position = landmark.end() if name else self._skip_section(landmark)
            if name == "category":
                if is_end and not nested:
                    return position, ""
                if not is_end and not learning and not self._is_enclosed(position):
                    break
                nested += -1 if is_end else 1
            elif name.startswith("learn") and not landmark[0].endswith("/>"):
                learning = max(0, learning + (-1 if is_end else 1))
                nested = min(nested, learning)
        stop = landmark.start() if landmark else len(text)
        template = _TEMPLATE_END.match(text, start.end(), stop)
        if template is None:
            return stop, ""
        self._report(
            self._line_at(start.start()), "warning", "<category> is not closed", "repaired"
        )
        return template.end(), "</category>"

    def _is_enclosed(self, position: int) -> bool:
        """Whether a category that starts inside another ends there too."""
        end = _LANDMARK.search(self._text, position)
        after = end and end[1] and _LANDMARK.search(self._text, end.end())
        return bool(after and after[1] and after[2].lower() == "category")

    def _check_between(self, start: int, stop: int) -> None:
        for entity in _ENTITY.finditer(self._text, start, stop):
            self.entities.add(entity[1])
            message = f"the entity {entity[1]!r} is refused: entities are never expanded"
            self._report(self._line_at(entity.start()), "error", message, "broken XML")
        if part := _RULE_PART.search(self._text, start, stop):
            message = f"<{part[1]}> stands outside any <category>, so it is skipped"
            self._report(self._line_at(part.start()), "error", message, "broken XML")
