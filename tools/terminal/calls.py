"""Outside calls for a bot that runs in a tool's own process."""

from collections.abc import Mapping, Sequence
from functools import partial

from ...interpreter.engine import Engine
from ...interpreter.local import Fetch


def allow_calls(
    engine: Engine, commands: Sequence[str], functions: Mapping[str, str]
) -> Fetch | None:
    """Let the bot call its own services, and these. None if there is nothing to call."""
    if not (commands or functions or engine.settings.services):
        return None
    from ...interpreter.functions import call_function, import_function
    from ...servers.outside.commands import resolve_commands
    from ...servers.outside.fetcher import Fetcher

    fetcher = Fetcher(
        resolve_commands(commands),
        {name: partial(call_function, import_function(place)) for name, place in functions.items()},
    )
    engine.commands, engine.functions = fetcher.commands, fetcher.functions
    return partial(fetcher.fetch, services=engine.settings.services)
