import asyncio
import json
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from dinah.interpreter.outside import Call
from dinah.knowledge.errors import DinahError
from dinah.knowledge.sources.services import Service
from dinah.servers.outside.commands import resolve_commands
from dinah.servers.outside.fetcher import Fetcher
from dinah.servers.pump import hosts
from support.front import wait_for
from support.ledger import write_ledger
from support.server import serving


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(url.path)
        query = parse_qs(url.query)["input"][0]
        if url.path == "/held":
            self.server.release.wait(60)
        self.send_response({"/error": 500, "/moved": 302}.get(url.path, 200))
        self.send_header("Location", "/echo?input=followed")
        self.end_headers()
        with suppress(OSError):
            while url.path == "/drip" and not self.server.release.wait(0.02):
                self.wfile.write(b"x")
            self.wfile.write(b"x" * 100_000 if url.path == "/huge" else query.encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"a": [{"b": body["q"] + self.headers["X-Key"]}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.release = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


def fetch(call, services, commands, seconds=30):
    result = Fetcher(commands, {}, seconds).fetch(call, services)
    return None if result.error else result.text


def ask(url, query="hello", **settings):
    return fetch(Call("service", "s", (query,), 0), {"s": Service(url, **settings)}, {})


def run(program, *arguments, seconds=30):
    call = Call("command", "python", ("-c", program, *arguments), 0)
    return fetch(call, {}, {"python": sys.executable}, seconds)


def test_a_query_reaches_a_service_as_text(service):
    query = "a&input=b #é\r\nX: y"
    assert ask(f"{service.url}/echo?fixed=1", query) == query
    post = {"method": "POST", "field": "q", "headers": {"X-Key": "!"}}
    assert ask(service.url, query, reply_field="a.0.b", **post) == f"{query}!"
    assert ask(service.url, query, reply_field="a.1.b", **post) is None


@pytest.mark.parametrize("path", ["/error", "/moved", "/huge", "/drip", "/held"])
def test_a_service_that_misbehaves_fails_the_call(service, path):
    assert ask(service.url + path, timeout=0.3) is None
    assert wait_for(lambda: service.asked) == [path]


def test_a_command_gets_its_arguments_as_they_are_and_no_secrets(monkeypatch):
    monkeypatch.setenv("DINAH_AITP_TOKEN", "sesame")
    assert run("import sys; print(sys.argv[1])", "$(id); `id` *") == "$(id); `id` *"
    assert run("import os; print(os.getenv('DINAH_AITP_TOKEN'))") == "None"


def test_a_command_that_misbehaves_fails_the_call():
    assert run("raise SystemExit(2)") is None
    assert run("while True: print('x' * 999)") is None
    assert run("import os, time; os.fork(); time.sleep(600)", seconds=0.3) is None
    assert run("pass", "\0") is None
    assert fetch(Call("command", "echo", ("hi",), 0), {}, {}) is None
    with pytest.raises(DinahError, match="no such program"):
        resolve_commands(["no-such-program-here"])


def test_a_slow_service_delays_only_its_own_client(tmp_path, service):
    rules = {"ASK *": '<srai>ADD <sraix service="held"><star/></sraix></srai>'}
    toml = f'[services.held]\nurl = "{service.url}/held"\ntimeout = 60'
    bot = write_ledger(tmp_path / "bot", rules, toml)
    with serving(tmp_path, bot, "--pumps", 1) as server, server.frames() as wire:
        wire.send({"id": 1, "client": "a", "text": "add x. ask y"})
        wire.send({"id": 2, "client": "a", "text": "add z"})
        wait_for(lambda: service.asked)
        assert wire.call(id=3, client="b", text="say free") == {
            "id": 3,
            "reply": "free",
            "fallback": False,
        }
        service.release.set()
        assert [wire.frame()["reply"] for _ in range(2)] == ["start x start x y", "start x y z"]
    assert service.asked == ["/held"]


def test_bots_ask_each_other_but_not_in_a_cycle(tmp_path):
    def bot(name, peer):
        rules = {"ASK *": f'{name}: <sraix bot="{peer}" default="silence"><star/></sraix>'}
        return write_ledger(tmp_path / name, rules)

    with serving(tmp_path, bot("one", "two"), bot("two", "one")) as server:
        assert server.ask("ask add x") == "one: start x"
        assert (server.ask("total"), server.ask("total", bot="two")) == ("start", "start x")
        assert server.ask("ask ask ask total") == "one: two: silence"


async def test_a_host_name_is_used_once_known_and_never_waited_for(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(hosts, "_look_up", lambda ip: release.wait(60) and f"host-{ip}")
    names = hosts.Hosts()
    assert names.name_of("127.0.0.1") == ""
    release.set()
    deadline = time.monotonic() + 30
    while not names.name_of("127.0.0.1") and time.monotonic() < deadline:
        await asyncio.sleep(0.01)
    assert names.name_of("127.0.0.1") == "host-127.0.0.1"
