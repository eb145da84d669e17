"""How requests are read, and what the front then asks of AITP."""

import json
import re
import socket
from urllib.parse import unquote_plus, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.servers.http.fields import parse_form
from dinah.servers.http.responses import Refusal
from support.front import Front, ScriptedNode, Visitor

JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=x"}


@pytest.fixture(scope="module")
def node():
    with ScriptedNode() as node:
        yield node


@pytest.fixture(scope="module")
def visitor(node):
    with Front(node.address) as front:
        yield front.visitor


def multipart(value):
    return b'--x\r\nContent-Disposition: form-data; name="input"\r\n\r\n%s\r\n--x--\r\n' % value


@pytest.mark.parametrize("text", ["hello", "a+b & c=d 100%", "नमस्ते 你好", "two\nlines", ""])
def test_every_way_of_sending_gives_the_same_text(visitor, text):
    for response in (
        visitor.get("/chat", input=text),
        visitor.post("/chat", input=text),
        visitor.send("POST", "/chat?" + urlencode({"input": text})),
        visitor.send("POST", "/chat", multipart(text.encode()), MULTIPART),
        visitor.send("POST", "/chat", iter([b"in", urlencode({"put": text}).encode()]), FORM),
    ):
        assert (response.status, response.text) == (200, text + "\n")
        assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert visitor.post_json("/chat", input=text).json == {"reply": text, "fallback": False}


@pytest.mark.parametrize(
    ("accept", "is_json"),
    [
        ("application/json", True),
        ("Application/JSON; q=0.9", True),
        ("application/json, text/plain, */*", False),
        ("*/*", False),
        ("text/html", False),
    ],
)
def test_json_is_for_those_who_accept_nothing_else(visitor, accept, is_json):
    response = visitor.get("/chat", {"Accept": accept}, input="hi")
    assert response.text == ('{"reply":"hi","fallback":false}' if is_json else "hi\n")


def test_json_may_start_with_a_byte_order_mark(visitor):
    assert visitor.send("POST", "/chat", b'\xef\xbb\xbf{"input":"hi"}', JSON).json["reply"] == "hi"


@pytest.mark.parametrize(
    ("body", "headers", "status", "message"),
    [
        (b"{", JSON, 400, "bad JSON"),
        (b"[]", JSON, 400, "bad JSON: Expected `object`"),
        (b"{}", JSON, 400, "'input' is missing"),
        (b'{"input": 5}', JSON, 400, "'input' must be a string"),
        (b'{"input": "a", "client": []}', JSON, 400, "'client' must be a string"),
        (b'{"input": "a", "trace": "perhaps"}', JSON, 400, "'trace' must be true or false"),
        (b'{"input": "\xff"}', JSON, 400, "UTF-8"),
        (b'{"input": "\\ud800"}', JSON, 400, "bad JSON"),
        pytest.param(b'{"input":' + b"[" * 100_000, JSON, 400, "too deeply", id="deep"),
        (b"input=%ff", FORM, 400, "UTF-8"),
        (b"input=\xff", FORM, 400, "UTF-8"),
        (b'{"input": "hi"}', FORM, 400, "Content-Type: application/json"),
        (b"input=a&token=short", FORM, 400, "a token is 22 to 128"),
        (b"input=a&client=" + b"n" * 257, FORM, 400, "at most 256"),
        (b"input=a&bot=" + b"n" * 257, FORM, 400, "at most 256"),
        (b"&" * 100, FORM, 400, "more than 64 fields"),
        (b"junk", MULTIPART, 400, "malformed"),
        (multipart(b"\xff"), MULTIPART, 400, "UTF-8"),
        (b"hello", {"Content-Type": "text/plain"}, 415, "send a form"),
        (b"junk", FORM | {"Content-Encoding": "gzip"}, 415, "uncompressed"),
        (b"input=a", FORM | {"Idempotency-Key": b"\xff"}, 400, "ASCII"),
    ],
)
def test_a_bad_request_names_its_fault_and_takes_no_turn(
    node, visitor, body, headers, status, message
):
    before = len(node.turns)
    response = visitor.send("POST", "/chat", body, headers)
    assert response.status == status
    assert message in (response.json["error"]["message"] if headers is JSON else response.text)
    assert len(node.turns) == before


@pytest.mark.parametrize("text", ["a" * 8192, "é" * 4096, "😀" * 2048], ids=["a", "é", "emoji"])
def test_the_input_limit_is_counted_in_bytes(visitor, text):
    assert visitor.get("/chat", input=text).status == 200
    for response in (
        visitor.get("/chat", input=text + "a"),
        visitor.post("/chat", input=text + "a"),
    ):
        assert response.status == 413
        assert "limit of 8192 bytes" in response.text


@pytest.mark.parametrize("size", [100_000, 200_000, 5_000_000])
def test_input_far_past_the_limit_is_413_too(visitor, size):
    text = "a" * size
    assert visitor.get("/chat", input=text).status == 413
    assert visitor.post("/chat", input=text).status == 413
    assert visitor.post_json("/chat", input=text).status == 413
    chunked = iter([json.dumps({"input": text}).encode()])
    assert visitor.send("POST", "/chat", chunked, JSON).status == 413


def test_unknown_routes_and_methods(node, visitor):
    before = len(node.turns)
    assert visitor.get("/nothing").status == 404
    assert visitor.get("/assets/../settings.py").status == 404
    for method in ("HEAD", "DELETE"):
        response = visitor.send(method, "/chat?input=hi")
        assert (response.status, response.headers["Allow"]) == (405, "GET, POST, OPTIONS")
    assert visitor.send("HEAD", "/?input=hi").status == 200
    assert visitor.get("/healthz").text == "ok\n"
    assert len(node.turns) == before


def test_what_is_not_http_gets_400_and_no_traceback(visitor, caplog):
    with socket.create_connection(("127.0.0.1", visitor.port), 30) as peer:
        peer.sendall(b"GET / HTTP/1.1\r\nno colon here\r\n\r\n")
        assert b" 400 " in peer.makefile("rb").readline()
    assert not caplog.records


def test_a_caller_who_expects_100_continue_gets_it(visitor):
    with socket.create_connection(("127.0.0.1", visitor.port), 30) as peer:
        peer.sendall(
            b"POST /chat HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
            b"Expect: 100-continue\r\nContent-Length: 8\r\n\r\n"
        )
        stream = peer.makefile("rb")
        assert stream.readline() == b"HTTP/1.1 100 Continue\r\n"
        peer.sendall(b"input=hi")
        assert stream.read().endswith(b"\r\n\r\nhi\n")


def test_client_keys_keep_their_form(node, visitor):
    """Knowledge files are named after these, so a change would make every bot forget."""
    other = Visitor(visitor.port, "127.0.0.2")
    visitor.say("hi")
    other.say("hi")
    other.say("hi", client="127.0.0.1")
    other.say("hi", token="a" * 32, client="ann")
    assert [(turn["client"], turn["ip"]) for turn in node.turns[-4:]] == [
        ("127.0.0.1", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2"),
        ("127.0.0.1@127.0.0.2", "127.0.0.2"),
        ("web:3ba3f5f43b92602683c19aee62a20342", "127.0.0.2"),
    ]


def test_a_request_id_is_passed_on_only_when_given(node, visitor):
    visitor.say("hi")
    visitor.say("hi", request="one")
    visitor.get("/chat", {"Idempotency-Key": "two"}, input="hi")
    assert [turn.get("request") for turn in node.turns[-3:]] == [None, "one", "two"]


def test_an_unchanged_asset_is_not_sent_again(visitor):
    tag = visitor.get("/assets/chat.js").headers["ETag"]
    assert visitor.get("/assets/chat.js", {"If-None-Match": tag}).status == 304
    assert visitor.get("/assets/chat.css", {"If-None-Match": tag}).status == 200


@given(st.dictionaries(st.text(), st.text(), max_size=8))
def test_a_form_reads_back_as_it_was_written(fields):
    assert parse_form(urlencode(fields).encode()) == fields


@given(st.binary())
def test_any_bytes_give_valid_text_or_a_refusal(form):
    try:
        fields = parse_form(form)
    except Refusal as refusal:
        assert refusal.status == 400
    else:
        assert len("".join(fields.values()).encode()) <= len(form)


@given(st.text(alphabet="%\\xuN0379acef+ é\n"))
def test_escapes_are_undone_as_the_standard_library_does(value):
    form = f"input={value}".encode()
    try:
        expected = unquote_plus(value, errors="strict")
    except UnicodeDecodeError:
        with pytest.raises(Refusal):
            parse_form(form)
    else:
        assert parse_form(form) == {"input": expected}


def test_responses_of_every_kind_keep_a_connection_in_step(visitor):
    tag = visitor.get("/assets/chat.js").headers["ETag"]
    with socket.create_connection(("127.0.0.1", visitor.port), 30) as peer:
        peer.sendall(
            b"HEAD /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
            b"OPTIONS /chat HTTP/1.1\r\nHost: x\r\n\r\n"
            b"GET /assets/chat.js HTTP/1.1\r\nHost: x\r\nIf-None-Match: %s\r\n\r\n"
            b"GET /chat?input=%%C3%%A9 HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"
            b"GET /chat?input=last HTTP/1.0\r\n\r\n" % tag.encode()
        )
        received = peer.makefile("rb").read().decode()
    responses = [each.split("\r\n\r\n") for each in received.split("HTTP/1.1 ")[1:]]
    assert [
        (head[:3], re.findall(r"(?:Connection|Content-Length): (\S+)", head), body)
        for head, body in responses
    ] == [
        ("200", ["3"], ""),
        ("204", [], ""),
        ("304", [], ""),
        ("200", ["keep-alive", "3"], "é\n"),
        ("200", ["close", "5"], "last\n"),
    ]
