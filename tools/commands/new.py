import json
import shlex
import shutil
from pathlib import Path

import click

from ...knowledge.errors import DinahError

_STARTER = Path(__file__).parent.with_name("starter")


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
def command(name: Path) -> None:
    """Write a small starter bot into the new folder NAME.

    \b
    Example:
      dinah new mybot && dinah chat mybot
    """
    if name.exists() and (not name.is_dir() or any(name.iterdir())):
        raise DinahError(f"{name} already exists: choose another name")
    for source in sorted(_STARTER.rglob("*.*")):
        target = name / source.relative_to(_STARTER)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    settings = name / "bot.toml"
    title = json.dumps(name.resolve().name, ensure_ascii=False)
    settings.write_text(settings.read_text("utf-8").replace('"Starter"', title), "utf-8")
    folder = shlex.quote(str(name))
    click.echo(f"Wrote a bot. Its rules are in {name / 'main.aiml'}. Try:")
    for verb in ("chat", "lint", "serve"):
        click.echo(f"  dinah {verb} {folder}")
