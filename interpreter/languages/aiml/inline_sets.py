"""Program-Y's `<iset>` and `<regex>`: sets that a pattern spells out.

Each is a set whose name says what it holds: `(RED, DARK BLUE)` or `/GR[AE]Y/`.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

_CLASS_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*+\]|\\.")
# RE2's own \w knows only ASCII.
_WORD_CHARACTERS = r"\pL\pM\pN_"
_LONGEST_REGEX = 10_000


def inline_set_name(
    tag: str, attributes: Mapping[str, str], content: str, regexes: Mapping[str, str]
) -> str:
    """Raises ValueError, with the cause."""
    if tag == "iset":
        members = (" ".join(m.upper().split()) for m in attributes.get("words", content).split(","))
        if not (listed := ", ".join(sorted(set(filter(None, members))))):
            raise ValueError("<iset> has no words")
        return f"({listed.replace('<', ' ')})"
    template = attributes.get("template")
    if template is not None and template.lower() not in regexes:
        raise ValueError(f"regex-templates.txt has no template named {template!r:.60}")
    pattern = attributes.get("pattern", content) if template is None else regexes[template.lower()]
    if not 0 < len(pattern := " ".join(pattern.split())) <= _LONGEST_REGEX:
        raise ValueError(f"<regex> needs a pattern of 1 to {_LONGEST_REGEX} characters")
    _compile(pattern)
    return f"/{pattern.replace('</', '<[/]')}/"


def is_inline(name: str) -> bool:
    return name[:1] + name[-1:] in ("()", "//")


def inline_members(name: str) -> list[str]:
    return name[1:-1].split(",") if name[:1] + name[-1:] == "()" else []


def word_test(name: str) -> Callable[[str], object] | None:
    """For a regular expression. As in Program-Y, it need only match the start of one word."""
    try:
        return _compile(name[1:-1]).match if name[:1] + name[-1:] == "//" else None
    except ValueError:
        return None


def _compile(pattern: str) -> Any:
    import re2

    def widen(piece: re.Match[str]) -> str:
        if piece[0] == r"\w":
            return f"[{_WORD_CHARACTERS}]"
        return piece[0].replace(r"\w", _WORD_CHARACTERS).replace(r"\Z", "$")

    options = re2.Options()
    options.log_errors, options.case_sensitive = False, False
    try:
        return re2.compile(_CLASS_OR_ESCAPE.sub(widen, pattern), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"<regex> cannot be matched: {cause:.120}") from error
