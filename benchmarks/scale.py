"""ALICE beside a bot with ten times her rules: cost of a reply, compile time and memory.

The large bot is ALICE and nine copies of her in which the last word of each pattern is changed.
So the new rules branch off inside the part of the trie that inputs walk, and replies stay alike.
"""

import re
import shutil
import tempfile
from pathlib import Path

import common
from fresh_process import measure

from dinah.knowledge.sources.files import locate

LAST_WORD = re.compile(rb"(?<=[A-Za-z0-9])(?=[ *_]*</pattern>)")


def write_bot(folder: Path, copies: int) -> str:
    folder.mkdir()
    shutil.copy(locate("alice") / "bot.toml", folder)
    for path in common.alice_files():
        shutil.copy(path, folder)
        for copy in range(1, copies):
            changed = LAST_WORD.sub(b"Q%d" % copy, path.read_bytes())
            (folder / f"0{copy}-{path.name}").write_bytes(changed)
    return str(folder)


def main() -> None:
    parser = common.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    lines = common.read_inputs(options.inputs)
    with tempfile.TemporaryDirectory() as scratch:
        bots = [write_bot(Path(scratch, f"times-{copies}"), copies) for copies in (1, 10)]
        compiled = [[measure(bot, lines[:1], scratch) for bot in bots]]
        cached = [[measure(bot, lines, scratch) for bot in bots] for _ in range(options.rounds)]
    for what, rounds, cost, unit in (
        ("a reply's cost", cached, lambda costs: 1e6 / costs.replies_per_cpu_second, "µs"),
        ("compile time", compiled, lambda costs: costs.start_seconds, "s"),
        ("memory to compile", compiled, lambda costs: costs.peak_megabytes, "MB"),
        ("memory to serve", cached, lambda costs: costs.peak_megabytes, "MB"),
    ):
        detail = f"{cost(rounds[-1][1]):.1f} {unit} against {cost(rounds[-1][0]):.1f} {unit}"
        ratios = (cost(large) / cost(small) for small, large in rounds)
        common.report(f"Ten times the rules, {what}", ratios, detail)


if __name__ == "__main__":
    main()
