"""Contests for the arena's tests."""

import json
import subprocess
from contextlib import contextmanager

from support.bots import aiml, write_bot
from support.programs import DINAH

QUICK = """
[pace]
think_seconds = 0
characters_per_second = 100000
break_seconds = 0
"""
PARROT = '[[machines]]\nid = "Polly"\nbot = "parrot"\n'
BORE = '[[machines]]\nid = "Drone"\nbot = "bore"\n'


def write_contest(folder, settings="", machines=PARROT + BORE, people=("Annika", "Benedict")):
    """Two small bots are written beside it. The bore can remember a name."""
    write_bot(folder / "parrot", {"a.aiml": aiml({"*": "Why do you say <star/>?"})})
    rules = {
        "*": "That is all very <b>interesting</b>.",
        "CALL ME *": 'Hello <set name="name"><star/></set>.',
        "WHO AM I": '<get name="name"/>',
    }
    write_bot(folder / "bore", {"a.aiml": aiml(rules)})
    path = folder / "contest.toml"
    path.write_text(f"people = {json.dumps(people)}\n{settings}\n{QUICK}\n{machines}")
    return path


@contextmanager
def running(path, port=0):
    """A real `dinah arena run`. Gives its links, and its process under "process"."""
    command = [*DINAH, "arena", "run", path.name, "--json"]
    with subprocess.Popen(
        [*command, "--port", str(port)], cwd=path.parent, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            lines = []
            for line in process.stdout:
                lines.append(line)
                if line == "}\n":
                    break
            yield json.loads("".join(lines)) | {"process": process}
        finally:
            process.terminate()


def join(page, links, name="Annika"):
    page.goto(links["players"][name])
    if "college" in page.content():
        page.get_by_label("I am a college-educated adult").check()
    page.get_by_role("button", name="Join the contest").click()
    page.get_by_text("You are in", exact=True).wait_for()


def start_alone(page, links):
    join(page, links)
    assert page.request.post(links["organiser"], data={"do": "start"}).ok


def send(page, text):
    page.locator(".thread.turn").get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
