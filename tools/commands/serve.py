import os
import sys
from collections.abc import Callable
from typing import Any

import click

from ...knowledge.errors import DinahError
from ..options.common import data_option, service_option, store_option
from ..options.http import http_options
from ..options.serve import serve_options


@click.command("serve")
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@data_option
@store_option
@serve_options
@service_option
@http_options
def command(bots: tuple[str, ...], **options: Any) -> None:
    """Serve bots over HTTP and AITP.

    A BOT is a folder, a file, a zip, or one of the names dinah, eliza and alice. The first is the
    default one. Each flag can also be set as a variable: --http-port is DINAH_HTTP_PORT.

    \b
    Example:
      dinah serve alice --detach
      curl 'http://127.0.0.1:1991/chat?input=Hello'
    """
    if os.name != "posix":
        raise DinahError("the server needs Linux, macOS or another POSIX system")
    from ...servers.shared.logging import start_logging
    from ...servers.supervisor.detach import run_detached
    from ...servers.supervisor.main import supervise
    from ..options.serve_setup import banner, build_settings

    settings, http = build_settings(bots, options)

    def serve(announce: Callable[[str], None]) -> None:
        log_format = options["log_format"] or ("text" if sys.stderr.isatty() else "json")
        start_logging(as_json=log_format == "json")
        supervise(settings, http, lambda state: announce(banner(state, settings, options)))

    if options["detach"]:
        click.echo(run_detached(settings.data, serve))
    else:
        serve(click.echo)
