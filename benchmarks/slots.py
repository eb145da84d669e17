"""How many dates, times and party sizes a form reads rightly, and how quickly.

    python benchmarks/slots.py MESSAGES.jsonl [--errors]

Each line has `say`, the message; `asked`, the slots just asked for; and `values`, those of `date`,
`time` and `people` that it gives on Friday 1 March 2019. Alternate blocks of 100 lines were used in
writing the grammar. The others were not, and --errors does not show them.
"""

import argparse
import json
import tempfile
import time
from datetime import datetime
from pathlib import Path

from dinah.interpreter import Bot

NOW = datetime(2019, 3, 1, 9)
BLOCK = 100
SLOTS = {
    "date": 'type = "date"\nask = "Which day?"',
    "time": 'type = "time"\nask = "What time?"',
    "people": 'type = "number"\nmin = 1\nmax = 12\nask = "For how many?"',
}


def load(folder: Path, first: str) -> Bot:
    """A bot whose form asks for this slot first."""
    slots = "".join(f"[slots.{name}]\n{SLOTS[name]}\n" for name in dict.fromkeys([first, *SLOTS]))
    (folder / first).mkdir()
    (folder / first / "table.form.toml").write_text(f'start = "book"\nconfirm = "Right?"\n{slots}')
    (folder / first / "bot.toml").write_text("[meaning]\nenabled = false")
    return Bot.load(folder / first)


def score(title: str, bots: dict[str, Bot], cases: list[dict], show_errors: bool) -> None:
    results: dict[str, list[bool]] = {name: [] for name in (*SLOTS, "invented")}
    seconds = 0.0
    for number, case in enumerate(cases):
        bot, client = bots[[*case["asked"], "date"][0]], f"{title} {number}"
        bot.respond("book", client, now=NOW)
        started = time.process_time()
        bot.respond(case["say"], client, now=NOW)
        seconds += time.process_time() - started
        found = {name: value for name, value in bot.predicates(client).items() if name in SLOTS}
        wanted = {name: value for name, value in case["values"].items() if value != "dontcare"}
        for name, value in wanted.items():
            results[name].append(found.get(name) == value)
        if not wanted:
            results["invented"].append(bool(found))
        if show_errors and found != wanted:
            print(f"  {case['say']!r}: {found}, not {wanted}")
    shares = (f"{name} {sum(r) / len(r):.1%} of {len(r):,}" for name, r in results.items() if r)
    print(f"{title}: {', '.join(shares)}; {seconds / len(cases) * 1000:.2f} ms of CPU a turn")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--errors", action="store_true", help="only the seen half, with its errors")
    given = parser.parse_args()
    cases = [json.loads(line) for line in given.messages.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        bots = {name: load(Path(scratch), name) for name in SLOTS}
        for half, title in enumerate(["Seen"] if given.errors else ["Seen", "Unseen"]):
            chosen = [case for line, case in enumerate(cases) if line // BLOCK % 2 == half]
            score(title, bots, chosen, given.errors)


if __name__ == "__main__":
    main()
