"""Options and output that several commands share."""

import re
from pathlib import Path

import click
import msgspec


def _functions(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    for entry in given:
        if not re.fullmatch(r"[^=]+=[\w.]+:[\w.]+", entry):
            raise click.BadParameter(f"{entry!r} is not NAME=MODULE:FUNCTION")
    return dict(entry.split("=") for entry in given)


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default="./dinah-data",
    envvar="DINAH_DATA",
    show_default=True,
    help="The folder that holds knowledge files and logs.",
)
store_option = click.option(
    "--store",
    envvar="DINAH_STORE",
    metavar="URL",
    help="Redis or Valkey, as redis://HOST:PORT, instead of files in the data folder.",
)
service_option = click.option(
    "--service",
    "functions",
    multiple=True,
    callback=_functions,
    envvar="DINAH_SERVICE",
    metavar="NAME=MODULE:FUNCTION",
    help="Let bots call this Python function as a service. May be repeated.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")

# Control characters, line separators, and the marks that reorder text.
_STEERING = (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_CONTROLS = dict.fromkeys((*range(0x20), *_STEERING), "\ufffd")
_CONTROLS |= dict.fromkeys(map(ord, "\t\n\r"), " ")
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in _STEERING}


def print_json(document: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(document)).decode().translate(_JSON_ESCAPES))


def printable(text: str) -> str:
    """Someone's text as one line that cannot steer a terminal."""
    return text.translate(_CONTROLS)
