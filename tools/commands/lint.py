import sys
from collections import Counter
from pathlib import Path

import click

from ...interpreter.engine import Engine
from ...knowledge.sources.files import BUNDLED, locate
from ...knowledge.sources.problems import Problem
from ..admin.text import number_of
from ..options.common import json_option, print_json, printable

# With more problems than this, the rest of each kind are only counted.
_SCREENFUL = 20


@click.command()
@click.argument("bot")
@click.option("--all", "show_all", is_flag=True, help="List every problem, however many.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def command(bot: str, show_all: bool, strict: bool, as_json: bool) -> None:
    """Report what is wrong with a bot's sources. Errors give a non-zero status.

    \b
    Example:
      dinah lint ./mybot
    """
    engine = Engine.load(bot)
    problems = engine.lint()
    if as_json:
        print_json({"rules": engine.brain.rule_count, "problems": [p._asdict() for p in problems]})
    else:
        shown = problems if show_all else _screenful(problems)
        # Paths that an editor can open.
        location = locate(bot)
        folder = Path(bot) if location.is_dir() and location.parent != BUNDLED else Path()
        for problem in shown:
            click.echo(printable(str(problem._replace(file=str(folder / problem.file)))))
        if hidden := Counter(p.kind for p in problems) - Counter(p.kind for p in shown):
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in hidden.most_common())
            click.echo(f"Not shown (--all lists them): {kinds}.")
        counts = Counter(problem.severity for problem in problems)
        errors, warnings = (number_of(counts[kind], kind) for kind in ("error", "warning"))
        click.echo(f"{number_of(engine.brain.rule_count, 'rule')}, {errors}, {warnings}.")
    if any(strict or problem.severity == "error" for problem in problems):
        sys.exit(1)


def _screenful(problems: list[Problem]) -> list[Problem]:
    """Errors come first, and then the first few warnings of each kind."""
    if len(problems) <= _SCREENFUL:
        return problems
    seen: Counter[str] = Counter()
    ranked = []
    for problem in problems:
        seen[problem.kind] += 1
        ranked.append((problem.severity != "error", seen[problem.kind], problem))
    return sorted(problem for *_, problem in sorted(ranked)[: _SCREENFUL // 2])
