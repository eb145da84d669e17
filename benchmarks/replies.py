"""Replies per CPU second on ALICE, in process: Dinah beside python-aiml."""

import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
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

_respond: Callable[[str], object]


def _load(seed: int | None) -> None:
    global _respond
    _respond = common.load_peer().respond if seed is None else Bot.load("alice", seed).respond


def _seconds(lines: list[str]) -> float:
    return len(lines) / common.per_cpu_second(_respond, lines)


def engine_process(seed: int | None) -> ProcessPoolExecutor:
    """Dinah with this seed, or the peer, alone in a process: neither walks the other's heap."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _load, (seed,))


def side_by_side(engines: list[ProcessPoolExecutor], lines: list[str]) -> tuple[float, float]:
    seconds = [0.0, 0.0]
    for start in range(0, len(lines), CHUNK):
        for side, engine in enumerate(engines):
            seconds[side] += engine.submit(_seconds, lines[start : start + CHUNK]).result()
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
    distinct = list({line.casefold().rstrip(".?!"): line for line in lines}.values())
    rates: dict[str, list[tuple[float, float]]] = {}
    with engine_process(None) as peer:
        for number in range(options.rounds):
            random.Random(number).shuffle(distinct)
            with engine_process(number) as fresh, engine_process(number) as running:
                running.submit(_seconds, distinct[::2]).result()
                for name, ours, inputs in (
                    ("just loaded", fresh, lines),
                    ("rules already in memory", fresh, lines),
                    ("lines never seen before", running, distinct[1::2]),
                ):
                    rates.setdefault(name, []).append(side_by_side([ours, peer], inputs))
    for name, pairs in rates.items():
        ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
        detail = f"{ours:,.0f} against {theirs:,.0f}"
        common.report(f"Replies per CPU second, {name}", (a / b for a, b in pairs), detail)
    print(f"Eight wildcards against a 200-word near miss: {near_miss_milliseconds():.1f} ms")


if __name__ == "__main__":
    main()
