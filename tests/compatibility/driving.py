"""Drives Dinah from outside, in a copy of a fixture folder."""

import contextlib
import json
import subprocess
from urllib.parse import urlsplit

from support.front import Visitor, wait_for
from support.programs import DINAH, run_dinah
from support.server import serving

# The commands that would otherwise look in ./dinah-data.
STORING = {"clients", "learned", "migrate", "review", "status", "verify"}


def dinah(folder, *arguments, status=0):
    data = ["--data", "data"] if arguments[0] in STORING else []
    done = run_dinah(*arguments, *data, cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def dinah_json(folder, *arguments, status=0):
    return json.loads(dinah(folder, *arguments, "--json", status=status))


def serve(folder, *flags):
    bots = folder / "keeper", folder / "doctor.eliza"
    return serving(folder, *bots, "--workers", 1, "--pumps", 1, *flags)


@contextlib.contextmanager
def started(folder, *arguments):
    """Gives the output of a command that runs until it is stopped."""
    command = [*DINAH, *arguments, "--data", "data", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout
        finally:
            process.terminate()


def succeeded(response):
    assert response.status == 200, response.text
    return response.json


@contextlib.contextmanager
def workbench(folder):
    """Gives a function that does what the page's buttons do."""
    with started(folder, "workbench", "keeper", "questions.txt", "--jobs", "1") as output:
        address = urlsplit(output.readline().split()[-1])
        page = Visitor(address.port, headers={"Authorization": f"Bearer {address.fragment}"})
        yield lambda name, **fields: succeeded(page.post_json(f"/api/{name}", **fields))["result"]


class Contest(contextlib.ExitStack):
    """`dinah arena run`, and what Ann and the organiser do on its pages."""

    def __init__(self, folder, name):
        super().__init__()
        self._command = folder, "arena", "run", f"contests/{name}.toml", "--json"

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            output, text = stack.enter_context(started(*self._command)), ""
            while not text.endswith("\n}\n"):
                line = output.readline()
                assert line, "the arena did not start"
                text += line
            self.push(stack.pop_all())
        self.links = json.loads(text)
        self.site = Visitor(urlsplit(self.links["organiser"]).port)
        self.organiser = urlsplit(self.links["organiser"]).path
        self.player = urlsplit(self.links["players"]["Ann"]).path
        return self

    def view(self):
        return succeeded(self.site.get(f"{self.player}/view"))

    def play(self, do, **fields):
        succeeded(self.site.post_json(self.player, do=do, round=self.view()["round"], **fields))

    def organise(self, do):
        succeeded(self.site.post_json(self.organiser, do=do))

    def begin(self):
        self.play("join")
        self.organise("start")

    def wait_for_turn(self):
        return wait_for(lambda: (game := self.view().get("game")) and game["threads"][0]["step"])

    def say(self, text):
        self.play("move", step=self.wait_for_turn()["number"], content=text)

    def decide(self, verdict):
        wait_for(lambda: not self.view()["game"]["talking"])
        self.play("decide", verdict=verdict)
        wait_for(lambda: self.view()["screen"] == "over")
