#!/usr/bin/env python3
"""Run Dinah from a checkout, installing it into `.venv` first when that is needed.

python3 run.py                 serve the bundled bot
python3 run.py COMMAND ...     any `dinah` command
python3 run.py test [ARGS]     install the test tools and run pytest
"""

import hashlib
import os
import runpy
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "dinah-installed"
OLDEST_PYTHON = (3, 11)


def fingerprint() -> str:
    """Changes with the dependencies and the natively built modules, and when the checkout moves."""
    native = runpy.run_path(str(ROOT / "interpreter/native/__init__.py"))
    digest = hashlib.sha256(os.fsencode(ROOT) + native["build_name"]().encode())
    for name in ("pyproject.toml", "constraints.txt", "setup.py"):
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def install(extras: "list[str]") -> None:
    wanted = {fingerprint(), *extras}
    installed = set(STAMP.read_text().split()) if STAMP.exists() and PYTHON.exists() else set()
    if wanted <= installed:
        return
    print(f"Installing Dinah into {VENV}. This takes about a minute, once.", file=sys.stderr)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    project = ["--constraint", "constraints.txt", "--editable", f".[{','.join(extras)}]"]
    try:
        if not installed:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        # Standard output belongs to the command that follows, which may be piped.
        subprocess.run(pip + project, cwd=ROOT, check=True, stdin=subprocess.DEVNULL, stdout=2)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not install Dinah into {VENV}: {error}")
    STAMP.write_text("\n".join(sorted(wanted)))


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Dinah needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install(["alice", "meaning", "redis", "test"])
        os.chdir(ROOT)
        command = ["-m", "pytest", *(arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4"])]
    else:
        install(["alice", "meaning", "redis"])
        if not arguments or (arguments[0].startswith("-") and not is_about_dinah(arguments[0])):
            arguments = ["serve", *arguments]
        command = ["-m", "dinah.tools", *arguments]
    # -P keeps the rooms, and whatever else is in the current folder, off the import path.
    command = [str(PYTHON), "-P", *command]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def is_about_dinah(flag: str) -> bool:
    return flag in ("-h", "--help", "--version")


if __name__ == "__main__":
    main(sys.argv[1:])
