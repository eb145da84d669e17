"""Native builds of the modules that every turn, and every rule compiled, runs through.

Where there is a C compiler, installation puts mypyc's builds of them in this folder. They are used
only if they were built from the sources as they are now, so an edit never meets a stale binary.
Without them, or with DINAH_PURE set, the same sources run as plain Python.

They double the replies per CPU second: compare benchmarks/replies.py with DINAH_PURE=1.
"""

import hashlib
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

_HERE = Path(__file__).parent
_PREFIX = "dinah."

# By package. No two may have the same name.
_MODULES = {
    "normalize": "normalizer person spelling splitting substitutions words",
    "interpreter": "changes context engine local turn",
    "interpreter.brain": "builder compiled",
    "interpreter.markup": "elements rendering tags",
    "interpreter.languages.aiml": (
        "compiler matcher nodes patterns reader rules scanner simple trie xml_tree"
    ),
    "interpreter.languages.aiml.tags": "choices history memory reductions table text",
}
COMPILED = [f"{package}.{name}" for package, names in _MODULES.items() for name in names.split()]
# Not compiled, but their types are built into those that are.
_BUILT_IN = (
    "normalize.sentence",
    "knowledge.clients.records",
    "interpreter.reply",
    "interpreter.request",
    "interpreter.rule",
)


def source_of(module: str) -> Path:
    """Relative to the folder that holds the rooms."""
    return Path(*module.split(".")).with_suffix(".py")


def build_name() -> str:
    digest = hashlib.sha256()
    for module in (*COMPILED, *_BUILT_IN):
        digest.update((_HERE.parent.parent / source_of(module)).read_bytes())
    return f"build_{digest.hexdigest()[:12]}"


def _binary(module: str) -> Path:
    return _HERE / (module.rpartition(".")[2] + EXTENSION_SUFFIXES[0])


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX) or name.removeprefix(_PREFIX) not in COMPILED:
            return None
        binary = str(_binary(name))
        return spec_from_file_location(name, binary, loader=ExtensionFileLoader(name, binary))


def is_built() -> bool:
    return all(_binary(module).exists() for module in (f"{build_name()}__mypyc", *COMPILED))


def activate() -> None:
    """The native modules call one another directly, so it is all of them or none."""
    if any(_PREFIX + module in sys.modules for module in COMPILED):
        return
    if not os.environ.get("DINAH_PURE") and is_built():
        sys.meta_path.insert(0, _Finder)


def is_active() -> bool:
    return _Finder in sys.meta_path
