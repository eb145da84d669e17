"""A running server's state file, in `run/` under its data folder, by which commands find it."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from ...knowledge.clients.formats import UNREADABLE
from ...knowledge.errors import DinahError
from ...knowledge.files.disk import replacing
from ...knowledge.files.lock import make_data_folder

_STATE_BYTES = 8192


class Process(msgspec.Struct):
    role: str
    pid: int


class Reload(msgspec.Struct):
    # When it began to read the sources.
    started: float
    error: str | None = None
    # What was wrong with sources that loaded all the same.
    warnings: list[str] = []


class ServerState(msgspec.Struct, kw_only=True):
    pid: int
    started: float
    ready: bool = False
    processes: list[Process] = []
    bots: list[str] = []
    # A URL, and HOST:PORT.
    http: str | None = None
    aitp: str | None = None
    # The private Unix socket of the AITP server.
    socket: str | None = None
    # Without its password. None for files.
    store: str | None = None
    restarts: int = 0
    reload: Reload | None = None


def run_folder(data_dir: Path) -> Path:
    return data_dir / "run"


class StateFile:
    """A lock shows that the server is alive: unlike a process id, it ends with the supervisor."""

    def __init__(self, data_dir: Path) -> None:
        import fcntl

        make_data_folder(data_dir)
        folder = run_folder(data_dir)
        folder.mkdir(mode=0o700, exist_ok=True)
        for stale in folder.glob("*.json"):
            if not _is_held(stale):
                _remove(stale)
        self._path = folder / f"{os.getpid()}.json"
        self._lock = self._path.with_suffix(".lock").open("wb")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        self._published = b""

    def publish(self, state: ServerState) -> None:
        data = msgspec.json.encode(state).ljust(max(_STATE_BYTES, len(self._published)))
        if data != self._published:
            with suppress(OSError):
                self._write(data)
                self._published = data

    def _write(self, data: bytes) -> None:
        try:
            with replacing(self._path) as file:
                file.write(data)
        except OSError:
            # The disk is full, so overwrite the old file, whose padding has reserved the room.
            with self._path.open("r+b") as file:
                file.write(data)

    def close(self) -> None:
        self._lock.close()

    def withdraw(self) -> None:
        _remove(self._path)
        self.close()


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".lock").unlink(missing_ok=True)


def _is_held(path: Path) -> bool:
    import fcntl

    try:
        with path.with_suffix(".lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def running_servers(data_dir: Path) -> list[ServerState]:
    """At most one has pumps, and it comes first. Others are fronts run with `--only http`."""
    servers = []
    with suppress(FileNotFoundError):
        for path in sorted(run_folder(data_dir).iterdir()):
            with suppress(FileNotFoundError, *UNREADABLE):
                if path.suffix == ".json" and _is_held(path):
                    servers.append(msgspec.json.decode(path.read_bytes(), type=ServerState))
    return sorted(servers, key=lambda server: server.socket is None)


def require_servers(data_dir: Path) -> list[ServerState]:
    if servers := running_servers(data_dir):
        return servers
    raise DinahError(f"no server is running on the data folder {data_dir}")
