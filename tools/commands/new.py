import json
import shlex
import shutil
from pathlib import Path

import click

from ...knowledge.errors import DinahError

_STARTERS = Path(__file__).parent.with_name("starter")


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--faq", is_flag=True, help="Start from a sheet of questions and answers, and a form."
)
def command(name: Path, faq: bool) -> None:
    """Write a small starter bot into the new folder NAME.

    \b
    Example:
      dinah new helpdesk --faq && dinah serve helpdesk
    """
    if name.exists() and (not name.is_dir() or any(name.iterdir())):
        raise DinahError(f"{name} already exists: choose another name")
    starter, rules = (_STARTERS / "faq", "faq.csv") if faq else (_STARTERS / "aiml", "main.aiml")
    for source in sorted(starter.rglob("*.*")):
        target = name / source.relative_to(starter)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    settings = name / "bot.toml"
    title = json.dumps(name.resolve().name, ensure_ascii=False)
    settings.write_text(settings.read_text("utf-8").replace('"Starter"', title), "utf-8")
    folder = shlex.quote(str(name))
    click.echo(f"Wrote a bot. Its rules are in {name / rules}. Try:")
    for verb in ("chat", "lint", "serve"):
        click.echo(f"  dinah {verb} {folder}")
