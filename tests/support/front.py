"""An HTTP front by itself, and an AITP peer that misbehaves on demand."""

import asyncio
import contextlib
import http.client
import json
import socket
import socketserver
import threading
import time
from dataclasses import dataclass
from urllib.parse import urlencode

from dinah.servers.http.settings import HttpSettings
from dinah.servers.http.worker import serve_http

BOT = {"name": "echo", "greeting": "", "trailer_html": "", "input_bytes": 8192}
HANG_UP = object()


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


class ScriptedNode(socketserver.ThreadingTCPServer):
    """Echoes turns, unless `script` gives other fields, None for silence, or HANG_UP."""

    daemon_threads = True
    allow_reuse_address = True

    def __init__(self, script=None, port=0):
        super().__init__(("127.0.0.1", port), _Session)
        self.script = script or (lambda frame: {"reply": frame["text"], "fallback": False})
        self.bots = [BOT]
        self.turns = []
        self.frozen = False
        self.sessions = []
        self.port = self.server_address[1]
        self.address = f"127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
        for session in self.sessions:
            with contextlib.suppress(OSError):
                session.request.shutdown(socket.SHUT_RDWR)

    def answer(self, frame):
        if "op" in frame:
            return {"result": self.bots if frame["op"] == "bots" else True}
        self.turns.append(frame)
        return self.script(frame)


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.sessions.append(self)
        with contextlib.suppress(OSError):
            for line in self.rfile:
                if self.server.frozen:
                    continue
                if not line.startswith(b"{"):
                    self.wfile.write(b"OK\n")
                    continue
                frame = json.loads(line)
                fields = self.server.answer(frame)
                if fields is HANG_UP:
                    return
                if fields is not None:
                    self.wfile.write(json.dumps({"id": frame["id"], **fields}).encode() + b"\n")


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Visitor:
    """An HTTP client with a loopback address of its own."""

    def __init__(self, port, ip="127.0.0.1", headers=None):
        self.port, self.ip, self.headers = port, ip, headers or {}

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, 60, (self.ip, 0))
        with contextlib.closing(connection):
            connection.request(method, path, body, self.headers | (headers or {}))
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())

    def get(self, path, headers=None, **query):
        return self.send("GET", f"{path}?{urlencode(query)}" if query else path, None, headers)

    def post(self, path, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, urlencode(fields), kind)

    def post_json(self, path, **fields):
        return self.send("POST", path, json.dumps(fields), {"Content-Type": "application/json"})

    def say(self, text, **fields):
        response = self.post_json("/chat", input=text, **fields)
        assert response.status == 200, response.text
        return response.json["reply"]


class Front:
    """One HTTP worker, run by a thread."""

    def __init__(self, *nodes, **settings):
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.visitor = Visitor(self.port)
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        serving = serve_http(listener, HttpSettings(nodes=nodes, **settings), self._stopping)
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(serving,))
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
        self._thread.join()
        self._loop.close()

    def stop(self):
        self._loop.call_soon_threadsafe(self._stopping.set)
