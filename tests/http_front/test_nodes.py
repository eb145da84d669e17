"""A front before real AITP nodes."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinah.servers.client import AitpError, Client
from dinah.servers.shared.tls import client_context
from support.certificates import make_certificate
from support.front import wait_for
from support.ledger import write_ledger
from support.redis import redis_server
from support.server import serving

CLIENTS = 24


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_losing_a_node_under_load_fails_no_request_and_doubles_no_turn(tmp_path, fault):
    bot = write_ledger(tmp_path / "ledger")
    counts = [0] * CLIENTS
    done = threading.Event()

    def add_numbers(client):
        seen = "start"
        while not done.is_set():
            counts[client] += 1
            seen += f" {counts[client]}"
            assert front.visitor().say(f"Add {counts[client]}", client=str(client)) == seen
        return seen

    def let_each_client_take_turns():
        before = counts.copy()
        wait_for(
            lambda: (
                any(talk.done() for talk in talks)
                or all(now > then + 5 for now, then in zip(counts, before, strict=True))
            ),
            120,
        )

    def node(name):
        return serving(tmp_path / name, bot, "--only", "aitp", "--store", redis.url, "--pumps", 1)

    with (
        redis_server(tmp_path) as redis,
        node("a") as lost,
        node("b") as kept,
        serving(tmp_path, "--only", "http", "--aitp", f"{lost.address},{kept.address}") as front,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        talks = [pool.submit(add_numbers, client) for client in range(CLIENTS)]
        try:
            let_each_client_take_turns()
            assert turns_taken(lost) and turns_taken(kept)
            os.killpg(lost.process.pid, fault)
            let_each_client_take_turns()
            assert front.visitor().get("/healthz").status == 200
            if fault == signal.SIGSTOP:
                # It wakes up holding turns that the other node has taken since.
                os.killpg(lost.process.pid, signal.SIGCONT)
            else:
                lost.process.wait()
                lost.start()
            before = turns_taken(lost)
            wait_for(lambda: turns_taken(lost) > before + CLIENTS)
        finally:
            done.set()
        for client, talk in enumerate(talks):
            assert talk.result() == front.visitor().say("Total", client=str(client))


def turns_taken(node):
    lines = node.call(op="metrics")["result"].splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("dinah_turns_total"))


def test_a_node_with_tls_and_a_token(tmp_path):
    certificate, key = make_certificate(tmp_path)
    tls = client_context(certificate)
    token = "--aitp-token", "s3cret"
    bot = write_ledger(tmp_path / "ledger")
    flags = "--only", "aitp", "--tls-cert", certificate, "--tls-key", key, *token
    with serving(tmp_path / "node", bot, *flags) as node:
        for options, message in [
            ({"token": "s3cret"}, "whether it uses TLS"),
            ({"token": "s3cret", "tls": client_context()}, "TLS failed: self.signed certificate"),
            ({"token": "wrong", "tls": tls}, "token"),
            ({"tls": tls}, "(?i)token"),
        ]:
            with Client(node.address, **options) as client, pytest.raises(AitpError, match=message):
                client.ask("Say hi")
        flags = "--only", "http", "--aitp", node.address, "--aitp-ca", certificate, *token
        with serving(tmp_path / "front", *flags) as front:
            assert front.visitor().say("Say hi") == "hi"


def test_the_rate_limit_holds_however_many_workers_there_are(tmp_path):
    flags = "--workers", 3, "--rate-limit", 0.001, "--rate-burst", 10
    with serving(tmp_path, write_ledger(tmp_path / "ledger"), *flags) as server:
        with ThreadPoolExecutor(20) as pool:
            responses = pool.map(lambda n: server.visitor().get("/chat", input="Hi"), range(100))
        assert sorted(response.status for response in responses) == [200] * 10 + [429] * 90
        assert server.visitor("127.0.0.2").say("Say hi") == "hi"
