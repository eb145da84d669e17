"""The bots that a server runs, loaded from its own ("pinned") copies of the compiled brains."""

from pathlib import Path

from ...interpreter.engine import Engine
from ...knowledge.errors import BotError
from ..shared.messages import BotInfo
from ..shared.settings import ServerSettings

# Beside the pinned brains, for the AITP server, which loads no bots.
DESCRIPTIONS_FILE = "bots.json"


def pinned_brain(folder: Path, number: int) -> Path:
    return folder / f"{number}.brain"


class Bots:
    def __init__(self, folder: Path, settings: ServerSettings) -> None:
        self.folder = folder
        self.engines: dict[str, Engine] = {}
        for number in range(len(settings.bots)):
            engine = Engine(pinned_brain(folder, number), seed=settings.seed)
            engine.commands = frozenset(settings.commands)
            if self.engines.setdefault(engine.name, engine) is not engine:
                raise BotError(
                    f"two bots are named {engine.name!r}: give one another `name` in its bot.toml"
                )
        for name, engine in self.engines.items():
            engine.peers = frozenset(self.engines) - {name}
        self.default = next(iter(self.engines.values()))
        self.descriptions = [
            BotInfo(name, bot.settings.greeting, bot.trailer_html, bot.settings.limits.input_bytes)
            for name, bot in self.engines.items()
        ]

    def unknown(self, name: str) -> str:
        return f"there is no bot named {name!r}; this server has {', '.join(self.engines)}"

    def close(self) -> None:
        """A database handle must not cross a fork."""
        for engine in self.engines.values():
            engine.close()
