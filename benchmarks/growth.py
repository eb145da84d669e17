"""The cost of one more lesson among many, and the memory of `review --all` on a long log."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from dinah.interpreter import Bot
from dinah.knowledge.clients import lessons
from dinah.knowledge.files.dialog import DialogFiles
from dinah.knowledge.store import FileStore
from dinah.logs.dialog import append_log
from dinah.logs.record import DialogRecord

AIML = """<aiml><category><pattern>TEACH *</pattern><template><{0}><category>
<pattern><eval><star/></eval></pattern><template>Known.</template>
</category></{0}></template></category></aiml>"""
CLASSIC = "^TEACH\n---->\n+~learn_column(star2(), 'Known.') + Noted.\n"
SETTINGS = 'learning = "open"\n[limits]\nrecord_bytes = 100_000_000\nsteps = 1_000_000\n'
SAMPLE = 200


def lesson_costs(folder: Path, file: str, rules: str, shared: bool, sizes: list[int]) -> str:
    """Of teaching a rule and then using it, in CPU time."""
    (folder / "bot").mkdir(parents=True)
    (folder / "bot" / file).write_text(rules)
    (folder / "bot/bot.toml").write_text(SETTINGS)
    costs, taught = [], 0
    with FileStore(folder / "data") as store:
        bot = Bot.load(folder / "bot", store=store)
        for size in sizes:
            seconds = []
            for number in range(taught, taught := size + SAMPLE):
                started = time.process_time()
                bot.respond(f"teach define w{number}", f"teacher{number}" if shared else "pupil")
                assert bot.respond(f"define w{number}", "pupil").text == "Known."
                seconds.append(time.process_time() - started)
            costs.append(f"{sorted(seconds[-SAMPLE:])[SAMPLE // 2] * 1e6:.0f} µs at {size:,}")
    return ", ".join(costs)


def review_megabytes(folder: Path, lines: int) -> float:
    """Every conversation has ten turns, and all go on at once."""
    alike = {"v": 1, "bot": "b", "ip": "", "input": "Hello there", "normalized": ["HELLO THERE"]}
    alike |= {"reply": "Hi.", "rules": ["a.aiml:1"], "fallback": False, "duration_ms": 0.1}
    with closing(DialogFiles(folder)) as log:
        for start in range(0, lines, 1000):
            places = (divmod(n, lines // 10) for n in range(start, start + 1000))
            turns = [DialogRecord(time=1e9 + t, client=f"c{c}", turn=t, **alike) for t, c in places]
            append_log(log, turns)
    command = [Path(sys.executable).with_name("dinah"), "review", "--all", "--json"]
    process = subprocess.Popen([*command, "--data", folder], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=9000, help="and ten times as many")
    parser.add_argument("--lines", type=int, default=270_000, help="and ten times as many")
    options = parser.parse_args()
    sizes = [0, options.lessons, 10 * options.lessons]
    lessons.UNREVIEWED_LIMIT = 2 * sizes[-1]
    with tempfile.TemporaryDirectory() as scratch:
        # First, since a child's peak memory starts from its parent's.
        for lines in (options.lines, 10 * options.lines):
            megabytes = review_megabytes(Path(scratch, str(lines)), lines)
            print(f"review --all of {lines:,} lines: {megabytes:.0f} MB", flush=True)
        for name, file, rules, shared in (
            ("A shared <learnf>", "a.aiml", AIML.format("learnf"), True),
            ("A client's own <learn>", "a.aiml", AIML.format("learn"), False),
            ("A shared learn_column", "a.alice", CLASSIC, True),
        ):
            costs = lesson_costs(Path(tempfile.mkdtemp(dir=scratch)), file, rules, shared, sizes)
            print(f"{name}: {costs}", flush=True)


if __name__ == "__main__":
    main()
