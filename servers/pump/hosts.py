"""Reverse DNS that never makes a turn wait: a name is used from when it is known."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

_KEPT = 10_000
_WAITING = 256


def _look_up(ip: str) -> str:
    try:
        return socket.getnameinfo((ip, 0), socket.NI_NAMEREQD)[0]
    except (OSError, UnicodeError):
        return ""


class Hosts:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._waiting = 0
        self._threads = ThreadPoolExecutor(8)

    def name_of(self, ip: str) -> str:
        if ip not in self._names and ip and self._waiting < _WAITING:
            self._remember(ip, "")
            self._waiting += 1
            lookup = asyncio.get_running_loop().run_in_executor(self._threads, _look_up, ip)
            lookup.add_done_callback(lambda done: self._found(ip, done.result()))
        return self._names.get(ip, "")

    def _found(self, ip: str, name: str) -> None:
        self._waiting -= 1
        self._remember(ip, name)

    def _remember(self, ip: str, name: str) -> None:
        self._names[ip] = name
        if len(self._names) > _KEPT:
            del self._names[next(iter(self._names))]
