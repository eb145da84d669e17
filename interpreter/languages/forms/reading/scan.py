"""A message from which values are taken one by one, so that no word is read twice."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

# Stands in the text for each character of a value that has been taken.
TAKEN = "\x01"


@dataclass(eq=False)
class Mention:
    # A slot's type.
    type: str
    # As they would be stored. Several if it is ambiguous, and none if there is no such value.
    values: list[str]
    start: int
    end: int
    # For a date such as "Sunday": the first of its kind from a given day on.
    first_from: Callable[[date], date | None] | None = None


class Scan:
    def __init__(self, text: str) -> None:
        self.whole = text
        self.rest = text
        self.mentions: list[Mention] = []

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.rest)

    def take(self, found: re.Match[str], type: str, values: list[str]) -> Mention:
        start, end = found.span()
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]
        self.mentions.append(Mention(type, list(dict.fromkeys(values)), start, end))
        return self.mentions[-1]

    def before(self, mention: Mention) -> str:
        """The text since the last value."""
        return self.rest[: mention.start].rpartition(TAKEN)[2]

    def after(self, mention: Mention) -> str:
        return self.rest[mention.end :].partition(TAKEN)[0]
