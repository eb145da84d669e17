"""Writing AIML in which everything that came from a log stays text."""

import re
from collections.abc import Iterable
from html import escape

_NOT_XML = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_DASHES = re.compile("-(?=-)")

OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<aiml version="2.0">\n'
CLOSING = "</aiml>\n"


def xml_text(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text), quote=False)


def comment(*lines: str) -> str:
    body = "\n     ".join(_NOT_XML.sub(" ", line) for line in lines)
    return f"<!-- {_DASHES.sub('- ', body)} -->\n"


def reduction(target: str) -> str:
    return f"<srai>{xml_text(target)}</srai>"


def category(pattern: str, template: str, samples: Iterable[str] = ()) -> str:
    """`template` is AIML already. `dinah verify` checks the samples."""
    return "".join(comment(f"#! {sample}") for sample in samples) + (
        f"<category>\n  <pattern>{xml_text(pattern)}</pattern>\n"
        f"  <template>{template}</template>\n</category>\n"
    )
