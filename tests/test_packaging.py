import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.programs import require_program

ROOT = Path(__file__).parent.parent
ROOMS = ["normalize", "knowledge", "logs", "interpreter", "servers", "tools"]
NOT_SOURCE = (".*", "__pycache__", "*.egg-info", "*.so", "build", "dinah-data")
# -S leaves out the checkout's own installation; its libraries come back through PYTHONPATH.
PYTHON = [sys.executable, "-P", "-S", "-c"]
ASK = """
import dinah.knowledge.store  # Importing this first must not cost the native modules.
from dinah.interpreter import Bot
from dinah.interpreter import native
print(native.is_active(), "Ann" in Bot.load("dinah").respond("Call me Ann").text)
"""


def unpacked_wheel(folder, **variables):
    source = folder / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(*NOT_SOURCE))
    files = [path for room in ROOMS for path in (source / room).rglob("*") if path.is_file()]
    expected = {f"dinah/{path.relative_to(source).as_posix()}" for path in files}
    build = [sys.executable, "-P", "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, source], check=True, env=os.environ | {"DINAH_PURE": ""} | variables)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
        archive.extractall(folder / "site")
    assert {name for name in held if not name.endswith(".so")} == expected
    return folder / "site"


def ask(site, pure=""):
    path = os.pathsep.join([str(site), str(Path(pytest.__file__).parent.parent)])
    environment = os.environ | {"PYTHONPATH": path, "DINAH_PURE": pure}
    return subprocess.check_output([*PYTHON, ASK], env=environment, text=True).split()


def test_a_wheel_holds_everything_and_its_native_modules_never_go_stale(tmp_path):
    require_program("cc", "gcc")
    site = unpacked_wheel(tmp_path)
    assert ask(site) == ["True", "True"]
    assert ask(site, pure="1") == ["False", "True"]
    with (site / "dinah/interpreter/turn.py").open("a") as source:
        source.write("# edited\n")
    assert ask(site) == ["False", "True"]


def test_installation_needs_no_compiler(tmp_path):
    assert ask(unpacked_wheel(tmp_path, CC="/no/compiler")) == ["False", "True"]
