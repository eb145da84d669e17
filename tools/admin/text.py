"""Showing what visitors wrote, so that it stays text."""

import json
import shutil
import sys
import time
from datetime import datetime, timedelta

import click
import msgspec

from ...servers.presence import ServerState
from ..options import printable

# These would reverse the rest of a line.
_DIRECTION_CONTROLS = dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), "\ufffd")
_NARROWEST_TEXT = 20

DAY_AND_TIME = "%Y-%m-%d %H:%M:%S"
TIME = "%H:%M:%S"


def harmless(text: str) -> str:
    return printable(text).translate(_DIRECTION_CONTROLS)


def ascii_json(document: object, indent: int | None = None) -> str:
    """In ASCII, JSON can steer no terminal, and is the same in whatever encoding it is saved."""
    separators = (",", ": " if indent else ":")
    return json.dumps(msgspec.to_builtins(document), indent=indent, separators=separators)


def print_document(document: object) -> None:
    click.echo(ascii_json(document, indent=2))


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
    rest = click.style(harmless(", ".join(facts)), dim=True)
    click.echo(f"{click.style(harmless(title), bold=True)}  {rest}")


def print_field(label: str, text: str, colour: str | None = None) -> None:
    """On a terminal long text stays in its column, where it cannot pass for another field."""
    margin = f"{harmless(label)}  "
    for line in _wrapped(harmless(text), len(margin)):
        click.echo(click.style(margin, dim=True) + click.style(line, fg=colour))
        margin = " " * len(margin)


def _wrapped(text: str, margin: int) -> list[str]:
    if not sys.stdout.isatty():
        return [text]
    from rich.console import Console
    from rich.text import Text

    width = max(_NARROWEST_TEXT, shutil.get_terminal_size().columns - margin)
    return [line.plain for line in Text(text).wrap(Console(), width, overflow="fold")]


def warn(message: str) -> None:
    click.echo(f"Warning: {harmless(message)}", err=True)
