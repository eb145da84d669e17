"""The options of the commands that read logs."""

import dataclasses
import functools
import math
import signal
import sys
from collections.abc import Callable
from typing import Any

import click

from ...knowledge.sources.encoding import DEFAULT_FALLBACK, legacy_codec
from ...logs.formats import FORMATS, LogOptions
from ...logs.formats.speakers import NOBODY
from ...logs.formats.times import DATE_ORDERS
from ..options.common import data_option, store_option
from .logs import Logs

Command = Callable[..., None]


def rate(text: str) -> float:
    """15%, 15 and 0.15 are the same."""
    text = str(text).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise ValueError(f"{text!r} is not a rate such as 15% or 0.15")
    return round(number / 100, 12) if text.endswith("%") or number > 1 else number


precision_option = click.option(
    "--precision",
    type=rate,
    default=0.8,
    show_default=True,
    help="The least confidence of a drafted rule. Higher drafts fewer and surer rules.",
)
seed_option = click.option(
    "--seed", default=0, show_default=True, help="Seeds every random choice."
)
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
    store_option,
    click.option("--format", type=click.Choice(list(FORMATS)), help="Do not guess a log's format."),
    click.option("--column", metavar="NAME", help="The column or key that holds the input."),
    click.option("--client-column", metavar="NAME", help="The one that tells clients apart."),
    click.option(
        "--bot-speaker",
        multiple=True,
        metavar="NAME",
        help=f"The speaker whose lines are not inputs, or `{NOBODY}`.  [default: worked out]",
    ),
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 01/02/2026."),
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
        chosen = {field.name: given.pop(field.name) for field in dataclasses.fields(LogOptions)}
        options = LogOptions(**{name: value for name, value in chosen.items() if value})
        given["logs"] = Logs(given["logs"], options, given.pop("data"), given.pop("store"))
        command(**given)

    decorated: Command = with_logs
    for option in reversed(_LOG_OPTIONS):
        decorated = option(decorated)
    return decorated


def tidy_up_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
