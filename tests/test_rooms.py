import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ROOMS = ["normalize", "knowledge", "logs", "interpreter", "servers", "tools"]
# Parts that call each other as they run. The first names the second only in annotations.
TYPES_ONLY = [
    ("interpreter.languages.aiml.matcher", "interpreter.languages.aiml.rules"),
    ("interpreter.languages.aiml.tags.table", "interpreter.languages.aiml.rules"),
]


def imported_modules(path):
    package = ["dinah", *path.relative_to(ROOT).parent.parts]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


@pytest.mark.parametrize("room", ROOMS)
def test_a_room_imports_only_from_rooms_below_it(room):
    allowed = ROOMS[: ROOMS.index(room) + 1]
    for path in (ROOT / room).rglob("*.py"):
        for module in imported_modules(path):
            assert module[0] != "dinah" or module[1] in allowed, f"{path} imports {module}"
            assert module[0] != "aiml", f"{path} imports python-aiml"


def test_no_modules_import_one_another_in_a_circle():
    """Imports inside functions and for type checking count too."""
    paths = [path for room in ROOMS for path in (ROOT / room).rglob("*.py")]
    names = {
        ".".join(["dinah", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(
            ".__init__"
        ): path
        for path in paths
    }

    def module_of(parts):
        return next(filter(names.__contains__, (".".join(parts), ".".join(parts[:-1]))), None)

    graph = {name: set(map(module_of, imported_modules(path))) for name, path in names.items()}
    for importer, imported in TYPES_ONLY:
        graph[f"dinah.{importer}"].remove(f"dinah.{imported}")
    TopologicalSorter(graph).prepare()
