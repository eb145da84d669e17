"""Stopping and reloading a server from another process."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import DinahError
from ..shared.state_file import Reload, require_servers, running_servers

_POLL_SECONDS = 0.02


def stop_servers(data_dir: Path, patience: float) -> None:
    """Returns when every process has gone. Fronts stop first, so that their turns can finish."""
    deadline = time.monotonic() + patience
    for server in reversed(require_servers(data_dir)):
        with suppress(ProcessLookupError):
            os.kill(server.pid, signal.SIGTERM)
        while any(other.pid == server.pid for other in running_servers(data_dir)):
            if time.monotonic() > deadline:
                raise DinahError(f"process {server.pid} has not stopped in {patience:g} seconds")
            time.sleep(_POLL_SECONDS)
        # Wait only briefly for its exit, since a zombie process would seem alive for ever.
        with suppress(ProcessLookupError):
            for _ in range(15):
                os.kill(server.pid, 0)
                time.sleep(_POLL_SECONDS)


def reload_server(data_dir: Path, patience: float) -> Reload:
    """Returns when new turns get the new bots."""
    server = require_servers(data_dir)[0]
    if server.socket is None:
        raise DinahError("this server is only an HTTP front: reload its AITP server instead")
    asked, deadline = time.time(), time.monotonic() + patience
    os.kill(server.pid, signal.SIGHUP)
    while time.monotonic() < deadline:
        reload = require_servers(data_dir)[0].reload
        if reload and reload.started >= asked:
            if reload.error:
                raise DinahError(f"{reload.error}\nThe old bots are still being served.")
            return reload
        time.sleep(_POLL_SECONDS)
    raise DinahError(f"the reload has not finished in {patience:g} seconds")


def read_metrics(data_dir: Path) -> str:
    from ..client import Client

    server = require_servers(data_dir)[0]
    if server.socket is None:
        raise DinahError(f"this server is only an HTTP front: ask {server.http}metrics")
    with Client(f"unix:{server.socket}") as client:
        return str(client.call("metrics"))
