"""Writing AIML in which everything that came from a log stays text."""

import re
from collections.abc import Iterable
from html import escape

from ...normalize.words import only_text

_LINE_BREAKS = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_DASHES = re.compile("-(?=-)")

OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<aiml version="2.0">\n'
CLOSING = "</aiml>\n"


def _one_line(text: str) -> str:
    """It loses only what the normalizer would drop, so a sample still has the same words."""
    return _LINE_BREAKS.sub(" ", _REORDERING.sub("", only_text(text)))


def xml_text(text: str) -> str:
    return escape(_one_line(text), quote=False)


def comment(*lines: str) -> str:
    body = "\n     ".join(map(_one_line, lines))
    return f"<!-- {_DASHES.sub('- ', body)} -->\n"


def reduction(target: str) -> str:
    return f"<srai>{xml_text(target)}</srai>"


def category(
    pattern: str, template: str, samples: Iterable[str] = (), that: str = "*", topic: str = "*"
) -> str:
    """`template` is AIML already. `dinah verify` checks the samples."""
    parts = [("pattern", pattern), *(p for p in (("that", that), ("topic", topic)) if p[1] != "*")]
    matched = "".join(f"  <{tag}>{xml_text(text)}</{tag}>\n" for tag, text in parts)
    return "".join(comment(f"#! {sample}") for sample in samples) + (
        f"<category>\n{matched}  <template>{template}</template>\n</category>\n"
    )
