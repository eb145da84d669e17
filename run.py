#!/usr/bin/env python3
"""Run Dinah from a checkout, installing it into `.venv` first when that is needed.

python3 run.py                 serve the bundled bot
python3 run.py COMMAND ...     any `dinah` command
python3 run.py build           build the native modules now; serving builds them in the background
python3 run.py test [ARGS]     install the test tools and run pytest
"""

import hashlib
import os
import runpy
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
STAMP = VENV / "dinah-installed"
BUILD_LOG = VENV / "dinah-build.log"
OLDEST_PYTHON = (3, 11)
EXTRAS = ["alice", "meaning", "redis"]
TEST_EXTRAS = [*EXTRAS, "discord", "irc", "matrix", "slack", "telegram", "test"]
# A build that began longer ago than this, and has not finished, was stopped.
BUILD_SECONDS = 900


def fingerprint() -> str:
    """Changes with the dependencies, and when the checkout moves."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for name in ("pyproject.toml", "constraints.txt", "setup.py"):
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def install(extras: "list[str]") -> None:
    """As plain Python, which is quick."""
    wanted = {fingerprint(), *extras}
    installed = set(STAMP.read_text().split()) if STAMP.exists() and PYTHON.exists() else set()
    if wanted <= installed:
        return
    print(f"Installing Dinah into {VENV}. This takes half a minute, once.", file=sys.stderr)

    def pip(chosen: "list[str]") -> None:
        project = ["--constraint", "constraints.txt", "--editable", f".[{','.join(chosen)}]"]
        # Standard output belongs to the command that follows, which may be piped.
        subprocess.run(
            [*PIP, "--no-compile", *project],
            cwd=ROOT,
            env=os.environ | {"DINAH_PURE": "1"},
            check=True,
            stdin=subprocess.DEVNULL,
            stdout=2,
        )

    try:
        if not installed:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        try:
            pip(extras)
        except subprocess.CalledProcessError:
            print("Trying without the model's libraries, which some systems lack.", file=sys.stderr)
            pip([extra for extra in extras if extra != "meaning"])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not install Dinah into {VENV}: {error}")
    STAMP.write_text("\n".join(sorted(wanted)))


def native() -> "tuple[bool, Path]":
    """Whether the native modules fit the sources, and the mark of a finished attempt at them."""
    module = runpy.run_path(str(ROOT / "interpreter/native/__init__.py"))
    return module["is_built"](), VENV / f"dinah-{module['build_name']()}"


def build() -> bool:
    """An editable installation builds in the checkout. The rest of it is thrown away."""
    is_built, attempt = native()
    if not is_built:
        print("Building the native modules. This takes about a minute.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as prefix:
            flags = ["--no-deps", "--ignore-installed", "--no-warn-script-location"]
            command = [*PIP, *flags, "--prefix", prefix, "--editable", "."]
            subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=2)
        # Left out of the installation to save time, and Python may be told never to write it.
        bytecode = [str(PYTHON), "-W", "ignore", "-m", "compileall", "-qq", str(VENV)]
        subprocess.run(bytecode, stdin=subprocess.DEVNULL, stdout=2)
        attempt.touch()
    return native()[0]


def build_in_background() -> None:
    is_built, attempt = native()
    is_building = BUILD_LOG.exists() and time.time() - BUILD_LOG.stat().st_mtime < BUILD_SECONDS
    if is_built or attempt.exists() or is_building or os.name != "posix":
        return
    print("Building native modules in the background, for the next start.", file=sys.stderr)
    # By way of a shell that exits, so that the build is no child of the server.
    command = ["sh", "-c", 'nice -n 19 "$@" &', "sh", sys.executable, __file__, "build"]
    with BUILD_LOG.open("wb") as log:
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Dinah needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if not arguments or (arguments[0].startswith("-") and not is_about_dinah(arguments[0])):
        arguments = ["serve", *arguments]
    install(TEST_EXTRAS if arguments[0] == "test" else EXTRAS)
    wants_native = not os.environ.get("DINAH_PURE")
    command = ["-m", "dinah.tools", *arguments]
    if arguments == ["build"]:
        sys.exit(0 if build() else "The native modules need a C compiler and Python's headers.")
    elif arguments[0] == "test":
        if wants_native:
            build()
        os.chdir(ROOT)
        command = ["-m", "pytest", *(arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4"])]
    elif arguments[0] == "serve" and wants_native and "--help" not in arguments:
        build_in_background()
    # -P keeps the rooms, and whatever else is in the current folder, off the import path.
    command = [str(PYTHON), "-P", *command]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def is_about_dinah(flag: str) -> bool:
    return flag in ("-h", "--help", "--version")


if __name__ == "__main__":
    main(sys.argv[1:])
