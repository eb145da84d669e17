"""Running the commands that the operator allows."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from .limits import ANSWER_BYTES, deadline, within_limit

# Commands see none of the server's other variables, which may hold its secrets.
_PASSED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "SYSTEMROOT")


def resolve_commands(names: Iterable[str]) -> dict[str, str]:
    """The program behind each name that a bot may use. An entry is PROGRAM or NAME=PROGRAM."""
    commands = {}
    for entry in names:
        name, _, program = entry.rpartition("=")
        path = shutil.which(program)
        if path is None:
            raise DinahError(f"--allow-command {entry}: there is no such program")
        commands[name or Path(program).name] = str(Path(path).absolute())
        if not name:
            commands[program] = commands[Path(program).name]
    return commands


def run_command(arguments: list[str], seconds: float) -> str:
    with subprocess.Popen(
        arguments,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ},
        start_new_session=True,
    ) as process:

        def kill() -> None:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)

        assert process.stdout
        try:
            with deadline(seconds, kill):
                output = within_limit(process.stdout.read(ANSWER_BYTES + 1))
                process.wait()
        finally:
            if process.returncode is None:
                with suppress(OSError):
                    kill()
    if process.returncode:
        raise ValueError(f"it ended with status {process.returncode}")
    return decode(output)
