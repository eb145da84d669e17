"""The listening sockets. The supervisor holds them, so a child's death refuses no connection."""

import errno
import os
import resource
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from ipaddress import ip_address
from pathlib import Path

from ...knowledge.errors import DinahError
from ..aitp.server import BACKLOG
from ..shared.state_file import run_folder

# The shortest limit on a Unix socket's path, among the systems we run on.
_SOCKET_PATH_BYTES = 103
# The children of a killed server hold its ports for a moment longer than it lives.
_PORT_PATIENCE_SECONDS = 2


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[str, int]]:
    try:
        found = socket.getaddrinfo(
            host.strip("[]") or "0.0.0.0", port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
    except (OSError, UnicodeError) as error:
        raise DinahError(f"cannot listen on {host}: that host name is not known") from error
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address  # type: ignore[return-value]


def is_loopback(host: str) -> bool:
    return ip_address(_resolve(host, 0)[1][0]).is_loopback


def listen(host: str, port: int, flag: str) -> socket.socket:
    family, address = _resolve(host, port)
    both = family == socket.AF_INET6 and address[0] == "::" and socket.has_dualstack_ipv6()
    deadline = time.monotonic() + _PORT_PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            return socket.create_server(
                address, family=family, backlog=BACKLOG, dualstack_ipv6=both
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                cause = os.strerror(error.errno or 0)
                raise DinahError(f"cannot listen on {host} port {port}: {cause}") from error
        time.sleep(0.05)
    raise DinahError(
        f"port {port} on {host} is already in use: stop what has it, or give another {flag}"
    )


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen_privately(data_dir: Path, name: str, cleanup: ExitStack) -> socket.socket:
    """A Unix socket that only this user can open. The caller holds the data folder's lock."""
    path = run_folder(data_dir) / f"{name}.sock"
    listener = socket.socket(socket.AF_UNIX)
    bound = False
    if len(os.fsencode(path)) <= _SOCKET_PATH_BYTES:
        path.unlink(missing_ok=True)
        # Some network and container file systems cannot hold a socket.
        with suppress(OSError):
            listener.bind(str(path))
            bound = True
    if not bound:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="dinah-")), path.name)
        listener.bind(str(path))
    cleanup.callback(path.unlink, missing_ok=True)
    path.chmod(0o600)
    listener.listen(BACKLOG)
    return listener


def allow_many_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240):
        wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
            return
