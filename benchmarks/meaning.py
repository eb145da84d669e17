"""How well, and how quickly, bots match by meaning at the default settings.

    python benchmarks/meaning.py BOT LABELLED.tsv [--log LOG]

Each labelled line is a question, a tab, and the right reply, or `oos` if it should have none.
With a log, the bot is scored again with the sheet that the onslaught drafts from it.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dinah.interpreter import Bot
from dinah.knowledge.sources.encoding import decode

OUT_OF_SCOPE = "oos"


def share(cases: list[bool]) -> str:
    return f"{sum(cases) / (len(cases) or 1):.1%}"


def score(title: str, bot: Bot, labelled: list[list[str]]) -> None:
    started = time.process_time()
    replies = [(bot.respond(text, f"c{n}"), label) for n, (text, label) in enumerate(labelled)]
    milliseconds = (time.process_time() - started) / len(labelled) * 1000
    inside = [(reply, label) for reply, label in replies if label != OUT_OF_SCOPE]
    outside = [reply for reply, label in replies if label == OUT_OF_SCOPE]
    answered = [(reply, label) for reply, label in replies if not reply.fallback]

    def is_right(reply, label):
        return label == OUT_OF_SCOPE if reply.fallback else label in reply.responses

    def is_offered(reply, label):
        return any(bot.respond(wording).text == label for wording in reply.suggestions)

    figures = {
        "in scope answered": [not reply.fallback for reply, _ in inside],
        "of those rightly": [is_right(*case) for case in inside if not case[0].fallback],
        "out of scope answered": [not reply.fallback for reply in outside],
        "out of scope offered buttons": [bool(reply.suggestions) for reply in outside],
        "all answers right": [is_right(*case) for case in answered],
        "in scope right or offered": [is_right(*case) or is_offered(*case) for case in inside],
        "all handled rightly": [is_right(*case) for case in replies],
    }
    listed = ", ".join(f"{name} {share(cases)}" for name, cases in figures.items())
    print(f"{title} ({len(labelled):,}): {listed}; {milliseconds:.1f} ms of CPU a turn", flush=True)


def load_and_score(title: str, folder: Path, labelled: list[list[str]]) -> None:
    started = time.perf_counter()
    bot = Bot.load(folder)
    print(f"{title}: loaded in {time.perf_counter() - started:.1f} s")
    score("  All lines", bot, labelled)
    score("  Even lines, which no constant was chosen on", bot, labelled[1::2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", type=Path, help="a folder")
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--model", help='another model, or "none"')
    given = parser.parse_args()
    lines = decode(given.labelled.read_bytes()).splitlines()
    labelled = [row for row in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE) if row]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in given.bot.iterdir():
            (folder / file.name).write_bytes(file.read_bytes())
        model = f"model = '{given.model}'" if given.model else ""
        (folder / "bot.toml").write_text(f"[meaning]\nenabled = true\n{model}")
        load_and_score(str(given.bot), folder, labelled)
        if given.log:
            command = [sys.executable, "-P", "-m", "dinah.tools", "onslaught", folder, given.log]
            command += ["--draft", folder / "log.faq.csv"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            load_and_score("With its draft", folder, labelled)


if __name__ == "__main__":
    main()
