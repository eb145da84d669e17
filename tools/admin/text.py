"""Terminal output for the tools. Control characters in what visitors wrote are replaced."""

import shutil
import sys
import time
from datetime import datetime, timedelta

import click

from ...servers.shared.state_file import ServerState
from ..options.common import printable

_NARROWEST_TEXT = 20

DAY_AND_TIME = "%Y-%m-%d %H:%M:%S"
TIME = "%H:%M:%S"


def local_time(moment: float, form: str = DAY_AND_TIME) -> str:
    try:
        return datetime.fromtimestamp(moment).strftime(form)
    except (OverflowError, OSError, ValueError):
        return "?"


def number_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def serving_for(server: ServerState) -> str:
    uptime = timedelta(seconds=round(time.time() - server.started))
    return f"Serving {', '.join(server.bots)} for {uptime}" if server.ready else "Starting"


def holds(wanted: str, *texts: str) -> bool:
    """Whether any of the texts holds what is wanted, whatever the case."""
    folded = wanted.casefold()
    return any(folded in text.casefold() for text in texts)


def print_heading(title: str, *facts: str) -> None:
    rest = click.style(printable(", ".join(facts)), dim=True)
    click.echo(f"{click.style(printable(title), bold=True)}  {rest}")


def print_field(label: str, text: str, colour: str | None = None) -> None:
    """On a terminal long text stays in its column, where it cannot pass for another field."""
    margin = f"{printable(label)}  "
    for line in _wrapped(printable(text), len(margin)):
        click.echo(click.style(margin, dim=True) + click.style(line, fg=colour))
        margin = " " * len(margin)


def _wrapped(text: str, margin: int) -> list[str]:
    if not sys.stdout.isatty():
        return [text]
    from rich.console import Console
    from rich.text import Text

    width = max(_NARROWEST_TEXT, shutil.get_terminal_size().columns - margin)
    return [line.plain for line in Text(text).wrap(Console(), width, overflow="fold")]


def warn(*messages: str) -> None:
    for message in messages:
        click.echo(f"Warning: {printable(message)}", err=True)
