"""Mending the slips in a category's XML that have only one meaning."""

import html
import re
from html.entities import html5

from ....normalize.words import only_text
from ...markup.tags import VOID_HTML
from .scanner import Piece, unescaped

_SLIP = re.compile(
    r"(?P<section><!--|<!\[CDATA\[)"
    r"|<(?P<end>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<rest>(?:[\s/][^<>]*+)?)>"
    r"|&(?P<entity>#?\w{1,32};)?|<(?!\?)|\]\]>|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
)
# A script is not XML, and is never run.
_SCRIPT = re.compile(r"(<(javascript|script)\b[^<>]*+(?<!/)>)(.*?)(</\2\s*>|\Z)", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([^\W\d][\w:.-]*+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
_PARAGRAPH_TAG = re.compile(r"<(/?)p(?:\s[^<>]*+)?(?<!/)>", re.I)
_XML_ENTITIES = ("amp;", "lt;", "gt;", "quot;", "apos;")


class BrokenXml(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Repairs:
    """A category's XML with its slips mended, line for line, and what was done."""

    def __init__(self, piece: Piece, entities: set[str]) -> None:
        self.made: list[tuple[int, str]] = []
        self._entities = entities
        self._line = piece.line
        # HTML lets a paragraph go unclosed. Then each of its tags only marks a break.
        ends = _PARAGRAPH_TAG.findall(piece.xml)
        self._void = VOID_HTML if 2 * ends.count("/") == len(ends) else VOID_HTML | {"p"}
        source, pieces, position = _SCRIPT.sub(_emptied, piece.xml), [], 0
        while slip := _SLIP.search(source, position):
            pieces.append(source[position : slip.start()])
            self._line += pieces[-1].count("\n")
            if slip["section"]:
                ending = "-->" if slip[0] == "<!--" else "]]>"
                end = source.find(ending, slip.end())
                if end < 0:
                    position = slip.start()
                    break
                position = end + len(ending)
                section = source[slip.start() : position]
                # XML forbids "--" inside a comment, which is no reason to lose a rule.
                mended = "<!--" + "\n" * section.count("\n") + "-->" if ending == "-->" else section
            else:
                position, mended = slip.end(), self._mend(slip)
            pieces.append(mended)
            self._line += mended.count("\n")
        self.xml = "".join(pieces) + source[position:]

    def _mend(self, slip: re.Match[str]) -> str:
        if slip["name"]:
            return self._mend_tag(slip)
        entity = slip["entity"] or ""
        if entity in _XML_ENTITIES:
            return slip[0]
        if entity[:-1] in self._entities:
            raise BrokenXml(self._line, f"&{entity} is refused: entities are never expanded")
        if entity in html5 or entity.startswith("#"):
            if entity in html5:
                self._note(f"&{entity} is HTML, not XML; read as the character it names")
            return _escaped(html.unescape(slip[0]))
        if slip[0][0] in "&<":
            self._note(f"a bare {slip[0][0]} is read as text; write {html.escape(slip[0][0])}")
        elif slip[0] != "]]>":
            self._note(f"the control character U+{ord(slip[0]):04X} is left out")
        return _escaped(slip[0])

    def _mend_tag(self, slip: re.Match[str]) -> str:
        name, rest = slip["name"].lower(), slip["rest"].strip()
        lines = "\n" * slip[0].count("\n")
        is_void = name.rpartition(":")[2] in self._void
        if slip["end"]:
            if is_void and name == "p":
                self._note("<p> and </p> do not pair up; each is read as <p/>")
                return f"<p{lines}/>"
            if is_void:
                self._note(f"</{name}> is left out; write <{name}/>")
            return lines if is_void else f"</{name}{lines}>"
        if is_void and not rest.endswith("/"):
            self._note(f"<{name}> is not closed; read as <{name}/>")
        attributes = {}
        for found in _ATTRIBUTE.finditer(rest.removesuffix("/")):
            value = found[2] or found[3] or found[4] or ""
            if found[4] or re.search(r"&(?!#?\w+;)", value):
                self._note(f"the value of {found[1]} needs quotation marks, and &amp; for &")
            attributes[found[1]] = unescaped(value)
        written = "".join(f' {key}="{_escaped(value)}"' for key, value in attributes.items())
        return f"<{name}{written}{lines}{'/' if is_void or rest.endswith('/') else ''}>"

    def _note(self, message: str) -> None:
        if (self._line, message) not in self.made[-5:]:
            self.made.append((self._line, message))


def _emptied(script: re.Match[str]) -> str:
    return script[1] + "\n" * script[3].count("\n") + script[4] if script[4] else script[0]


def _escaped(text: str) -> str:
    return html.escape(re.sub(r"[\n\r\x0b\x0c\x1c-\x1f]", " ", only_text(text)))
