import os
import shutil
import subprocess
import sys

DINAH = [sys.executable, "-P", "-m", "dinah.tools"]


def run_dinah(*arguments, stdin="", **options):
    """Run the real command line and return the finished process."""
    return subprocess.run(
        [*DINAH, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8" if isinstance(stdin, str) else None,
        timeout=120,
        **options,
    )


def require_program(*names):
    """The path of the first of these that is installed. Without one: skip, or fail in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    import pytest  # Not at the top: the benchmarks use this module without it.

    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{names[0]} is not installed")
