"""Start-up and reply time of a CHAT-L bot of 2,000 topics, against one of 20."""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments, per_cpu_second, read_inputs, report

from dinah.interpreter import Bot

SIZES = (20, 2000)
ROUNDS = 7
TURNS = 6000
START = "import sys; from dinah.interpreter import Bot; Bot.load(sys.argv[1]).respond('thing7?')"
TOPIC = """
synonym: ~kind{n} (sort{n} variety{n} "own brand{n}")
topic: ~SUBJECT{n} (thing{n} ~kind{n} place{n}_name)
g: Shall we talk about thing {n}?
  a: (yes sure) Good.
g: Thing {n} has a long history.
?: (%type=whatquestion AND (price cost)) Thing {n} costs ^calc({n} * 3) pounds.
  a: (why THEN so) Demand.
?: (you THEN like AND NOT really) ^random(Yes | Very much), number {n}.
s: (I NEXT own NEXT %number) ^set(count *1) So you own *1.
u: (~kind{n} AND %tense=past) That was another sort.
"""
ABOUT_A_TOPIC = (
    "What is the price of thing{n}?|why so|do you like variety{n}|I own twelve sort{n}|thing{n}"
).split("|")


def write_bot(folder: Path, topics: int) -> Path:
    path = folder / f"topics{topics}.chatl"
    path.write_text("".join(TOPIC.format(n=n) for n in range(topics)) + "topic: ~GRUNT ()\ng: Hm.")
    return path


def conversation(topics: int, other_lines: list[str]) -> list[tuple[str, str]]:
    """Clients who each take up one topic, drawn from all of them, and then say something else."""
    chance = random.Random(1)
    turns = []
    while len(turns) < TURNS:
        client, n = f"client{len(turns)}", chance.randrange(topics)
        lines = [line.format(n=n) for line in ABOUT_A_TOPIC] + [chance.choice(other_lines)]
        turns += [(line, client) for line in lines]
    return turns


def process_seconds(path: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", START, path], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(path: Path, turns: list[tuple[str, str]]) -> list[float]:
    start = time.process_time()
    bot = Bot.load(path, seed=1)
    bot.respond("thing7?")
    loading = time.process_time() - start
    passes = [
        1 / per_cpu_second(lambda turn, tag=tag: bot.respond(turn[0], tag + turn[1]), turns)
        for tag in ("first", "second")
    ]
    return [process_seconds(path), loading, *passes]


def main() -> None:
    other_lines = read_inputs(arguments(__doc__).parse_args().inputs)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DINAH_CACHE"] = scratch
        bots = [(write_bot(Path(scratch), n), conversation(n, other_lines)) for n in SIZES]
        for path, _ in bots:
            process_seconds(path)
        rounds = [[measure(*bot) for bot in bots] for _ in range(ROUNDS)]
    measures = (
        "a new process, from the cache to the first reply",
        "the load and first reply alone",
        "a reply, while topics are still loading",
        "a reply, with topics loaded",
    )
    for column, what in enumerate(measures):
        small, large = (min(taken[size][column] for taken in rounds) for size in (0, 1))
        ratios = (taken[1][column] / taken[0][column] for taken in rounds)
        report(f"CPU time of {what}", ratios, f"{large * 1e3:.3f} against {small * 1e3:.3f} ms")


if __name__ == "__main__":
    main()
