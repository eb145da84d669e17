"""Running the operator's commands, and text that would steer a terminal."""

import contextlib
import json
import subprocess

from click.testing import CliRunner

from dinah.servers.pump.jobs import pair_of
from dinah.tools.cli import dinah
from support.programs import DINAH

UNRULY = "\x1b[2J\x1b]0;title\x07\x9b31m\r\n\x7f\u202e[bold red]x[/] [/oops] :smile:"
MARKUP = "[bold red]x[/] [/oops] :smile:"


def steers_nothing(output):
    return output.replace("\n", "").isprintable()


class Operator:
    """Runs commands in this process, on one data folder or store."""

    def __init__(self, data, store=None):
        self.data, self.store = data, store
        self.store_flags = ["--store", store] if store else []

    def _arguments(self, arguments):
        return list(map(str, (*arguments, "--data", self.data, *self.store_flags)))

    def attempt(self, *arguments, stdin=None):
        return CliRunner().invoke(
            dinah, self._arguments(arguments), input=stdin, catch_exceptions=False
        )

    def __call__(self, *arguments, stdin=None):
        done = self.attempt(*arguments, stdin=stdin)
        assert done.exit_code == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments):
        done = self.attempt(*arguments)
        assert done.exit_code != 0, done.stdout
        return done.stderr

    def command(self, *arguments):
        return [*DINAH, *self._arguments(arguments)]

    @contextlib.contextmanager
    def running(self, output, *arguments):
        """A command that goes on, printing into a file."""
        with output.open("wb") as file:
            process = subprocess.Popen(
                self.command(*arguments), stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def client_on_each_pump(pumps, name="other"):
    return list({pair_of(f"{name}{n}", pumps): f"{name}{n}" for n in range(100)}.values())
