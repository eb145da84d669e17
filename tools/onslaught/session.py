"""One sitting of the onslaught: a bot, the logs read for it, and the processes that replay them."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...interpreter.brain.compiler import compile_bot
from ...knowledge.sources.files import BotSpec
from ...logs.formats import LogEntry, LogError
from .logs import Logs
from .progress import progress
from .replay import Replay
from .spool import Spool
from .workers import Workers


class Session:
    """Everything that it writes is temporary."""

    def __init__(self, bot: BotSpec, seed: int = 0, workers: Workers | None = None) -> None:
        self.bot = bot
        self.workers = workers or Workers()
        self.warnings: list[str] = []
        self._seed = seed
        self._only_bot = ""
        self._logs: tuple[Logs, str] | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="dinah-", ignore_cleanup_errors=True)
        self.spool = self.new_spool(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()
        self._folder.cleanup()

    def read(self, logs: Logs, logged_as: str = "") -> None:
        """Of a dialog log that several bots share, keep the turns with this bot."""
        self._logs = logs, logged_as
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

    def read_again(self) -> None:
        """The spool is replaced only if the logs have changed. A pipe cannot be read again."""
        if not (
            self._logs and all(Path(n).is_file() or Path(n).is_dir() for n in self._logs[0].names)
        ):
            return
        kept, self.spool, self.warnings = self.spool, self.new_spool(()), []
        unwanted = self.spool
        try:
            self.read(*self._logs)
            if self.spool.checksum != kept.checksum:
                kept, unwanted = self.spool, kept
        finally:
            self.spool = kept
            unwanted.remove()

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
