"""The calls that a turn may make to the world: named services, and commands that are allowed.

Both block, for a limited time. A pump runs them in threads.
"""

import http.client
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from ...interpreter.outside import Call
from ...knowledge.errors import DinahError
from ...knowledge.sources.encoding import decode
from ...knowledge.sources.settings import Service

ANSWER_BYTES = 64 * 1024
COMMAND_SECONDS = 5.0
# Commands see none of the server's other variables, which may hold its secrets.
_PASSED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "SYSTEMROOT")

log = logging.getLogger("dinah.outside")


def resolve_commands(names: Iterable[str]) -> dict[str, str]:
    """The program behind each name that a bot may use. An entry is PROGRAM or NAME=PROGRAM."""
    commands = {}
    for entry in names:
        name, _, program = entry.rpartition("=")
        path = shutil.which(program)
        if path is None:
            raise DinahError(f"--allow-command {entry}: there is no such program")
        commands[name or Path(program).name] = str(Path(path).absolute())
        if not name:
            commands[program] = commands[Path(program).name]
    return commands


def fetch(
    call: Call,
    services: Mapping[str, Service],
    commands: Mapping[str, str],
    command_seconds: float = COMMAND_SECONDS,
) -> str | None:
    """The answer to a call, or None if it failed."""
    try:
        if call.kind == "service" and call.target in services:
            return _ask_service(services[call.target], call.arguments[0]).strip()
        if call.kind == "command" and call.target in commands:
            return _run_command([commands[call.target], *call.arguments], command_seconds).strip()
        cause = "it is not allowed"
    except (OSError, ValueError, RecursionError, http.client.HTTPException) as error:
        cause = str(error) or type(error).__name__
    log.warning("an outside call failed", extra={call.kind: call.target, "cause": cause})
    return None


@contextmanager
def _deadline(seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
    """A limit on the whole of a call, which a peer cannot stretch by sending slowly."""

    def expire() -> None:
        with suppress(OSError):
            interrupt()

    end = time.monotonic() + seconds
    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if time.monotonic() >= end:
            raise TimeoutError(f"it took longer than {seconds:.3g} seconds")


def _within_limit(data: bytes) -> bytes:
    if len(data) > ANSWER_BYTES:
        raise ValueError(f"its answer is longer than {ANSWER_BYTES} bytes")
    return data


def _ask_service(service: Service, query: str) -> str:
    """Redirects are not followed: only the address that the bot's settings name is called."""
    url = urlsplit(service.url)
    headers, body, parameters = dict(service.headers), None, [url.query]
    if service.method == "POST":
        body = msgspec.json.encode({service.field: query})
        headers = {"Content-Type": "application/json"} | headers
    else:
        parameters.append(urlencode({service.field: query}))
    target = f"{url.path or '/'}?{'&'.join(filter(None, parameters))}".removesuffix("?")

    secure = url.scheme == "https"
    connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
    port = url.port or connect.default_port
    with closing(connect(url.hostname or "", port, timeout=service.timeout)) as connection:
        started = time.monotonic()
        connection.connect()
        sock = connection.sock
        left = max(0.0, service.timeout - (time.monotonic() - started))
        with _deadline(left, lambda: socket.socket.shutdown(sock, socket.SHUT_RDWR)):
            connection.request(service.method, quote(target, "%/?&=+:@,;!$'()*"), body, headers)
            with connection.getresponse() as response:
                data = _within_limit(response.read(ANSWER_BYTES + 1))
    if not 200 <= response.status < 300:
        raise ValueError(f"it answered with status {response.status}")
    if response.length:
        raise ValueError("its answer was cut short")
    try:
        text = data.decode(response.headers.get_content_charset("utf-8")).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        text = decode(data)
    return _field_of(text, service.reply_field) if service.reply_field else text


def _field_of(text: str, path: str) -> str:
    """`path` is a key, or keys and list positions with dots between."""
    value = msgspec.json.decode(text)
    try:
        for step in [path] if isinstance(value, dict) and path in value else path.split("."):
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        value = None
    if value is None:
        raise ValueError(f"its answer has no field {path}")
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _run_command(arguments: list[str], seconds: float) -> str:
    with subprocess.Popen(
        arguments,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ},
        start_new_session=True,
    ) as process:

        def kill() -> None:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)

        assert process.stdout
        try:
            with _deadline(seconds, kill):
                output = _within_limit(process.stdout.read(ANSWER_BYTES + 1))
                process.wait()
        finally:
            if process.returncode is None:
                with suppress(OSError):
                    kill()
    if process.returncode:
        raise ValueError(f"it ended with status {process.returncode}")
    return decode(output)
