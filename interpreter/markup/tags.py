"""How an author's markup travels inside the strings that templates build.

Tags are spelled with Unicode noncharacters, which are removed from all that a client or a service
says. So only an author can write markup, and `<b>` typed by a client is three characters.

A tag's name is "html:b", "media:button", "oob", or "data:dial" for an element inside `oob`.
"""

import re
from collections.abc import Callable, Mapping
from typing import Final

from ...normalize.words import only_text

OPEN: Final = "\ufdd0"
CLOSE: Final = "\ufdd1"
FIELD: Final = "\ufdd2"
END: Final = "\ufdd3"
# White space that `xml:space="preserve"` keeps from being collapsed.
KEEP_SPACE = str.maketrans(" \n\t", "\ufdd4\ufdd5\ufdd6")
_RESTORE_SPACE = {kept: original for original, kept in KEEP_SPACE.items()}

TAG = re.compile(f"([{OPEN}{CLOSE}][^{END}]*{END})")
has_markup = re.compile("[\ufdd0-\ufdd6]").search

VOID_HTML = frozenset("br hr img wbr".split())
BLOCK_HTML = frozenset(
    "blockquote br caption center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p pre table tr ul".split()
)
ALLOWED_HTML = (VOID_HTML | BLOCK_HTML).union(
    "a abbr b big cite code del em font i ins kbd mark q s small span strike strong sub sup "
    "tbody td tfoot th thead tt u".split()
)
# Neither these nor their content are shown.
HIDDEN_HTML = frozenset("applet embed iframe noscript object script style svg".split())

_SPACES = re.compile("  +")


def opening(name: str, attributes: Mapping[str, str] | None = None) -> str:
    fields = [only_text(field) for pair in (attributes or {}).items() for field in pair]
    return OPEN + FIELD.join([name, *fields]) + END


def closing(name: str) -> str:
    return CLOSE + name + END


def collapse(text: str) -> str:
    return (_SPACES.sub(" ", text) if "  " in text else text).strip()


def restore_space(text: str) -> str:
    return text if text.isascii() else text.translate(_RESTORE_SPACE)


def map_text(text: str, change: Callable[[str], str]) -> str:
    """Change the text between the tags."""
    if OPEN not in text and CLOSE not in text:
        return change(text)
    pieces = TAG.split(text)
    pieces[::2] = [change(piece) for piece in pieces[::2]]
    return "".join(pieces)
