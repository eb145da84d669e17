"""The 1998 language: matching 2,500 patterns against a loop over `re`, and the worst patterns."""

import os
import random
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import common

from dinah.interpreter.engine import Engine
from dinah.interpreter.languages.classic.patterns import PatternSet
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord

PATTERNS = 2500
ROUNDS = 5
LINES_A_ROUND = 1000
SHAPES = ("^{0} {1}", "{0} {1} ", "^{0} ({1}|{2}) ", "{0} .*{1} {2}", "^{0} {1}[ ]+$", "{0} {1}S? ")
SLOW = {
    "(A+)+$": "a" * 8000 + "b",
    "(A|AA)*(A|AA)*(A|AA)*B C": "b c " + "a" * 8000,
    "[AB]*A[AB]{900}C": "".join(random.Random(1).choices("ab", k=8000)) + " c",
}


def generate(sentences: list[str]) -> list[str]:
    """Patterns made of the inputs' own words, so that many of them match."""
    chance = random.Random(1)
    lines = [re.findall("[A-Z]+", sentence) for sentence in sentences]
    vocabulary = sorted({word for words in lines for word in words})
    # A bot of this size knows thousands of words, even where the inputs use only a few.
    while len(vocabulary) < PATTERNS:
        vocabulary.append("".join(chance.choices("AEIOUBDGKLMNPRST", k=6)))
    patterns: dict[str, None] = {}
    while len(patterns) < PATTERNS:
        words = chance.choice(lines)
        # A phrase that someone typed, or only its start.
        words = words[chance.randrange(3) :][: chance.randint(1, 3)]
        words += chance.choices(vocabulary, k=3)
        patterns[chance.choice(SHAPES).format(*map(str.upper, words))] = None
    return list(patterns)


def load(folder: Path, patterns: list[str]) -> Engine:
    paragraphs = (f"{pattern}\n---->\nReply {at}.\n" for at, pattern in enumerate(patterns))
    (folder / "bot.alice").write_text("\n".join(paragraphs))
    return Engine.load(folder / "bot.alice")


def compare(folder: Path, inputs: list[str]) -> None:
    normalizer = load(folder, ["A"]).normalizer
    sentences = [normalizer.phrase(line).normalized + " " for line in inputs]
    engine = load(folder, generate(sentences))
    best_first = [pattern for *_, pattern in engine.brain.part("classic patterns")]
    searches = [re.compile(pattern).search for pattern in best_first]
    pattern_set = PatternSet(best_first)
    record = ClientRecord()
    turn = engine.blank_turn()
    turn.steps = 10**12

    def loop(text: str) -> int | None:
        """At its best: compiled beforehand, in order of preference, stopping at the first."""
        for at, search in enumerate(searches):
            if search(text):
                return at
        return None

    def match(text: str) -> int | None:
        return pattern_set.first(turn, text.encode())

    found = [loop(text) for text in sentences[:LINES_A_ROUND]]
    if found != [match(text) for text in sentences[:LINES_A_ROUND]]:
        raise SystemExit("The matcher and the loop disagree.")
    contenders: dict[str, Callable[[str], object]] = {
        "matching": match,
        "a whole turn": lambda text: engine.run(record, TurnRequest(text)),
    }
    share = 1 - found.count(None) / len(found)
    for what, contender in contenders.items():
        batches = [sentences[start::ROUNDS][:LINES_A_ROUND] for start in range(ROUNDS)]
        ratios = [
            common.per_cpu_second(contender, batch) / common.per_cpu_second(loop, batch)
            for batch in batches
        ]
        detail = f"{PATTERNS:,} patterns, {share:.0%} of inputs match"
        common.report(f"{what}, against matching in a loop over re", ratios, detail)


def main() -> None:
    inputs = common.read_inputs(common.arguments(__doc__).parse_args().inputs)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DINAH_CACHE"] = f"{scratch}/cache"
        compare(Path(scratch), inputs)
        for pattern, text in SLOW.items():
            engine = load(Path(scratch), [pattern])
            start = time.process_time()
            engine.run(ClientRecord(), TurnRequest(text))
            print(
                f"{pattern} on {len(text):,} bytes: {(time.process_time() - start) * 1000:.1f} ms"
            )


if __name__ == "__main__":
    main()
