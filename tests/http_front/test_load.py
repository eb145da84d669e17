"""Overload, slow peers, failing nodes and a clean stop."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinah.servers.shared.rate_limit import RateLimiter
from support.front import Front, ScriptedNode, Visitor, wait_for


@pytest.fixture
def gate():
    return threading.Event()


@pytest.fixture
def node(gate):
    def hold_until_released(frame):
        if frame["text"] == "wait":
            gate.wait(60)
        return {"reply": frame["text"], "fallback": False}

    with ScriptedNode(hold_until_released) as node:
        yield node
        gate.set()


def connect(front):
    return socket.create_connection(("127.0.0.1", front.port), 30)


def is_refused(front):
    try:
        connect(front).close()
    except ConnectionError:
        return True
    return False


def test_overload_gets_503_and_passes(node, gate):
    with Front(node.address, max_pending=1) as front, ThreadPoolExecutor() as pool:
        held = pool.submit(front.visitor.say, "wait")
        wait_for(lambda: node.turns)
        response = front.visitor.post_json("/chat", input="hi")
        gate.set()
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert response.json["error"]["code"] == "overloaded"
        assert held.result() == "wait"
        assert front.visitor.say("hi") == "hi"


@pytest.mark.parametrize(
    ("code", "status", "retry_after"),
    [
        ("overloaded", 503, "3"),
        ("unavailable", 503, "3"),
        ("rate_limited", 429, "3"),
        ("unauthorized", 503, "1"),
        ("unknown_bot", 404, None),
        ("too_long", 413, None),
        ("internal", 500, None),
    ],
)
def test_aitp_errors_become_statuses(code, status, retry_after):
    error = {"error": {"code": code, "message": "no", "retry_after": 2.5}}
    with ScriptedNode(lambda frame: error) as node, Front(node.address) as front:
        response = front.visitor.get("/chat", input="hi")
    assert (response.status, response.headers["Retry-After"]) == (status, retry_after)


def test_while_aitp_is_down_all_get_503_and_the_log_says_so_once(caplog):
    with ScriptedNode() as node:
        pass
    with Front(node.address) as front:
        for path in ("/healthz", "/chat", "/"):
            response = front.visitor.get(path, {"Accept": "text/html"}, input="hi")
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
            assert node.address not in response.text
        assert caplog.messages == [
            f"cannot use the AITP server at {node.address}: Connection refused"
        ]
        with ScriptedNode(port=node.port):
            assert front.visitor.get("/healthz").status == 200


@pytest.mark.parametrize(
    "sent", [b"", b"GET /chat HTT", b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"]
)
def test_a_silent_connection_is_closed(node, sent):
    with Front(node.address, idle_timeout=0.3) as front, connect(front) as peer:
        peer.sendall(sent)
        wait_for(lambda: peer.recv(4096) == b"")


@pytest.mark.parametrize(
    ("start", "more"),
    [
        (b"GET /chat HTTP/1.1\r\nX: ", b"x"),
        (b"", b"GET /assets/chat.css HTTP/1.1\r\nHost: x\r\n\r\n" * 100),
    ],
    ids=["dribbles its headers", "never reads"],
)
def test_a_slow_connection_is_closed(node, start, more):
    with Front(node.address, idle_timeout=0.3) as front, connect(front) as peer:
        peer.sendall(start)
        with pytest.raises(ConnectionError):
            wait_for(lambda: peer.sendall(more))


def test_a_slow_body_gets_408(node):
    with Front(node.address, idle_timeout=1) as front, connect(front) as peer:
        peer.sendall(b"POST /chat HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\ninput=")
        assert b" 408 " in peer.makefile("rb").readline()


def test_a_slow_turn_is_not_an_idle_connection(node, gate):
    with Front(node.address, idle_timeout=1) as front, ThreadPoolExecutor() as pool:
        held = pool.submit(front.visitor.say, "wait")
        wait_for(lambda: node.turns)
        with connect(front) as younger:
            assert younger.recv(1) == b""
        gate.set()
        assert held.result() == "wait"


def test_stopping_finishes_the_turn_in_flight(node, gate):
    with Front(node.address) as front, ThreadPoolExecutor() as pool, connect(front) as idle:
        held = pool.submit(front.visitor.get, "/chat", input="wait")
        wait_for(lambda: node.turns)
        front.stop()
        wait_for(lambda: is_refused(front))
        gate.set()
        assert (held.result().text, held.result().headers["Connection"]) == ("wait\n", "close")
        assert idle.recv(1) == b""


def test_the_rate_limit_spares_loopback_probes_and_other_addresses(node):
    with Front(node.address, rate_limiter=RateLimiter(0.01, 2)) as front:
        forwarded = {"X-Forwarded-For": "203.0.113.7"}
        stranger = Visitor(front.port, "127.0.0.2", forwarded)
        assert [stranger.get("/chat", input="hi").status for _ in range(3)] == [200, 200, 429]
        assert 1 < int(stranger.post("/talk", input="hi").headers["Retry-After"]) <= 100
        assert stranger.get("/healthz").status == 200
        assert Visitor(front.port, "127.0.0.3", forwarded).say("hi") == "hi"
        assert [front.visitor.say("hi") for _ in range(5)] == ["hi"] * 5


def test_idle_connections_make_way_for_a_visitor(node):
    with Front(node.address, max_connections=2) as front, connect(front) as old, connect(front):
        assert front.visitor.say("hi") == "hi"
        assert old.recv(1) == b""


def test_a_peer_that_has_finished_sending_is_still_answered(node):
    with Front(node.address) as front, connect(front) as peer:
        peer.sendall(b"GET /chat?input=hi HTTP/1.1\r\nHost: x\r\n\r\n" * 2)
        peer.shutdown(socket.SHUT_WR)
        assert peer.makefile("rb").read().count(b"\r\n\r\nhi\n") == 2
