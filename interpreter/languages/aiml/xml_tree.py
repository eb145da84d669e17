"""Parsing one category's XML into elements, with repairs if it needs them."""

from xml.parsers import expat

from .repairs import BrokenXml, Repairs
from .scanner import Piece, Report

# What a category, its template and a learned category inside add to a template's own depth.
_FRAME_DEPTH = 2


class Element:
    def __init__(self, tag: str, attributes: dict[str, str], line: int) -> None:
        self.tag = tag
        self.attributes = attributes
        self.line = line
        self.children: list[Element | str] = []

    def elements(self) -> "list[Element]":
        return [child for child in self.children if isinstance(child, Element)]


class XmlReader:
    """One expat parser serves category after category, and is replaced only after an error."""

    def __init__(self, deepest: int) -> None:
        self._deepest = deepest
        self._restart()

    def read(self, piece: Piece, entities: set[str], report: Report) -> Element:
        try:
            return self._parse(piece.xml, piece.line)
        except BrokenXml:
            repairs = Repairs(piece, entities)
            element = self._parse(repairs.xml, piece.line)
        for line, message in repairs.made:
            report(line, "warning", message, "repaired")
        return element

    def _restart(self) -> None:
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.Parse("<file>")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        self._stack = [Element("", {}, 0)]
        self._line_offset = 0

    def _parse(self, xml: str, line: int) -> Element:
        self._line_offset = line - self._parser.CurrentLineNumber
        stack = self._stack
        try:
            self._parser.Parse(xml)
            if len(stack) > 1:
                raise BrokenXml(stack[-1].line, f"<{stack[-1].tag}> is not closed")
            found = stack[0].children
            if len(found) != 1 or isinstance(found[0], str):
                raise BrokenXml(line, "the <category> tag is not well formed")
        except expat.ExpatError as error:
            self._restart_after(error, xml, line)
        except BrokenXml:
            self._restart()
            raise
        element = stack[0].children.pop()
        assert isinstance(element, Element)
        return element

    def _restart_after(self, error: expat.ExpatError, xml: str, first_line: int) -> None:
        line, message = error.lineno + self._line_offset, expat.ErrorString(error.code)
        if message == expat.errors.XML_ERROR_TAG_MISMATCH:
            unclosed = self._stack[-1]
            message = f"<{unclosed.tag}> from line {unclosed.line} meets the wrong end tag"
        else:
            lines = xml.split("\n")
            message += f" in {lines[min(line - first_line, len(lines) - 1)].strip()!r:.80}"
        self._restart()
        raise BrokenXml(line, message) from error

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        stack = self._stack
        element = Element(
            tag.lower(), attributes, self._parser.CurrentLineNumber + self._line_offset
        )
        if len(stack) > self._deepest + _FRAME_DEPTH:
            raise BrokenXml(element.line, f"tags are nested more than {self._deepest} deep")
        stack[-1].children.append(element)
        stack.append(element)

    def _end(self, tag: str) -> None:
        self._stack.pop()

    def _text(self, text: str) -> None:
        self._stack[-1].children.append(text)
