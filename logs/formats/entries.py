"""What every log reader takes and gives."""

from dataclasses import dataclass, field

import msgspec

from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import DEFAULT_FALLBACK
from ..record import DialogRecord

STANDARD_INPUT = "-"
# The end of the year 9998: any time zone can still show it.
LATEST_TIME = 253_370_000_000
_LINES_NAMED = 5


class LogError(DinahError):
    """A log cannot be read, or can be read in more than one way."""


class LogEntry(msgspec.Struct, array_like=True, gc=False):
    """One thing that a client typed."""

    text: str
    # Empty when the entry belongs to no conversation.
    client: str = ""
    # Seconds since the epoch.
    time: float | None = None
    # Only Dinah's own log knows the rest.
    turn: int = 0
    ip: str = ""
    bot: str = ""
    reply: str | None = None
    event: str | None = None
    predicates: dict[str, str | None] | None = None
    retold: bool = False

    @classmethod
    def of(cls, record: DialogRecord) -> "LogEntry":
        time = record.time if 0 <= record.time < LATEST_TIME else None
        said = record.input, record.client, time, record.turn, record.ip, record.bot, record.reply
        return cls(*said, record.event, record.predicates, record.retold)


class Message(msgspec.Struct, gc=False):
    """What anyone said in another program's log, the bot included."""

    text: str
    client: str = ""
    # The time, as it was written.
    stamp: str = ""
    # A name, or a role such as "user". Empty in a log that holds only what clients said.
    speaker: str = ""
    # Stands in for the client when the log names none.
    conversation: str = ""
    # The log itself says that a bot spoke.
    from_bot: bool = False


@dataclass(frozen=True)
class LogOptions:
    # Empty values are worked out from the file.
    format: str = ""
    column: str = ""
    client_column: str = ""
    bot_speaker: tuple[str, ...] = ()
    date_order: str = ""
    encoding: str = DEFAULT_FALLBACK
    # In plain text, lines up to a blank line come from one client.
    conversations: bool = False


@dataclass
class LogSource:
    """A log to read, with its options and what was found in reading it."""

    name: str
    options: LogOptions = field(default_factory=LogOptions)
    damaged: int = 0
    damaged_lines: list[int] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # How it was read: the format, and each choice that was made for the user.
    format: str = ""
    choices: list[str] = field(default_factory=list)
    # Notices, media and events: whole, but nothing that anyone typed.
    untyped: int = 0
    # Those that have no name are numbered.
    conversations: int = 0

    @property
    def place(self) -> str:
        return "standard input" if self.name == STANDARD_INPUT else self.name

    def skip(self, line: int) -> None:
        self.damaged += 1
        if len(self.damaged_lines) < _LINES_NAMED:
            self.damaged_lines.append(line)

    def warnings(self) -> list[str]:
        found = list(self.remarks)
        if self.damaged:
            lines = ", ".join(map(str, sorted(self.damaged_lines)))
            more = ", …" if self.damaged > len(self.damaged_lines) else ""
            noun = "line" if self.damaged == 1 else "lines"
            where = f" ({noun} {lines}{more})" if lines else ""
            found.append(f"skipped {self.damaged:,} damaged {noun}{where}")
        return [f"{self.place}: {warning}" for warning in found]
