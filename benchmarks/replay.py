"""`dinah onslaught` on ALICE against python-aiml answering the same lines, by the clock.

The onslaught plays a repeated line once, so there are two logs: the inputs over and over, and
lines that are all different. python-aiml has no cache, so its rate on a sample stands for all.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from common import arguments, load_peer, quiet, read_inputs

from dinah.interpreter.brain.compiler import compile_bot

PEER_SAMPLE = 10_000


def distinct(inputs: list[str]) -> Iterator[str]:
    """Each is a real input with a word or two put in from others."""
    chance = random.Random(1)
    vocabulary = sorted({word for line in inputs for word in line.split() if word.isalpha()})
    seen = set()
    for line in cycle(inputs):
        words = line.split()
        while (key := hash(line)) in seen:
            # Neither first nor after the end mark, so that it stays the same kind of sentence.
            place = chance.randrange(len(words) > 1, len(words))
            words.insert(place, chance.choice(vocabulary))
            line = " ".join(words)
        seen.add(key)
        yield line


def peer_rate(peer: Any, log: Path, lines: int) -> float:
    with log.open(encoding="utf-8") as file, quiet():
        sample = list(islice(file, 0, None, max(1, lines // PEER_SAMPLE) | 1))
        start = time.perf_counter()
        for line in sample:
            peer.respond(line, "fresh")
            peer._deleteSession("fresh")
        return len(sample) / (time.perf_counter() - start)


# A process starts with its parent's peak memory, so a small one stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "w"), check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte)
"""


def onslaught(log: Path, lines: int) -> tuple[float, float, float]:
    """Seconds by the clock and of CPU, start-up and report included, and the largest process."""
    output = log.with_suffix(".json")
    command = [sys.executable, "-P", "-m", "dinah.tools", "onslaught", "alice", log, "--json"]
    start = time.perf_counter()
    measured = subprocess.check_output([sys.executable, "-c", MEASURE, output, *command])
    seconds = time.perf_counter() - start
    if (counted := json.loads(output.read_bytes())["inputs"]) != lines:
        raise SystemExit(f"The onslaught counted {counted:,} of {lines:,} lines.")
    cpu, megabytes = map(float, measured.split())
    return seconds, cpu, megabytes


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    given = parser.parse_args()
    inputs = read_inputs(given.inputs)
    compile_bot("alice")
    peer = load_peer()
    print(f"{os.cpu_count()} cores, {len(set(inputs)):,} distinct inputs")
    kinds: dict[str, Callable[[list[str]], Iterator[str]]] = {
        "repeated": cycle,
        "all different": distinct,
    }
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.txt")
        for kind, make in kinds.items():
            for lines in (given.lines // 10, given.lines):
                with log.open("w", encoding="utf-8") as file:
                    file.writelines(f"{line}\n" for line in islice(make(inputs), lines))
                before = peer_rate(peer, log, lines)
                seconds, cpu, megabytes = onslaught(log, lines)
                rate = (before + peer_rate(peer, log, lines)) / 2
                print(
                    f"replay of {lines:,} lines, {kind}: {lines / seconds / rate:.2f}x python-aiml "
                    f"({rate:,.0f}/s); {seconds:.1f} s, {cpu:.1f} s of CPU, "
                    f"largest process {megabytes:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
