"""How often the arena's machine judge calls a player a machine, over seeded games.

Example: .venv/bin/python benchmarks/arena_judge.py --games 200 alice eliza dinah
"""

import argparse
import sys
from pathlib import Path

from dinah.interpreter import Bot
from dinah.tools.arena.judge.evidence import assess

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.stand_ins import STAND_INS, examine

# None: until the judge is sure.
LENGTHS = (5, 10, 30, None)


def report(name, new_player, seeds):
    cells = []
    for length in LENGTHS:
        games = (examine(new_player(f"{seed}-{length}"), str(seed), length) for seed in seeds)
        cells.append(sum(assess(transcript).is_machine for transcript in games) / len(seeds))
    print(f"{name:<24}" + "".join(f"{cell:>12.1%}" for cell in cells), flush=True)


def client_of(bot):
    return lambda client: lambda text: bot.respond(text, client=client).text


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bots", nargs="*", default=["alice", "eliza", "dinah"])
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.games)

    print(f"Called a machine, of {options.games} games, by the number of exchanges")
    print(" " * 24 + "".join(f"{length or 'until sure':>12}" for length in LENGTHS))
    for spec in options.bots:
        report(Path(spec).name, client_of(Bot.load(spec, seed=1)), seeds)
    for kind in STAND_INS:
        report(f"stand-in: {kind.__name__}", lambda seed, kind=kind: kind(seed).reply, seeds)


if __name__ == "__main__":
    main()
