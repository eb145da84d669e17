import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ROOMS = ["normalize", "knowledge", "logs", "interpreter", "servers", "tools"]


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
