"""Telling from their names which columns of a table, or keys of an object, hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .entries import LogEntry, LogError, LogSource
from .times import parse_time

_SAID = "input text message msg question query utterance prompt request sentence content said says"
_WHO = ("", "user", "client", "customer", "visitor", "human", "input", "message", "query")
_INPUT = frozenset(who + said for who in _WHO for said in _SAID.split()) | frozenset(
    "inputs messages questions queries utterances frage eingabe nachricht pregunta mensaje".split()
)
# Failing those, a column named for the speaker holds their words, as in `user,bot`.
_SPEAKER = ("user", "human", "customer", "visitor")
_CLIENT = [
    kind + suffix
    for kind in ("conversation", "session", "client", "user", "visitor", "customer", "sender")
    for suffix in ("id", "")
] + ["chatid", "username", "ip"]
_TIME = ("timestamp", "datetime", "createdat", "time", "date", "created", "ts", "when")
_ROLE = ("role", "speaker", "sender", "from", "author")
_OTHER = ("id", "reply", "response", "answer", "bot", "output", "intent", "label")
_BOT_ROLES = frozenset("bot assistant system program chatbot agent robot tool".split())
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def plain_name(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).casefold() or name.strip()


def input_columns(names: Sequence[str], wanted: str = "") -> list[int]:
    """The columns that could hold the input."""
    plain = [plain_name(name) for name in names]
    for known in [{plain_name(wanted)}] if wanted else [_INPUT, set(_SPEAKER)]:
        if found := [index for index, name in enumerate(plain) if name in known]:
            return found
    return []


def known_columns(names: Sequence[str]) -> int:
    known = {*_INPUT, *_SPEAKER, *_CLIENT, *_TIME, *_ROLE, *_OTHER}
    return len(known.intersection(map(plain_name, names)))


@dataclass
class Columns:
    source: LogSource
    text: int
    client: int | None
    time: int | None
    role: int | None

    @classmethod
    def choose(cls, names: Sequence[str], source: LogSource, line: int) -> "Columns":
        options = source.options

        def pick(wanted: str, flag: str) -> int:
            found = input_columns(names, wanted)
            if not found and wanted.isdecimal() and 0 < int(wanted) <= len(names):
                found = [int(wanted) - 1]
            if len(found) == 1:
                return found[0]
            if found:
                problem = "more than one column could be meant"
            elif wanted:
                problem = f"there is no column {wanted!r}"
            else:
                problem = "no column is named like an input"
            choices = ", ".join(f"{i + 1} {names[i][:40]!r}" for i in found or range(len(names)))
            raise LogError(
                f"{source.place}:{line}: {problem}: {choices}. "
                f"Choose one with {flag} NAME or {flag} NUMBER"
            )

        def first(known: Sequence[str]) -> int | None:
            return next((others[name] for name in known if name in others), None)

        text = pick(options.column, "--column")
        others = {plain_name(name): index for index, name in enumerate(names) if index != text}
        wanted = options.client_column
        client = pick(wanted, "--client-column") if wanted else first(_CLIENT)
        return cls(source, text, client, first(_TIME), first(_ROLE))

    def entry(self, cells: Sequence[str]) -> LogEntry | None:
        """None for a row with no input, and for one that the bot spoke."""

        def cell(index: int | None) -> str:
            return cells[index].strip() if index is not None and index < len(cells) else ""

        if not (text := cell(self.text)) or cell(self.role).casefold() in _BOT_ROLES:
            return None
        moment = parse_time(cell(self.time), self.source.options.date_order)
        if moment is None and cell(self.time) and not self.source.remarks:
            self.source.remarks.append(
                f"times such as {cell(self.time)[:40]!r} are left out: give --date-order, or "
                "write them as 2026-01-31 14:05"
            )
        return LogEntry(text, cell(self.client), moment)
