"""Writes this folder's fixtures. See README.md."""

import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from compatibility import surface  # noqa: E402
from compatibility.driving import Contest, dinah, serve, workbench  # noqa: E402
from dinah.servers.client import Client  # noqa: E402
from support.redis import redis_server  # noqa: E402

# Each client stops where a language has something in hand.
CONVERSATIONS = {
    "ann": ["Call me Ann", "My secret is plums", "Quiz me"],
    "cafe": ["Coffee", "What is the coffee price?"],
    "pond": ["Tell a story", "Answer ping with pong"],
    "garden": ["I planted my beans"],
    "runaway": ["Loop", "Shrug"],
    "teacher": [
        *("Call me Zoë", "Teach tea is hot", "Teach ice is cold", "Teach mud is tasty"),
        "I heard that otters juggle",
    ],
}


def converse(folder, *flags):
    with serve(folder, *flags) as server, Client(server.address) as aitp:
        for client, texts in CONVERSATIONS.items():
            for text in texts:
                aitp.ask(text, client=client, ip="203.0.113.7")
        aitp.ask("My boat leaks", client="ann", bot="doctor")
        server.visitor().say("Call me Webb", token="t" * 22)
        server.visitor().say("Call me Nat", client="nat")

        # A long predicate fills the file, and so has it compacted, without filling the log.
        aitp.ask("Call me Old", client="busy", request="in-snapshot")
        for text in [f"Pad {'x' * 100}", *["Double"] * 5, *["Grow"] * 13, "Pad none"]:
            aitp.ask(text, client="busy")
        aitp.ask("Call me New", client="busy", request="after-snapshot")

        for verb, text in [("approve", "tea"), ("approve", "otters"), ("drop", "mud")]:
            dinah(folder, "learned", verb, "--all", "--text", text)


def make(work):
    converse(work)
    dinah(work, "clients", "export", "-o", "export.jsonl")
    recorded = dinah(work, "verify", "keeper", "--record", "ann")
    (work / "recorded.test.txt").write_text(recorded, "utf-8")

    with redis_server(work) as redis:
        (work / "data").rename(work / "files")
        converse(work, "--store", redis.url)
        redis.call("SAVE")
        shutil.copy(work / f"redis-{redis.port}/dump.rdb", work)
        shutil.rmtree(work / "data")
        (work / "files").rename(work / "data")

    for name in ("finished", "unfinished"):
        with Contest(work, name) as contest:
            contest.begin()
            contest.say("My kite is red")
            if name == "finished":
                contest.say("My dog is old")
                contest.decide("machine")
                contest.organise("publish")
            else:
                contest.wait_for_turn()

    with workbench(work) as call:
        shop = {"pattern": "^ SHOP ^", "kind": "answer", "text": "By the <exit> & stairs."}
        name = {"pattern": "YOUR NAME", "kind": "reduce", "text": "WHO ARE YOU"}
        call("add", rules=[shop | {"samples": ["Is there a shop?"]}, name])
        call("reject", pattern=call("drafts", precision=0.5)["rules"][0]["pattern"])
        call("save")
    (work / "keeper/zz-workbench.aiml").rename(work / "zz-workbench.aiml")


with tempfile.TemporaryDirectory() as scratch:
    work = shutil.copytree(HERE, Path(scratch, "work"))
    make(work)
    shutil.copytree(work / "data", HERE / "data", ignore=shutil.ignore_patterns("run", "*lock"))
    for name in ("export.jsonl", "recorded.test.txt", "dump.rdb", "zz-workbench.aiml"):
        shutil.copy(work / name, HERE)
    surface.write(HERE / "surface.txt", surface.observe(shutil.copytree(HERE, work / "again")))
