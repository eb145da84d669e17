"""The option that names where client records, lessons and the dialog log are kept."""

import click

store_option = click.option(
    "--store",
    envvar="DINAH_STORE",
    metavar="URL",
    help="Redis or Valkey, as redis://HOST:PORT, instead of files in the data folder.",
)
