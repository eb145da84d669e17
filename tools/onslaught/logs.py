"""The logs that a command was asked to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

from ...logs.dialog import DialogReader, read_dialog
from ...logs.formats import LogEntry, LogError, LogOptions, LogSource, read_log
from ..options.common import printable

_INPUTS_SHOWN = 3
_CHARACTERS_SHOWN = 70


@dataclass
class Logs:
    """Files, or with none, the dialog log of a data folder or a store."""

    names: Sequence[str] = ()
    options: LogOptions = field(default_factory=LogOptions)
    data: Path = Path("dinah-data")
    store: str | None = None
    readings: list[LogSource] = field(default_factory=list)
    _is_reread: bool = False

    def __iter__(self) -> Iterator[LogEntry]:
        self._is_reread = bool(self.readings)
        self.readings.clear()
        if not self.names:
            from ...servers.admin.data import Admin

            with Admin(self.data, self.store) as admin:
                yield from self._dialog(admin.dialog(), "the store" if self.store else self.data)
        for name in self.names:
            if (path := Path(name)).is_dir():
                data = path if (path / "logs").is_dir() else path.resolve().parent
                if not any(data.glob("logs/dialog-*")):
                    raise LogError(f"{name} is a folder that holds no dialog log: name its files")
                yield from self._dialog(read_dialog(data), path)
            else:
                source = LogSource(name, self.options)
                yield from self._announced(read_log(source), source)

    def _dialog(self, reader: DialogReader, place: object) -> Iterator[LogEntry]:
        source = LogSource(f"the dialog log of {place}")
        yield from self._announced(map(LogEntry.of, reader), source)
        source.damaged = reader.damaged

    def _announced(self, entries: Iterator[LogEntry], source: LogSource) -> Iterator[LogEntry]:
        """A misread shows at a glance in the first inputs."""
        self.readings.append(source)
        first: list[LogEntry] = []
        count = 0
        for entry in entries:
            if entry.event is None and not entry.retold:
                count += 1
                if count <= _INPUTS_SHOWN:
                    first.append(entry)
            yield entry
        if (count or source.format) and not self._is_reread:
            for line in _account(source, count, first):
                click.echo(printable(line), err=True)

    def require_a_log(self) -> None:
        """A server that has had no turns yet has an empty log. A missing folder is a slip."""
        if not (self.names or self.store or self.data.is_dir()):
            raise LogError(
                f"there is no dialog log in {self.data}: name a LOG, or the server's folder "
                "with --data"
            )

    @property
    def damaged(self) -> int:
        return sum(reading.damaged for reading in self.readings)

    def warnings(self) -> list[str]:
        return [warning for reading in self.readings for warning in reading.warnings()]


def _account(source: LogSource, count: int, first: list[LogEntry]) -> Iterator[str]:
    form = f" as {source.format}" if source.format else ""
    untyped = f", and {source.untyped:,} with nothing typed" if source.untyped else ""
    yield f"Read {source.place}{form}: {count:,} input{'s' * (count != 1)}{untyped}"
    yield from (f"  {choice}" for choice in dict.fromkeys(source.choices))
    for entry in first:
        yield f"  > {entry.text[:_CHARACTERS_SHOWN]}{'…' * (len(entry.text) > _CHARACTERS_SHOWN)}"
