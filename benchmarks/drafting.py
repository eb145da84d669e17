"""Scores drafted rules on labelled questions that drafting never sees.

    python benchmarks/drafting.py BOT LOG LABELLED.tsv

Each line of the last is a question, a tab, and the right reply, or `oos` if it should have none.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.sources.encoding import decode

OUT_OF_SCOPE = "oos"


def score(title: str, engine: Engine, labelled: list[list[str]]) -> None:
    replies = [
        (engine.run(ClientRecord(), TurnRequest(text)).reply, label) for text, label in labelled
    ]
    inside = [(reply, label) for reply, label in replies if label != OUT_OF_SCOPE]
    outside = [not reply.fallback for reply, label in replies if label == OUT_OF_SCOPE]
    right = [reply.text == label for reply, label in inside if not reply.fallback]
    print(
        f"{title}: {len(right) / (len(inside) or 1):.1%} of {len(inside):,} in scope answered, "
        f"{sum(right) / (len(right) or 1):.1%} of those rightly; "
        f"{sum(outside) / (len(outside) or 1):.1%} of {len(outside):,} out of scope answered",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("bot", "log", "labelled"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--precision", nargs="+", default=["0.8"])
    given = parser.parse_args()
    lines = decode(given.labelled.read_bytes()).splitlines()
    labelled = [row for row in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE) if row]
    score("before", Engine.load(given.bot), labelled)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "drafts.aiml")
        for precision in given.precision:
            command = [sys.executable, "-P", "-m", "dinah.tools", "onslaught", given.bot, given.log]
            command += ["--draft", draft, "--precision", precision]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            rules = draft.read_bytes()
            title = f"precision {precision}, {rules.count(b'<category>'):,} rules"
            score(title, Engine.load(given.bot, overlay={draft.name: rules}), labelled)


if __name__ == "__main__":
    main()
