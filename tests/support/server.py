"""A real `dinah serve`, on free ports, and bare connections to it."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

from dinah.logs.dialog import read_dialog
from dinah.servers.shared.state_file import running_servers
from support.front import Visitor, wait_for
from support.programs import DINAH, run_dinah


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_alive(pid):
    """A zombie is not."""
    found = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return found.stdout.strip()[:1] not in ("", "Z")


class Wire:
    """An AITP connection, line by line."""

    def __init__(self, port, ip="127.0.0.1", tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), 60, (ip, 0))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.file = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.file.close()
        self.socket.close()

    def send(self, *lines):
        """Each is text, bytes, or a frame as a dict."""
        texts = (json.dumps(line) if isinstance(line, dict) else line for line in lines)
        self.socket.sendall(
            b"".join((text.encode() if isinstance(text, str) else text) + b"\n" for text in texts)
        )

    def read(self):
        """The next line, or None once the server has closed the connection."""
        with contextlib.suppress(ConnectionResetError):
            if line := self.file.readline():
                return line.decode().removesuffix("\n")
        return None

    def say(self, line):
        self.send(line)
        return self.read()

    def frame(self):
        return json.loads(self.read())

    def call(self, **frame):
        self.send({"id": 1} | frame)
        return self.frame()


class Server:
    """`with serving(tmp_path, bot, "--pumps", 1) as server`. Its data is in `folder / "data"`."""

    def __init__(self, folder, *arguments, data=None, **options):
        self.data = Path(data or folder / "data")
        self._output = Path(folder) / f"server-{time.monotonic_ns()}.log"
        ports = ["--http-port", 0, "--aitp-port", 0]
        self._command = [*DINAH, "serve", "--data", self.data, *ports, *arguments]
        self._options = options
        self.start()

    def start(self):
        """Also starts it again, on the same ports, after `stop` or `kill`."""
        self._output.parent.mkdir(parents=True, exist_ok=True)
        with self._output.open("ab") as output:
            self.process = subprocess.Popen(
                list(map(str, self._command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self._options,
            )

        def ready():
            assert self.process.poll() is None, self.output()
            return (state := self.state()) and state.ready and state

        try:
            state = wait_for(ready, 180)
        except BaseException:
            self.kill()
            raise
        self.url = state.http and state.http.rstrip("/")
        self.http_port, self.aitp_port = (
            int(address.rpartition(":")[2]) if address else 0 for address in (self.url, state.aitp)
        )
        self.address = f"127.0.0.1:{self.aitp_port}"
        self._command += ["--http-port", self.http_port, "--aitp-port", self.aitp_port]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            self.stop()
        finally:
            self.kill()
            if exception[0]:
                print(self.output())

    def stop(self):
        self.process.terminate()
        return self.process.wait(90)

    def kill(self):
        """`kill -9` of every process."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def state(self):
        servers = running_servers(self.data)
        return next((each for each in servers if each.pid == self.process.pid), None)

    def pids(self, role=None):
        return [each.pid for each in self.state().processes if role in (None, each.role)]

    def output(self):
        return self._output.read_text("utf-8")

    def events(self):
        """The server's own log."""
        return [json.loads(line) for line in self.output().splitlines() if line.startswith("{")]

    def log(self):
        """The dialog log."""
        return list(read_dialog(self.data))

    def run(self, *arguments, **options):
        """A `dinah` command on this server's data folder."""
        return run_dinah(*arguments, "--data", self.data, **options)

    def metric(self, series):
        lines = self.call(op="metrics")["result"].splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"{series} "))

    def visitor(self, ip="127.0.0.1"):
        return Visitor(self.http_port, ip)

    def wire(self, ip="127.0.0.1", tls=None):
        return Wire(self.aitp_port, ip, tls)

    def frames(self):
        wire = self.wire()
        assert wire.say("AITP/2") == "OK"
        return wire

    def call(self, **frame):
        with self.frames() as wire:
            return wire.call(**frame)

    def ask(self, text, client="tester", **fields):
        """The reply, over AITP/2."""
        answer = self.call(text=text, client=client, **fields)
        assert "reply" in answer, answer
        return answer["reply"]


serving = Server
