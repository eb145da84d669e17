"""Conditions on predicates, such as $gold>=10 and !$met."""

import re
from collections.abc import Iterator, Mapping

from ...turn import Turn
from ..comparisons import as_number, compare
from .nodes import ALL, ANY, NOT, PREDICATE, ROW, TEST, Node, ScriptError

# No digit comes first, so that $5 is a price.
NAME = r"[^\W\d]\w*(?:[.-]\w+)*"
CONDITION = rf'!?\${NAME}(?:\s*[=!<>]+\s*(?:"[^"]*"|[^\s()\[\]"]*))?'
_PARTS = re.compile(rf"(!?)\$({NAME})\s*([=!<>]*)\s*(.*)")
_PREDICATE = re.compile(rf"\${NAME}")
_ORDERS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_FORM = "write it as $met, !$met or $gold>=10, with one of = != < <= > >="


def read_condition(text: str, is_computed: bool = False) -> Node:
    """With `is_computed`, the text is only the start: a capture or command gives the value."""
    parts = _PARTS.fullmatch(text.lstrip() if is_computed else text.strip())
    if parts is None or parts[3] not in ("", "=", "==", "!=", *_ORDERS):
        raise ScriptError(f"{text.strip()!r:.60} is not a condition: {_FORM}")
    negation, name, operator, value = parts.groups()
    if bool(operator) != bool(value or is_computed) or value in ("AND", "THEN", "NEXT"):
        raise ScriptError(f"the condition on ${name:.60} is incomplete: {_FORM}")
    if " AND " in value and value[0] != '"':
        raise ScriptError("^if takes one condition: put another ^if inside it")
    is_known = not (is_computed or _PREDICATE.fullmatch(value))
    if is_known and operator in _ORDERS and as_number(value) is None:
        raise ScriptError(f"{operator} compares with a number or a $predicate, not {value!r:.60}")
    node = TEST, PREDICATE, (name, "=" if operator in ("==", "!=") else operator, value)
    return (NOT, node) if bool(negation) != (operator == "!=") else node


def holds(turn: Turn, name: str, operator: str, value: str, computed: str | None = None) -> bool:
    """A computed value may be a client's words, so a $ in it is only a character."""
    actual = turn.get(name, with_default=bool(operator)) or ""
    if computed is None:
        computed = (turn.get(value[1:]) or "") if _PREDICATE.fullmatch(value) else value.strip('"')
    turn.spend(2 + (len(actual) + len(computed) >> 5))
    return _passes(actual, operator, computed)


def _passes(actual: str, operator: str, wanted: str) -> bool:
    if not operator:
        return _comparable(actual) not in ([], ["false"])
    if operator in _ORDERS:
        return compare(_ORDERS[operator], actual, wanted)
    number = as_number(actual)
    return (
        _comparable(actual) == _comparable(wanted)
        if number is None
        else number == as_number(wanted)
    )


def _comparable(text: str) -> list[str]:
    return text.casefold().replace("_", " ").split()


def conditions_in(node: Node, is_wanted: bool = True) -> Iterator[tuple[str, str, str, bool]]:
    """Each one's name, operator and value, and whether the pattern wants it to hold."""
    if node[0] in (ANY, ALL, ROW, NOT):
        for child in node[1:]:
            yield from conditions_in(child, is_wanted != (node[0] == NOT))
    elif node[:2] == (TEST, PREDICATE):
        name, operator, value = node[2]
        yield name, operator, value, is_wanted


def predicates_for(pattern: Node, defaults: Mapping[str, str]) -> dict[str, str]:
    """Values that meet as many of a pattern's conditions as one value for each name can."""
    found: dict[str, str] = {}
    needs: dict[str, list[tuple[str, str, bool]]] = {}
    for name, operator, value, is_wanted in conditions_in(pattern):
        if _PREDICATE.fullmatch(value):
            value = found.setdefault(value[1:], defaults.get(value[1:], "1"))
        needs.setdefault(name, []).append((operator, value.strip('"'), is_wanted))
    for name, tests in needs.items():
        values = [value for _, value, _ in tests]
        numbers = [number for number in map(as_number, values) if number is not None]
        near = [str(number + step) for number in numbers for step in (1, -1)]
        scores = {
            option: sum(_passes(option, sign, value) == wanted for sign, value, wanted in tests)
            for option in ("", "true", *values, *near)
        }
        found.setdefault(name, max(scores, key=scores.__getitem__))
    return found
