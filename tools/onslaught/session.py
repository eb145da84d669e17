"""One sitting of the onslaught: a bot, the logs read for it, and the processes that replay them."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ...interpreter.brain.compiler import compile_bot
from ...knowledge.sources.files import BotSpec
from ...logs.dialog import DialogReader, read_dialog
from ...logs.formats import LogEntry, LogError, LogOptions, LogSource, read_log
from .progress import progress
from .replay import Replay
from .spool import Spool
from .workers import Workers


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


class Session:
    """Everything that it writes is temporary."""

    def __init__(self, bot: BotSpec, seed: int = 0, workers: Workers | None = None) -> None:
        self.bot = bot
        self.workers = workers or Workers()
        self.warnings: list[str] = []
        self._seed = seed
        self._only_bot = ""
        self._folder = tempfile.TemporaryDirectory(prefix="dinah-", ignore_cleanup_errors=True)
        self.spool = self.new_spool(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()
        self._folder.cleanup()

    def read(self, logs: Logs, logged_as: str = "") -> None:
        """Of a dialog log that several bots share, keep the turns with this bot."""
        name = logged_as or self.replay().engine.name
        with progress("Reading" if self.workers.show_progress else "") as advance:
            self.spool.add(logs, advance)
        self.warnings += logs.warnings()
        if logs.names and not self.spool.count:
            self.warnings.append(f"found no inputs in {', '.join(logs.names)}")
        bots = {bot: count for bot, count in self.spool.bots.items() if bot}
        if name in bots:
            self._only_bot = name
            del bots[name]
            if bots:
                self.warnings.append(
                    f"left out {sum(bots.values()):,} turns with other bots "
                    f"({', '.join(sorted(bots))}); --logged-as chooses one"
                )
        elif logged_as:
            raise LogError(
                f"the log has no turns with a bot named {name!r}; "
                f"it has {', '.join(sorted(bots)) or 'no names of bots'}"
            )

    def new_spool(self, entries: Iterable[LogEntry]) -> Spool:
        spool = Spool(Path(tempfile.mkdtemp(dir=self._folder.name)))
        spool.add(entries)
        return spool

    def replay(self, overlay: Mapping[str, bytes] | None = None) -> Replay:
        """Through the bot as its files are now, with `overlay` laid over them."""
        brain = self._pin(compile_bot(self.bot, overlay))
        return Replay(brain, self._seed, only_bot=self._only_bot)

    def replay_against(self, old_bot: BotSpec) -> Replay:
        return replace(self.replay(), old_brain=self._pin(compile_bot(old_bot)))

    def _pin(self, brain: Path) -> Path:
        """The cache may drop a brain before a worker has opened it."""
        pinned = Path(self._folder.name, brain.name)
        if not pinned.exists():
            try:
                os.link(brain, pinned)
            except OSError:
                shutil.copyfile(brain, pinned)
        return pinned
