"""Finding the languages: Dinah's own, and the modules of the package `dinah_languages`."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from .language import Language

# In the order in which they are offered a sentence, unless a bot sets another.
_BUILT_IN = ("forms", "faq", "chatl", "aiml", "classic", "eliza")
# A namespace package, because reading entry points would slow every start.
_PLUGINS = "dinah_languages"


@cache
def languages() -> dict[str, Language]:
    modules = {name: f"{__package__}.{name}" for name in _BUILT_IN}
    if package := find_spec(_PLUGINS):
        import pkgutil

        found = pkgutil.iter_modules(package.submodule_search_locations or [])
        modules |= {plugin.name: f"{_PLUGINS}.{plugin.name}" for plugin in found}
    return {name: import_module(module).LANGUAGE for name, module in modules.items()}


def plugin_code() -> list[Path]:
    package = sys.modules.get(_PLUGINS)
    folders = package.__path__ if package else []
    return [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
