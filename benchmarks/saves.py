"""CPU time of `snapshot` and `restore`, for 1,000 clients with full histories."""

import json
import tempfile
import time
import timeit
from itertools import cycle
from statistics import median

from common import arguments, read_inputs

from dinah.interpreter import Bot
from dinah.knowledge.sources.settings import Limits
from dinah.knowledge.store import FileStore

CLIENTS = 1000
PREDICATES = 20
ROUNDS = 9


def measure(where: str, bot: Bot, lines: list[str]) -> None:
    inputs = cycle(lines)
    for client in (f"player{number}" for number in range(CLIENTS)):
        bot.set_predicates(client, {f"quest{n}": n for n in range(PREDICATES)})
        for _ in range(Limits().history_turns):
            bot.respond(next(inputs), client)
    save = bot.snapshot()
    print(f"{where}: {len(json.dumps(save)) / 1e6:.1f} MB of JSON")
    for name, call in {"snapshot": bot.snapshot, "restore": lambda: bot.restore(save)}.items():
        # A game runs with the collector on, and it is much of the cost.
        taken = timeit.repeat(call, "gc.enable()", time.process_time, ROUNDS, number=1)
        print(f"  {name}: {median(taken) * 1e3:.0f} ms, at worst {max(taken) * 1e3:.0f}")


def main() -> None:
    lines = read_inputs(arguments(__doc__).parse_args().inputs)
    measure("in memory", Bot.load("alice", seed=1), lines)
    with tempfile.TemporaryDirectory() as folder, FileStore(folder) as store:
        measure("in a FileStore", Bot.load("alice", seed=1, store=store), lines)


if __name__ == "__main__":
    main()
