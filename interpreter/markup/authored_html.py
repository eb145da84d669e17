"""Reading the HTML that an author wrote in running text."""

import re
from html import escape
from html.parser import HTMLParser

from ...normalize.words import only_text
from .tags import closing, opening

# Each makes the parser raise: a bad "<![", and a reference with thousands of digits.
_UNREADABLE = re.compile(r"<(?=!\[)|&(?=#\d{32})")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(opening(f"html:{tag}", {key: value or "" for key, value in attrs}))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(closing(f"html:{tag}"))

    def handle_data(self, data: str) -> None:
        self.pieces.append(only_text(data))


def from_html(source: str) -> str:
    """The text with its tags as markup and its entities read. Tags need not be balanced."""
    if "<" not in source and "&" not in source:
        return source
    reader = _Reader()
    reader.feed(_UNREADABLE.sub(lambda sign: escape(sign[0]), only_text(source)))
    reader.close()
    return "".join(reader.pieces)
