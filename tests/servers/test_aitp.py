import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.servers.pump.jobs import pair_of
from support.programs import run_dinah
from support.server import serving


@pytest.fixture
def server(shared_server):
    return shared_server


def test_the_plain_form_names_a_client_and_answers_a_line_with_a_line(server):
    with server.wire() as wire:
        assert wire.say("MY IP IS 203.0.113.7") == "OK"
        assert wire.say("call me Ann\r") == "Hello, Ann."
        assert wire.say("GET /?input=who+am+i HTTP/1.0") == "You are Ann."
        assert wire.say("MY IP IS 203.0.113.8") == "OK"
        assert wire.say("who am i") == "You are nobody."
        assert wire.say("lines") == "one two"
    with server.wire() as wire:
        assert wire.say("::ffff:203.0.113.7") == "OK"
        assert wire.say("who am i") == "You are Ann."
        assert wire.say("203.0.113.8") == "Pardon?"


def test_a_connection_that_names_no_client_is_its_own_address_as_in_http(server):
    assert server.visitor("127.0.0.21").say("call me Ottoline") == "Hello, Ottoline."
    with server.wire("127.0.0.21") as wire:
        assert wire.say("who am i") == "You are Ottoline."
    with server.wire("127.0.0.22") as wire:
        assert wire.say("who am i") == "You are nobody."
    stranger = server.visitor("127.0.0.22")
    assert stranger.say("MY IP IS 127.0.0.21\nwho am i").count("Ottoline") == 0
    assert stranger.say("who am i", client="127.0.0.21") == "You are nobody."


def test_piped_lines_are_answered_in_order_even_after_the_peer_has_finished_sending(server):
    lines = [line for n in range(300) for line in (f"MY IP IS 10.0.0.{n % 9}", f"say w{n}")]
    with server.wire() as wire:
        wire.socket.sendall("\n".join(lines).encode())
        wire.socket.shutdown(socket.SHUT_WR)
        assert list(iter(wire.read, None)) == [line for n in range(300) for line in ("OK", f"w{n}")]


def test_the_headers_of_an_http_client_are_not_turns(server):
    with server.wire() as wire:
        wire.send("GET /?input=version&bot=other HTTP/1.1\r", "Host: x\r", "X-Any: y\r", "\r")
        assert wire.read() == "the other bot"
        assert wire.say("say next") == "next"


def test_a_browser_cannot_post_lines_to_the_port(server):
    with server.wire() as wire:
        wire.send("POST / HTTP/1.1\r", "Host: x\r", "\r", "MY IP IS 10.9.9.9", "call me Mallory")
        assert list(iter(wire.read, None)) == ["ERR bad_request this port speaks AITP, not HTTP"]
    assert server.ask("who am i", "10.9.9.9") == "You are nobody."


def test_a_reply_is_never_taken_for_an_error(server):
    with server.wire() as wire:
        assert wire.say("say ERR internal oops") == " ERR internal oops"
        assert wire.say("say ERRAND") == "ERRAND"


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b"x" * 8193, "too_long the input is longer than the limit of 8192 bytes"),
        (b"x" * 1_000_000, "too_long the input is longer than the limit of 8192 bytes"),
        (b"caf\xe9", "bad_request the line is not valid UTF-8"),
        ("GET /?input=%E9 HTTP/1.0", "bad_request the query is not valid UTF-8"),
        ("GET /?q=1 HTTP/1.0", "bad_request the query has no field named input"),
        ("MY IP IS here", "bad_request MY IP IS must be followed by an IPv4 or IPv6 address"),
        (
            "GET /?input=a&bot=x",
            "unknown_bot there is no bot named 'x'; this server has ledger, other",
        ),
    ],
    ids=range(7),
)
def test_a_bad_line_gets_an_error_and_the_connection_goes_on(server, line, error):
    with server.wire() as wire:
        assert wire.say(line) == f"ERR {error}"
        assert wire.say("say fine") == "fine"


def test_frames_are_matched_by_id_and_each_clients_turns_keep_their_order(server):
    with server.frames() as wire:
        wire.send(*({"id": n, "client": f"c{n % 50}", "text": f"add {n}"} for n in range(3000)))
        answers = {frame["id"]: frame for frame in (wire.frame() for _ in range(3000))}
    for n in range(3000):
        seen = " ".join(["start", *map(str, range(n % 50, n + 1, 50))])
        assert answers[n] == {"id": n, "reply": seen, "fallback": False}


def test_a_null_field_counts_as_absent(server):
    with server.frames() as wire:
        wire.send({"id": 1, "client": "nil", "text": "say so", "ip": None, "bot": None})
        assert wire.frame() == {"id": 1, "reply": "so", "fallback": False}


def test_a_frame_can_choose_a_bot_and_ask_for_more(server):
    assert server.ask("version", bot="other") == "the other bot"
    server.ask("call me Bea", "bea")
    assert server.ask("who am i", "bea", bot="other") == "You are nobody."
    answer = server.call(id="x", client="bea", text="Who am I? Eh?", trace=True)
    assert (answer["id"], answer["responses"]) == ("x", ["You are Bea.", "Pardon?"])
    assert [step["pattern"] for step in answer["trace"]] == ["WHO AM I", "*"]
    assert [bot["name"] for bot in server.call(op="bots")["result"]] == ["ledger", "other"]


@pytest.mark.parametrize(
    ("line", "request_id", "code"),
    [
        ("{nope", None, "bad_request"),
        ("[1]", None, "bad_request"),
        ('{"x":' + "[" * 20_000, None, "bad_request"),
        (b'{"id": 4, "text": "\xff"}', 4, "bad_request"),
        ('{"id": 4, "text": "\\ud800"}', 4, "bad_request"),
        ({"text": 5, "id": "a"}, "a", "bad_request"),
        ({"id": 4, "client": "x"}, 4, "bad_request"),
        ({"id": 4, "text": "hi", "ip": "nowhere"}, 4, "bad_request"),
        ({"id": 4, "text": "hi", "client": "x" * 513}, 4, "bad_request"),
        ({"id": 4, "text": "hi", "bot": "../x"}, 4, "unknown_bot"),
        ({"id": 4, "text": "é" * 4097}, 4, "too_long"),
        ({"id": 4, "text": "x" * 500_000}, 4, "too_long"),
        *(
            ({"id": 4, "op": op}, 4, "bad_request")
            for op in ("forget", "import", "reload", "answer")
        ),
    ],
    ids=range(16),
)
def test_a_bad_frame_gets_an_error_with_its_id(server, line, request_id, code):
    with server.frames() as wire:
        wire.send(line)
        answer = wire.frame()
        assert (answer["id"], answer["error"]["code"]) == (request_id, code)
        assert wire.call(text="say fine")["reply"] == "fine"


@settings(max_examples=60)
@given(st.lists(st.binary(max_size=40).filter(lambda line: b"\n" not in line), max_size=8))
def test_any_line_gets_exactly_one_line(shared_server, lines):
    with shared_server.wire() as wire:
        wire.send("10.1.1.1", *lines)
        wire.socket.shutdown(socket.SHUT_WR)
        assert len(list(iter(wire.read, None))) == len(lines) + 1


def test_a_repeated_request_id_gets_the_first_reply(server):
    for _ in range(2):
        assert server.ask("add a", "retrier", request="1") == "start a"
        assert server.ask("add b", "retrier", request="2") == "start a b"
    assert server.ask("add c", "someone else", request="1") == "start c"
    assert [line.turn for line in server.log() if line.client == "retrier"] == [1, 2]


def test_a_turn_is_logged_before_its_reply_and_a_ping_is_not_logged(server):
    server.ask("I'm here, OK?", "logged", ip="198.51.100.4")
    assert server.call(op="ping") == {"id": 1, "result": True}
    assert server.visitor().get("/healthz").status == 200
    line = server.log()[-1]
    assert (line.bot, line.client, line.ip, line.turn) == ("ledger", "logged", "198.51.100.4", 1)
    assert (line.input, line.normalized) == ("I'm here, OK?", ["I AM HERE OK"])
    assert (line.reply, line.fallback, line.rules) == ("Pardon?", True, ["rules.aiml:11"])


def test_a_runaway_turn_gets_a_safe_reply_and_changes_nothing(server):
    assert "too much" in server.ask("add a. loop", "runaway")
    assert "LOOP" in " ".join(server.log()[-1].notes)
    assert server.ask("total", "runaway") == "start"


def test_the_token_comes_before_anything_else(tmp_path, ledger):
    with serving(tmp_path, ledger, "--aitp-token", "sesame") as server:
        for first in ("hello", "AITP/2", "TOKEN wrong", "TOKEN ", b"TOKEN \xff"):
            with server.wire() as wire:
                wire.send(first, "TOKEN sesame", "say in")
                assert wire.read().startswith("ERR unauthorized ")
                assert wire.read() is None
        with server.wire() as wire:
            wire.send("TOKEN sesame", "203.0.113.7", "say in")
            assert [wire.read() for _ in range(3)] == ["OK", "OK", "in"]
        assert server.visitor().say("say local") == "local"
        assert "sesame" not in server.output() + server.run("status", "--json").stdout


def test_listening_beyond_loopback_needs_a_token(tmp_path, ledger):
    done = run_dinah("serve", ledger, "--data", tmp_path, "--only", "aitp", "--host", "0.0.0.0")
    assert done.returncode == 1
    assert "needs a shared token" in done.stderr


@pytest.mark.parametrize("pairs", [2, 3, 4, 8])
@pytest.mark.parametrize("form", ["client{}", "10.0.{}.1", "u{}@127.0.0.1"])
def test_clients_are_spread_evenly(pairs, form):
    places = [pair_of(form.format(n), pairs) for n in range(4000)]
    assert min(map(places.count, range(pairs))) > 0.8 * 4000 / pairs
