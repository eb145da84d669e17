import contextlib
import os
import select
import signal
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinah.servers.client import Client
from dinah.servers.pump import normalizer
from dinah.servers.pump.jobs import Job
from support.front import wait_for
from support.ledger import write_ledger
from support.load import meet_clients
from support.programs import require_program
from support.server import serving


@contextlib.contextmanager
def paused(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_full_queue_refuses_turns_at_once_and_recovers(tmp_path, ledger):
    with serving(tmp_path, ledger, "--pumps", 1, "--queue", 5) as server, server.frames() as wire:
        with paused(*server.pids("interpreter")):
            wire.send(*({"id": n, "client": "a", "text": f"add {n}"} for n in range(7)))
            refused = [wire.frame() for _ in range(2)]
            assert [(each["id"], each["error"]["code"]) for each in refused] == [
                (5, "overloaded"),
                (6, "overloaded"),
            ]
            response = server.visitor().get("/chat", input="hi")
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert [wire.frame()["id"] for _ in range(5)] == [0, 1, 2, 3, 4]
        assert server.ask("total", "a") == "start 0 1 2 3 4"


def test_one_http_worker_hears_of_the_overload_that_it_causes(tmp_path, ledger):
    flags = ("--pumps", 1, "--workers", 1, "--queue", 2)
    with serving(tmp_path, ledger, *flags) as server, ThreadPoolExecutor(5) as threads:
        with paused(*server.pids("interpreter")):
            asked = [threads.submit(server.visitor().get, "/chat", input="hi") for _ in range(5)]
            wait_for(lambda: sum(each.done() for each in asked) >= 3)
        assert sorted(each.result().status for each in asked) == [200, 200, 503, 503, 503]


def test_one_costly_client_does_not_hold_up_the_others(tmp_path):
    forever = '<condition name="seen"><li>x<loop/></li></condition>'
    bot = write_ledger(tmp_path / "bot", {"GRIND": f"<think>{forever}</think>"})
    with serving(tmp_path, bot, "--pumps", 1) as server, contextlib.ExitStack() as stack:
        for port in [server.aitp_port, server.http_port] * 100:
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        hog = stack.enter_context(server.frames())
        hog.send(*({"id": n, "client": "hog", "text": "grind"} for n in range(1000)))
        assert "too much" in hog.frame()["reply"]
        for n in range(20):
            assert server.visitor().say(f"say w{n}") == f"w{n}"
        assert sum(line.client == "hog" for line in server.log()) < 100
        server.kill()


def test_the_normalize_pump_puts_off_a_slow_client_and_keeps_its_order(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(normalizer, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(
        normalizer, "_normalize", lambda job, _: clock.__setitem__(0, clock[0] + len(job.text))
    )
    pump = normalizer.NormalizePump(None, None)
    jobs = [*(Job(n, "hog", text="slow") for n in range(4)), Job(4, "hog"), Job(5, "ann")]
    batches = [pump.pump(jobs), pump.pump([Job(6, "ann")]), pump.pump([]), pump.pump([])]
    assert [[job.number for job in batch] for batch in batches] == [[0, 5, 1], [6, 2], [3], [4]]
    assert not pump.deferred


def test_one_client_may_queue_only_so_many_long_inputs(tmp_path, ledger):
    with serving(tmp_path, ledger, "--pumps", 1) as server, server.frames() as wire:
        with paused(*server.pids("interpreter")):
            wire.send(*({"id": n, "text": "word " * 300} for n in range(33)))
            assert wire.frame()["error"]["code"] == "overloaded"
        assert all("reply" in wire.frame() for _ in range(32))
        assert "reply" in wire.call(text="word " * 300)


def test_silent_trickling_and_deaf_connections_are_closed(tmp_path, ledger):
    with serving(tmp_path, ledger, "--idle-timeout", 1) as server:
        with server.wire() as silent, server.wire() as trickling, server.frames() as deaf:
            with contextlib.suppress(ConnectionError):
                while not select.select([trickling.socket], [], [], 0.05)[0]:
                    trickling.socket.send(b"x")
            assert (silent.read(), trickling.read(), deaf.read()) == (None, None, None)
        with server.frames() as deaf, pytest.raises(ConnectionError):
            while True:
                deaf.send(*["{" * 50] * 1000)
        assert server.ask("say fine") == "fine"


def test_connections_are_bounded(tmp_path, ledger):
    with serving(tmp_path, ledger, "--max-connections", 2) as server:
        assert server.visitor().say("say http") == "http"
        with server.frames(), server.frames(), server.wire() as third:
            assert third.read() == "ERR overloaded the server has too many connections"
            assert server.visitor().say("say http") == "http"


def test_each_address_has_a_rate_limit_once_one_is_set(tmp_path, ledger):
    with serving(tmp_path, ledger, "--rate-limit", 0.001, "--rate-burst", 2) as server:
        with server.wire("127.0.0.5") as wire:
            replies = [wire.say("say ok") for _ in range(3)]
        assert replies == ["ok", "ok", "ERR rate_limited too many turns from 127.0.0.5"]
        answers = [server.call(text="hi", client=str(n), ip="203.0.113.1") for n in range(3)]
        assert ["reply" in answer for answer in answers] == [True, True, False]
        assert answers[2]["error"]["retry_after"] > 100
        statuses = [server.visitor().get("/chat", input="hi").status for _ in range(3)]
        assert statuses == [200, 200, 429]


async def test_records_in_memory_are_bounded_and_none_is_lost(tmp_path, ledger):
    with serving(tmp_path, ledger, "--cached-clients", 50) as server:
        await meet_clients(server, range(1000))
        assert 0 < server.metric("dinah_cached_clients") <= 50
        assert server.ask("who am i", "c3") == "You are n3."


def test_metrics_are_summed_over_processes_and_outlive_them(tmp_path, ledger):
    with serving(tmp_path, ledger, "--pumps", 3) as server:
        for n in range(12):
            server.visitor().say("say hi" if n % 3 else "eh", client=str(n))
        server.call(text="hi", bot="absent")
        victim = server.pids("interpreter")[0]
        os.kill(victim, signal.SIGKILL)
        wait_for(lambda: victim not in server.pids())
        for text in (
            server.visitor().get("/metrics").text,
            server.run("status", "--metrics").stdout,
        ):
            assert {
                "dinah_turns_total 12.0",
                "dinah_fallbacks_total 4.0",
                "dinah_turn_seconds_count 12.0",
                'dinah_aitp_errors_total{code="unknown_bot"} 1.0',
                'dinah_restarts_total{role="interpreter"} 1.0',
                'dinah_restarts_total{role="normalize"} 0.0',
            } <= set(text.splitlines())
        assert server.metric('dinah_http_responses_total{status="200"}') == 13


def test_both_ports_speak_tls(tmp_path, ledger):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=DNS:localhost"
    command = [require_program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.create_default_context(cafile=certificate)
    with serving(tmp_path, ledger, "--tls-cert", certificate, "--tls-key", key) as server:
        with server.wire() as clear:
            assert clear.say("say in the clear") is None
        node = f"localhost:{server.aitp_port}"
        with Client(node, tls=context) as client:
            assert client.ask("call me Ann").reply == "Hello, Ann."
        with context.wrap_socket(
            socket.create_connection(("127.0.0.1", server.http_port)), server_hostname="localhost"
        ) as https:
            https.sendall(b"GET /chat?input=who+am+i HTTP/1.0\r\n\r\n")
            assert https.makefile("rb").read().endswith(b"You are Ann.\n")
        flags = ("--only", "http", "--aitp", node, "--aitp-ca", certificate)
        with serving(tmp_path / "front", *flags) as front:
            assert front.visitor().say("who am i") == "You are Ann."
        with server.wire(tls=context) as wire:
            assert wire.say("who am i") == "You are Ann."
            assert server.stop() == 0
