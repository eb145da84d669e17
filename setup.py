"""Builds the hot modules with mypyc where that works. See interpreter/native."""

import os
import runpy
import shutil
import sys
from pathlib import Path

from setuptools import setup

ROOMS = ("normalize", "knowledge", "logs", "interpreter")
NATIVE = Path("interpreter/native")
PACKAGE = "dinah.interpreter.native"
IS_PURE = bool(os.environ.get("DINAH_PURE"))
# msgspec is here for its types, which mypyc reads.
BUILD_TOOLS = ["mypy>=2.5,<2.6", "msgspec>=0.19"]
SCRATCH = Path("build/mypyc")


def extensions():
    from mypyc.build import mypycify

    native = runpy.run_path(str(NATIVE / "__init__.py"))
    # mypyc must see the rooms under the name that they have once installed.
    package = SCRATCH / "dinah"
    shutil.rmtree(SCRATCH, ignore_errors=True)
    for room in ROOMS:
        shutil.copytree(room, package / room, ignore=shutil.ignore_patterns("__pycache__", "*.so"))
    (package / "__init__.py").touch()
    sources = [str(package / native["source_of"](module)) for module in native["COMPILED"]]
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    found = mypycify(
        [*flags, f"--cache-dir={SCRATCH / 'cache'}", *sources],
        opt_level="1",  # Higher levels take longer to build, and run no faster.
        debug_level="0",
        target_dir=str(SCRATCH / "c"),
        group_name=f"{PACKAGE}.{native['build_name']()}",
    )
    for extension in found:
        extension.name = f"{PACKAGE}.{extension.name.rpartition('.')[2]}"
        extension.optional = True  # Without a compiler, installation goes on.
    for earlier in [*NATIVE.glob("*.so"), *NATIVE.glob("*.pyd")]:
        earlier.unlink()
    return found


def extensions_if_possible():
    is_building = {"bdist_wheel", "editable_wheel", "build_ext"} & set(sys.argv)
    if not is_building or IS_PURE:
        return []
    try:
        return extensions()
    except (Exception, SystemExit) as error:
        print(f"Dinah will run as plain Python: {error!r}", file=sys.stderr)
        return []


setup(setup_requires=[] if IS_PURE else BUILD_TOOLS, ext_modules=extensions_if_possible())
