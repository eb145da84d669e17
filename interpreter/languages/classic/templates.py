"""Reading a template: its HTML, its blocks and the choices of its random blocks."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...markup.authored_html import from_html
from ...markup.tags import ALLOWED_HTML, CLOSE, END, HIDDEN_HTML, OPEN
from .nodes import Node, Nodes
from .paragraphs import NumberedLine
from .statements import BLOCKS, BadTemplate, StatementReader, Warn

# A noncharacter that encloses a statement's number while the HTML is read.
_SLOT = "\U0001fffe"
_SLOTS = re.compile(f"{_SLOT}([0-9]+){_SLOT}")
_TAG_OR_SLOT = re.compile(f"({OPEN}[^{END}{_SLOT}]*+{_SLOT}[^{END}]*+{END}|{_SLOTS.pattern})")
_HTML = "|".join(
    {*ALLOWED_HTML, *HIDDEN_HTML, *"html head body meta form input blink marquee nobr".split()}
)
# "a < b" and "<srai>" are text.
_NOT_A_TAG = re.compile(rf"<(?!/?(?:{_HTML})(?:/?>|\s[^<>]*+>)|!--[^<]*?-->)", re.IGNORECASE)
# Ends a choice in a random block. It skips the dots of a number, an address or an ellipsis.
_FULL_STOP = re.compile(
    rf"{OPEN}[^{END}]*+{END}|((?<!\.)\.(?![\w.])|(?<=[a-z])\.(?=[A-Z][a-z ])|[。।])"
)
_CLINGS_RIGHT = re.compile(f"(?:{OPEN}[^{END}{OPEN}]*+{END}|[(\\[“‘«¿¡$]|(?<!\\S)[\"'])$")


@dataclass
class _Block:
    name: str
    arguments: Nodes
    line: int
    # For a random block, the choices. For `ifeq`, what comes before and after `elsneq`.
    parts: list[Nodes] = field(default_factory=lambda: [[]])

    def add_text(self, text: str) -> None:
        start = 0
        if self.name.startswith("random"):
            for stop in _FULL_STOP.finditer(text):
                if stop[1]:
                    self.parts[-1] += _text(text[start : stop.start()])
                    self.parts.append([])
                    start = stop.end()
        self.parts[-1] += _text(text[start:])

    def node(self) -> Node:
        if self.name == "ifeq":
            return "ifeq", self.arguments, *[*self.parts, []][:2]
        if self.name == "narration":
            return "narration", self.parts[0]
        return self.name, [choice for choice in self.parts if choice] or [[]]


def read_template(lines: list[NumberedLine], deepest: int, warn: Warn) -> Nodes:
    """Raises BadTemplate."""
    source = "\n".join(text for _, text in lines).replace(_SLOT, "")
    stack = [_Block("", [], 0)]
    for piece in _pieces(
        *StatementReader(source, lines[0][0] if lines else 0, deepest, warn).read()
    ):
        block = stack[-1]
        if isinstance(piece, str):
            block.add_text(piece)
        elif not _marks_a_block(piece):
            block.parts[-1].append(piece)
        elif piece[1] == "endai":
            if len(stack) == 1:
                raise BadTemplate(piece[3], "endai() closes no block")
            stack.pop()
            stack[-1].parts[-1].append(block.node())
        elif piece[1] == "elsneq":
            if block.name != "ifeq" or len(block.parts) > 1:
                raise BadTemplate(piece[3], "elsneq() belongs directly inside ifeq(), once")
            block.parts.append([])
        elif len(stack) > deepest:
            raise BadTemplate(piece[3], f"blocks are nested more than {deepest} deep")
        else:
            stack.append(_Block(*piece[1:]))
    if len(stack) > 1:
        raise BadTemplate(stack[-1].line, f"the {stack[-1].name}() block is not closed by endai()")
    return stack[0].parts[0]


def _marks_a_block(node: Node) -> bool:
    return node[0] == "call" and node[1] in BLOCKS


def _pieces(texts: list[str], statements: Nodes) -> Iterator[str | Node]:
    """The HTML is read in one go, because a statement may stand inside a tag."""
    source = texts[0] + "".join(f"{_SLOT}{at}{_SLOT}{text}" for at, text in enumerate(texts[1:]))
    source = re.sub(r"\s+", " ", _NOT_A_TAG.sub("&lt;", source))
    pieces = _TAG_OR_SLOT.split(from_html(unicodedata.normalize("NFC", source)))
    yield pieces[0]
    for whole, number, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield _tag(whole, statements) if number is None else statements[int(number)]
        yield text


def _tag(tag: str, statements: Nodes) -> Node:
    parts = [
        statements[int(part)] if at % 2 else ("text", part, True, True)
        for at, part in enumerate(_SLOTS.split(tag))
    ]
    if block := next(filter(_marks_a_block, parts), None):
        raise BadTemplate(block[3], f"{block[1]}() cannot stand inside an HTML tag")
    return "tag", parts


def _text(text: str) -> Nodes:
    """Quotation marks, brackets and tags stay as close to a statement as they were written."""
    if not text.strip():
        return []
    clings_left = text[0] == CLOSE or unicodedata.category(text[0]) in ("Po", "Pd", "Pe", "Pf")
    return [("text", " ".join(text.split()), clings_left, bool(_CLINGS_RIGHT.search(text)))]
