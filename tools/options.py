"""Options and output that several commands share."""

from pathlib import Path

import click
import msgspec

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default="./dinah-data",
    envvar="DINAH_DATA",
    show_default=True,
    help="The folder that holds knowledge files and logs.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")

_CONTROLS = dict.fromkeys((*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029), "\ufffd")
_CONTROLS |= dict.fromkeys(map(ord, "\t\n\r"), " ")


def print_json(document: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(document)).decode())


def printable(text: str) -> str:
    """Someone's text as one line that cannot steer a terminal."""
    return text.translate(_CONTROLS)
