"""The bots that a server runs, loaded from its own ("pinned") copies of the compiled brains."""

from pathlib import Path

from ...interpreter.engine import Engine
from ...interpreter.rule import START_EVENT
from ...knowledge.errors import BotError
from ...knowledge.sources.files import DEFAULT_BOT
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
        # The default bot answers at once, by spelling, while its model is fetched.
        self.eager: list[Engine] = []
        for number, spec in enumerate(settings.bots):
            engine = Engine(pinned_brain(folder, number), seed=settings.seed)
            engine.commands = frozenset(settings.commands)
            engine.functions = frozenset(settings.functions)
            if engine.meaning:
                engine.meaning.is_remote = True
            if spec in (None, DEFAULT_BOT):
                self.eager.append(engine)
            if self.engines.setdefault(engine.name, engine) is not engine:
                raise BotError(
                    f"two bots are named {engine.name!r}: give one another `name` in its bot.toml"
                )
        for name, engine in self.engines.items():
            engine.peers = frozenset(self.engines) - {name}
        self.default = next(iter(self.engines.values()))
        self.descriptions = [_describe(engine, settings) for engine in self.engines.values()]

    def unknown(self, name: str) -> str:
        return f"there is no bot named {name!r}; this server has {', '.join(self.engines)}"

    def close(self) -> None:
        """A database handle must not cross a fork."""
        for engine in self.engines.values():
            engine.close()


def _describe(bot: Engine, settings: ServerSettings) -> BotInfo:
    public, page = bot.settings.public, bot.settings.page
    events = {START_EVENT} & bot.brain.part("events") | {name.lower() for name in public.events}
    return BotInfo(
        bot.name,
        bot.settings.greeting,
        bot.trailer_html,
        bot.settings.limits.input_bytes,
        events=sorted(events),
        predicates=public.predicates,
        title=page.title,
        colour=page.colour,
        picture=bot.brain.part("picture", ""),
        eye=not (page.title or page.picture)
        and (bot.name == DEFAULT_BOT or "faq" not in bot.brain.languages),
        visitor_data=list(settings.visitor_data),
    )
