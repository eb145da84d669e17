"""Predicates that come from a program: a game, a site, or a service."""

from collections.abc import Mapping

from ..knowledge.errors import BadPredicates
from ..normalize.words import only_text

Value = str | int | float | bool | None


def as_text(given: Mapping[str, object]) -> dict[str, str | None]:
    """Each value whole, as text that holds no markup. None unsets. Raises BadPredicates."""
    if not isinstance(given, Mapping):
        raise BadPredicates("predicates must be a table of names and values")
    texts: dict[str, str | None] = {}
    for name, value in given.items():
        if not (isinstance(name, str) and name and name == only_text(name)):
            raise BadPredicates(f"{name!r:.60} cannot be the name of a predicate")
        if isinstance(value, bool):
            texts[name] = str(value).lower()
        elif isinstance(value, str | int | float):
            texts[name] = only_text(str(value))
        elif value is None:
            texts[name] = None
        else:
            raise BadPredicates(f"the predicate {name!r:.60} must be text, a number, true or false")
    return texts
