"""What the benchmarks share: their inputs, the peer, and how ratios are reported."""

import argparse
import contextlib
import io
import random
import statistics
import time
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dinah.knowledge.sources.encoding import decode

OPENINGS = (
    "what is|do you like|tell me about|who invented|where can I find|I don't understand|"
    "have you ever seen|my friend has|why do people want|how much is|are you afraid of|I think that"
).split("|")
QUALITIES = "old new small red famous cheap quiet strange French broken wild perfect".split()
THINGS = (
    "computer dog river movie song robot garden planet book city train sandwich language "
    "teacher game mountain phone painting island bicycle"
).split()
ENDINGS = ("", "?", ".", " today?", " in winter", ", please", " and why?")


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--inputs", type=Path, help="one input a line; else generated lines")
    return parser


def read_inputs(path: Path | None) -> list[str]:
    if path is not None:
        return [line for line in decode(path.read_bytes()).split("\n") if line.strip()]
    pick = random.Random(1).choice
    return [
        f"{pick(OPENINGS)} the {pick(QUALITIES)} {pick(THINGS)}{pick(ENDINGS)}"
        for _ in range(10_000)
    ]


def alice_files() -> list[Path]:
    package = find_spec("aiml")
    if package is None or package.origin is None:
        raise SystemExit("The benchmarks need python-aiml: run them with the checkout's .venv.")
    return sorted(Path(package.origin).parent.glob("botdata/alice/*.aiml"))


def load_peer(files: Iterable[Path] | None = None) -> Any:
    """A python-aiml kernel on ALICE, unable to run commands or load more files."""
    import aiml

    kernel = aiml.Kernel()
    kernel.verbose(False)
    for tag in ("system", "learn"):
        kernel._elementProcessors[tag] = lambda element, session: ""
    with quiet():
        for path in alice_files() if files is None else files:
            kernel.learn(str(path))
    return kernel


def quiet() -> contextlib.AbstractContextManager[Any]:
    """python-aiml writes its complaints to standard error."""
    return contextlib.redirect_stderr(io.StringIO())


def per_cpu_second(respond: Callable[[str], object], lines: list[str]) -> float:
    with quiet():
        start = time.process_time()
        for line in lines:
            respond(line)
        return len(lines) / (time.process_time() - start)


def report(what: str, ratios: Iterable[float], detail: str = "") -> float:
    """Print and return the median of ratios that were each taken within one round."""
    taken = sorted(ratios)
    median = statistics.median(taken)
    spread = f"{taken[0]:.2f} to {taken[-1]:.2f}"
    print(f"{what}: {median:.2f}x ({spread}){'; ' + detail if detail else ''}", flush=True)
    return median
