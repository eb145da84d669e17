"""Running a Python function in processes of its own, so that a hang or a crash costs one call.

A worker reads each call as a line of JSON, and writes the result as one.
"""

import math
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import msgspec

from ...interpreter.functions import call_function, import_function
from ...interpreter.outside import Call, Result
from .limits import ANSWER_BYTES, deadline, within_limit

# For one function in one pump.
_MOST_WORKERS = 16
_IMPORT_SECONDS = 30.0


class FunctionWorkers:
    """Threads may share it."""

    def __init__(self, place: str, seconds: float) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, place, str(seconds)]
        self._seconds = seconds
        self._idle: list[subprocess.Popen[bytes]] = []
        self._room = threading.Semaphore(_MOST_WORKERS)

    def call(self, call: Call) -> Result:
        if not self._room.acquire(timeout=self._seconds):
            raise TimeoutError(f"{_MOST_WORKERS} calls to it are still running")
        try:
            worker = self._take()
            line = _exchange(worker, msgspec.json.encode(call) + b"\n", self._seconds)
            self._idle.append(worker)
            return msgspec.json.decode(line, type=Result)
        finally:
            self._room.release()

    def _take(self) -> "subprocess.Popen[bytes]":
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        worker = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        _exchange(worker, b"", _IMPORT_SECONDS)
        return worker


def _exchange(worker: "subprocess.Popen[bytes]", line: bytes, seconds: float) -> bytes:
    assert worker.stdin and worker.stdout
    try:
        with deadline(seconds, lambda: os.killpg(worker.pid, signal.SIGKILL)):
            worker.stdin.write(line)
            worker.stdin.flush()
            answer = within_limit(worker.stdout.readline(ANSWER_BYTES + 1))
        if not answer.endswith(b"\n"):
            raise ValueError("its process ended")
    except (OSError, ValueError):
        _end(worker)
        raise
    return answer


def _end(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()


def _serve(place: str, seconds: float) -> None:
    # What the function prints must not be taken for its result.
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    function = import_function(place)
    answer = b""
    while True:
        results.write(answer + b"\n")
        results.flush()
        if not (line := calls.readline()):
            return
        signal.alarm(math.ceil(seconds) + 1)  # In case the pump has died and cannot end it.
        answer = msgspec.json.encode(call_function(function, msgspec.json.decode(line, type=Call)))
        signal.alarm(0)


if __name__ == "__main__":
    _serve(sys.argv[1], float(sys.argv[2]))
