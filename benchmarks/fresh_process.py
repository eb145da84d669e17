"""Loads one engine in a process of its own, and answers lines there. Used by other benchmarks."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Costs(NamedTuple):
    # By the clock, from before the process exists until its first reply.
    start_seconds: float
    replies_per_cpu_second: float
    peak_megabytes: float


def measure(bot: str, lines: list[str], cache: str) -> Costs:
    """`bot` is one that Dinah loads, or "python-aiml" for the peer on ALICE."""
    command = [sys.executable, __file__, bot, str(time.time())]
    environment = os.environ | {"DINAH_CACHE": cache}
    output = subprocess.check_output(command, input=json.dumps(lines), env=environment, text=True)
    return Costs(*json.loads(output))


def _child(bot: str, launched: float) -> None:
    if bot == "python-aiml":
        import common

        respond = common.load_peer().respond
    else:
        from dinah.interpreter import Bot

        respond = Bot.load(bot).respond
    respond("Hello")
    start_seconds = time.time() - launched
    import common

    rate = common.per_cpu_second(respond, json.load(sys.stdin))
    # Not getrusage, whose peak starts from that of the parent.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps(Costs(start_seconds, rate, int(peak[1]) / 1024)))


if __name__ == "__main__":
    _child(sys.argv[1], float(sys.argv[2]))
