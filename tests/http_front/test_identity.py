"""Whose memory a request reaches, on the whole chain."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinah.servers.client import AitpError, Client


def test_an_address_is_one_client_over_http_and_aitp(server):
    assert server.visitor("127.0.0.2").say("Call me Ottoline") == "Hello, Ottoline."
    with server.wire("127.0.0.2") as wire:
        assert wire.say("Who am I?") == "You are Ottoline."


def test_another_address_cannot_claim_that_client(server):
    owner, other = server.visitor("127.0.0.3"), server.visitor("127.0.0.4")
    owner.say("Call me Ottoline")
    owner.say("Call me Ann", client="ann")
    assert other.say("MY IP IS 127.0.0.3") != "OK"
    assert other.say("Who am I?") == "A stranger."
    assert other.say("Who am I?", ip="127.0.0.3") == "A stranger."
    for name in ("127.0.0.3", "ann", "ann@127.0.0.3"):
        assert other.say("Who am I?", client=name) == "A stranger."
    claimed = other.get("/chat", {"X-Forwarded-For": "127.0.0.3"}, input="Who am I?")
    assert claimed.text == "A stranger.\n"
    assert owner.say("Who am I?", client="ann") == "You are Ann."


def test_a_token_follows_its_holder_and_stays_out_of_the_log(server):
    token = secrets.token_urlsafe()
    server.visitor("127.0.0.5").say("Call me Bea", token=token)
    assert server.visitor("127.0.0.6").say("Who am I?", token=token) == "You are Bea."
    assert server.visitor("127.0.0.5").say("Who am I?") == "A stranger."
    assert token not in repr(server.log())


@pytest.mark.parametrize(
    "headers",
    [
        *({"X-Forwarded-For": hops} for hops in ("unknown", "", "unix:", "_hidden", "0.0.0.0")),
        {"X-Forwarded-For": "203.0.113.7, unknown, 10.1.1.1"},
        {"X-Real-IP": "203.0.113.7"},
    ],
)
def test_visitors_whom_a_proxy_does_not_name_share_no_memory(server, headers):
    proxy, hidden = server.visitor("127.0.0.99"), server.visitor("127.0.0.99")
    hidden.headers = headers
    proxy.say("Call me Proxy")
    proxy.say("Call me Local", client="local")
    hidden.say("Call me Ann")
    assert hidden.say("Who am I?") == hidden.say("Who am I?", client="local") == "A stranger."
    assert hidden.post("/talk", input="Who am I?").json["responses"] == ["A stranger."]
    assert proxy.say("Who am I?") == "You are Proxy."
    assert hidden.get("/metrics").status == 403
    for identity in ({"token": secrets.token_urlsafe()}, {"client": secrets.token_hex()}):
        hidden.say("Call me Bea", **identity)
        assert hidden.say("Who am I?", **identity) == "You are Bea."


def test_browsers_that_follow_a_link_with_an_input_stay_apart(server):
    visitor = server.visitor("127.0.0.10")
    first = visitor.get("/", input="Call me Ann").text
    assert "A stranger." in visitor.get("/", input="Who am I?").text
    assert visitor.say("Who am I?") == "A stranger."
    token = re.search(r'name="token" value="(.+?)"', first)[1]
    assert "You are Ann." in visitor.post("/", input="Who am I?", token=token).text


def test_each_bot_has_its_own_memory(server):
    visitor = server.visitor("127.0.0.7")
    visitor.say("Call me Cy", bot="other")
    assert visitor.say("Who am I?") == "A stranger."
    assert visitor.say("Who am I?", bot="other") == "You are Cy."
    assert visitor.get("/chat", input="hi", bot="nobody").status == 404
    assert [bot["name"] for bot in visitor.get("/bots").json["bots"]] == ["namer", "other"]


def test_a_retry_gets_the_first_reply_and_changes_nothing(server):
    visitor = server.visitor("127.0.0.8")
    visitor.say("Call me Di", request="one")
    visitor.say("Call me Eve")
    assert visitor.say("Call me Di", request="one") == "Hello, Di."
    assert visitor.say("Who am I?") == "You are Eve."


def test_concurrent_clients_get_their_own_replies(server):
    def talk(name):
        server.visitor().say(f"Call me {name}", client=name)
        return server.visitor().say("Who am I?", client=name)

    names = [f"Guest{n}" for n in range(100)]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(talk, names)) == [f"You are {name}." for name in names]


def test_the_json_reply_and_a_runaway(server):
    visitor = server.visitor("127.0.0.9")
    assert visitor.post_json("/chat", input="Hello. Blorp.").json == {
        "reply": "Hi there. Pardon?",
        "fallback": True,
        "responses": ["Hi there.", "Pardon?"],
    }
    assert visitor.say("Loop")
    assert visitor.say("Hello") == "Hi there."


def test_the_python_client(server):
    with Client(server.address) as client:
        assert client.ping()
        answer = client.ask("Call me Flo", client="flo", bot="other", trace=True)
        assert [step.captures for step in answer.trace] == [["Flo"], ["Flo"]]
        assert client.ask("Who am I?", client="flo", bot="other").reply == "You are Flo."
        for size in (10_000, 3_000_000):
            with pytest.raises(AitpError) as caught:
                client.ask("a" * size)
            assert caught.value.code == "too_long"
        assert client.ask("Hello").reply == "Hi there."
