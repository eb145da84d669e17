"""Loading the bots, at the start and at each reload."""

import logging
import shutil
import sqlite3
import time

from ...knowledge.errors import DinahError
from ..pump.bots import Bots
from ..shared.settings import ServerSettings
from ..shared.state_file import Reload, run_folder
from .children import Child, ChildPool
from .helpers import OneShot, check_store, prepare_bots

# Pumps switch a moment after the supervisor does, and a busy one may be several reloads behind.
_PINNED_GENERATIONS = 3

log = logging.getLogger("dinah.supervisor")


class Loader:
    def __init__(self, pool: ChildPool, settings: ServerSettings) -> None:
        self._settings = settings
        self._pins = run_folder(settings.data) / "brains"
        self._generation = 0
        self._loaded: list[str] = []
        self.bots: Bots | None = None
        self.wanted = True
        self._compiler = OneShot(pool, "compiler", self._prepare)
        self.unpin()

    def unpin(self) -> None:
        shutil.rmtree(self._pins, ignore_errors=True)

    def start(self) -> list[Child]:
        self._generation += 1
        self._folder = self._pins / str(self._generation)
        self._report = Reload(time.time())
        children = self._compiler.start()
        self.wanted = False
        return children

    def _prepare(self) -> list[str]:
        if self.bots is None:
            check_store(self._settings)
        return prepare_bots(self._settings, self._folder, self.bots)

    def finish(self, status: int) -> Reload:
        """Load the bots that the child has compiled. On an error the old bots stay."""
        report = self._report
        try:
            report.warnings = self._compiler.outcome(status)
            bots = Bots(self._folder, self._settings)
            bots.close()
            self.bots = bots
        except (DinahError, OSError, sqlite3.Error) as error:
            report.error = str(error)
        if report.error:
            shutil.rmtree(self._folder, ignore_errors=True)
        else:
            self._loaded.append(self._folder.name)
            if len(self._loaded) > _PINNED_GENERATIONS:
                shutil.rmtree(self._pins / self._loaded.pop(0), ignore_errors=True)
        for warning in report.warnings:
            log.warning(warning)
        return report
