"""Replies per CPU second on ALICE, in process: Dinah beside python-aiml."""

import gc
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import common

from dinah.interpreter import Bot, native

# The engines take turns this many lines at a time, so that a slow moment hits both.
CHUNK = 1000
NEAR_MISS_RULES = """<aiml>
<category><pattern>* A * A * A * A * A * A * A * END</pattern><template>hit</template></category>
<category><pattern>^ ^ ^ ^ ^ ^ ^ ^ END</pattern><template>hit</template></category>
<category><pattern>*</pattern><template>miss</template></category>
</aiml>"""

Respond = Callable[[str], object]


def side_by_side(ours: Respond, theirs: Respond, lines: list[str]) -> tuple[float, float]:
    seconds = [0.0, 0.0]
    for start in range(0, len(lines), CHUNK):
        chunk = lines[start : start + CHUNK]
        for side, respond in enumerate((ours, theirs)):
            seconds[side] += len(chunk) / common.per_cpu_second(respond, chunk)
    return len(lines) / seconds[0], len(lines) / seconds[1]


def near_miss_milliseconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wild.aiml").write_text(NEAR_MISS_RULES)
        bot = Bot.load(folder)
    start = time.perf_counter()
    reply = bot.respond("a " * 200)
    elapsed = time.perf_counter() - start
    assert reply.text == "miss", reply.text
    return elapsed * 1000


def main() -> None:
    parser = common.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    lines = common.read_inputs(options.inputs)
    print("Dinah runs", "with native modules" if native.is_active() else "as plain Python")
    peer = common.load_peer()
    gc.freeze()  # Or Dinah would pay for the collector's walks through the peer's rules.
    rates: dict[str, list[tuple[float, float]]] = {}
    for number in range(options.rounds):
        distinct = list({line.casefold().rstrip(".?!"): line for line in lines}.values())
        random.Random(number).shuffle(distinct)
        seen, unseen = distinct[::2], distinct[1::2]
        fresh, running = Bot.load("alice", seed=number), Bot.load("alice", seed=number)
        common.per_cpu_second(running.respond, seen)
        for name, bot, inputs in (
            ("just loaded", fresh, lines),
            ("rules already in memory", fresh, lines),
            ("lines never seen before", running, unseen),
        ):
            rates.setdefault(name, []).append(side_by_side(bot.respond, peer.respond, inputs))
    for name, pairs in rates.items():
        ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
        detail = f"{ours:,.0f} against {theirs:,.0f}"
        common.report(f"Replies per CPU second, {name}", (a / b for a, b in pairs), detail)
    print(f"Eight wildcards against a 200-word near miss: {near_miss_milliseconds():.1f} ms")


if __name__ == "__main__":
    main()
