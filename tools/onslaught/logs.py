"""The logs that a command was asked to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...logs.dialog import DialogReader, read_dialog
from ...logs.formats import LogEntry, LogError, LogOptions, LogSource, read_log


@dataclass
class Logs:
    """Files, or with none, the dialog log of a data folder or a store."""

    names: Sequence[str] = ()
    options: LogOptions = field(default_factory=LogOptions)
    data: Path = Path("dinah-data")
    store: str | None = None
    readings: list[LogSource] = field(default_factory=list)

    def __iter__(self) -> Iterator[LogEntry]:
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
                self.readings.append(LogSource(name, self.options))
                yield from read_log(self.readings[-1])

    def _dialog(self, reader: DialogReader, place: object) -> Iterator[LogEntry]:
        yield from map(LogEntry.of, reader)
        self.readings.append(LogSource(f"the dialog log of {place}", damaged=reader.damaged))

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
