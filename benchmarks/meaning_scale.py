"""What matching by meaning costs: compiling, a turn beside the bare model, and a server's memory.

python benchmarks/meaning_scale.py [--inputs FILE]
"""

import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common

from dinah.interpreter import Bot
from dinah.interpreter.meaning.cache import usable_encoder
from dinah.knowledge.sources.settings import Meaning
from dinah.servers.client import Client
from dinah.servers.shared.state_file import running_servers

WORDINGS_AN_ANSWER = 10
TURNS = 300


def write_sheet(path: Path, lines: list[str], rows: int) -> Path:
    """Each question is the start of one line and the end of another."""
    chance, questions = random.Random(0), set()
    while len(questions) < rows:
        first, second = (line.split() for line in chance.sample(lines, 2))
        questions.add(" ".join(re.findall(r"\w+", " ".join(first[:4] + second[-4:]).lower())))
    with path.open("w", newline="") as file:
        entries = (
            (q, f"Answer {n // WORDINGS_AN_ANSWER}") for n, q in enumerate(sorted(questions))
        )
        csv.writer(file).writerows([("question", "answer"), *entries])
    return path


def server_megabytes(sheet: Path, model: str, lines: list[str]) -> float:
    """The proportional set size of a server with four pumps."""
    (sheet.parent / "bot.toml").write_text(f"meaning.model = '{model}'")
    data = sheet.parent / "dinah-data"
    command = [sys.executable, "-P", "-m", "dinah.tools", "serve", sheet.parent, "--data", data]
    command += ["--http-port", "0", "--aitp-port", "0", "--pumps", "4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.stdout.readline()
            [state] = running_servers(data)
            with Client(state.aitp) as aitp:
                for number, line in enumerate(lines):
                    aitp.ask(line, client=str(number))
            texts = (Path(f"/proc/{each.pid}/smaps_rollup").read_text() for each in state.processes)
            return sum(int(re.search(r"Pss: +(\d+)", text)[1]) for text in texts) / 1024
        finally:
            process.terminate()


def main() -> None:
    lines = common.read_inputs(common.arguments(__doc__).parse_args().inputs)
    asked, model = random.Random(1).choices(lines, k=TURNS), Meaning().model
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DINAH_CACHE"] = f"{scratch}/cache"
        Path(scratch, "bot").mkdir()
        sheet = write_sheet(Path(scratch, "bot/faq.csv"), lines, 1500)
        # Before this process loads the model, whose pages it would share.
        added = server_megabytes(sheet, model, asked) - server_megabytes(sheet, "none", asked)
        print(f"The model adds {added:.0f} MB to a server")
        encode = usable_encoder(model).encode
        for rows in (1500, 30_000):
            sheet = write_sheet(Path(scratch, f"{rows}.csv"), lines, rows)
            started = time.process_time()
            bot = Bot.load(sheet)
            seconds = time.process_time() - started
            turn, alone = (
                1000 / common.per_cpu_second(run, asked) for run in (bot.respond, encode)
            )
            print(
                f"{rows:,} rows: compiled in {seconds:.1f} s of CPU; a turn takes {turn:.1f} ms, "
                f"{turn / alone:.1f} times the model alone"
            )


if __name__ == "__main__":
    main()
