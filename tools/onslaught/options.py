"""The options of the commands that read logs."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ...knowledge.encoding import DEFAULT_FALLBACK, legacy_codec
from ...logs.formats import FORMATS, LogOptions
from ..options import data_option, printable
from .session import Logs

Command = Callable[..., None]

seed_option = click.option("--seed", default=0, show_default=True, help="Seeds all chance.")
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(0, 61),
    default=0,
    metavar="N",
    help="Processes to replay with.  [default: one a core]",
)
logged_as_option = click.option(
    "--logged-as",
    default="",
    metavar="NAME",
    help="Take the dialog log's turns with this bot.  [default: BOT's, or all if it has none]",
)


def _check_encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    if not (legacy_codec(name) or name.lower().startswith("utf")):
        raise click.BadParameter(f"{name!r} is not a known encoding")
    return name


_LOG_OPTIONS = (
    data_option,
    click.option("--format", type=click.Choice(list(FORMATS)), help="Do not guess a log's format."),
    click.option("--column", metavar="NAME", help="The column or key that holds the input."),
    click.option("--client-column", metavar="NAME", help="The one that tells clients apart."),
    click.option(
        "--encoding",
        default=DEFAULT_FALLBACK,
        show_default=True,
        callback=_check_encoding,
        help="For a log that is not Unicode.",
    ),
    click.option(
        "--conversations",
        is_flag=True,
        help="In plain text, lines up to a blank line are one client's, not each a fresh client's.",
    ),
)


def log_options(command: Command) -> Command:
    """Turns the command's `logs` parameter from names into `Logs`."""

    @functools.wraps(command)
    def with_logs(**given: Any) -> None:
        named = (given.pop(name) or "" for name in ("format", "column", "client_column"))
        form, column, client = named
        options = LogOptions(
            form, column, client, given.pop("encoding"), given.pop("conversations")
        )
        given["logs"] = Logs(given["logs"], options, given.pop("data"))
        command(**given)

    decorated: Command = with_logs
    for option in reversed(_LOG_OPTIONS):
        decorated = option(decorated)
    return decorated


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)
