"""Keys, proxies, origins and TLS, each set up through its real flags."""

import base64
import urllib.error
import urllib.request

import click
import pytest
from click.testing import CliRunner

from dinah.knowledge.errors import DinahError
from dinah.servers.shared.tls import client_context, server_context
from dinah.tools.options.http import http_options
from support.certificates import make_certificate
from support.front import Front, ScriptedNode, Visitor

SITE = "https://shop.example"


def parse(*flags, env=None):
    command = click.command()(http_options(lambda **options: options))
    result = CliRunner().invoke(command, flags, env=env, standalone_mode=False)
    if result.exception:
        raise result.exception
    return result.return_value


@pytest.fixture
def node():
    with ScriptedNode() as node:
        yield node


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_with_keys_every_route_that_talks_needs_one(node):
    with Front(node.address, **parse("--api-key", "shop:s3cret")) as front:
        for headers in ({}, bearer("wrong"), bearer("shop"), {"Authorization": "Basic \xff"}):
            visitor = Visitor(front.port, headers=headers)
            for path in ("/", "/chat", "/bots", "/widget.html", "/v1/models", "/v1/models/echo"):
                assert visitor.get(path, input="hi").status == 401, path
            for path in (
                "/",
                "/chat",
                "/talk",
                "/atalk/a/echo",
                "/v1/chat/completions",
                "/v1/responses",
            ):
                assert visitor.post_json(path, input="hi").status == 401, path
            assert visitor.get("/healthz").status == 200
        assert front.visitor.get("/").headers["WWW-Authenticate"].startswith("Basic ")
    assert node.turns == []


def test_a_name_is_scoped_to_the_key_from_any_address(node):
    basic = {"Authorization": "Basic " + base64.b64encode(b"anyone:one").decode()}
    with Front(node.address, **parse(env={"DINAH_API_KEY": "shop:one, two"})) as front:
        Visitor(front.port, "127.0.0.2", bearer("one")).say("hi", client="ann")
        Visitor(front.port, "127.0.0.3", {"X-API-Key": "one"}).say("hi", client="ann")
        Visitor(front.port, "127.0.0.4", basic).say("hi", client="ann")
        Visitor(front.port, "127.0.0.2", bearer("two")).say("hi", client="ann")
    clients = [turn["client"] for turn in node.turns]
    assert clients == [*["ann@key:shop"] * 3, "ann@key:3fc4ccfe7458"]


def test_anonymous_callers_cannot_reach_a_keys_clients(node):
    with Front(node.address, **parse("--api-key", "shop:one", "--allow-anonymous")) as front:
        front.visitor.say("hi", client="ann@key:shop")
        assert front.visitor.get("/chat", bearer("wrong"), input="hi").status == 401
    assert [turn["client"] for turn in node.turns] == ["ann@key:shop@127.0.0.1"]


PROXY = ("--trusted-proxy", "127.0.0.1,10.0.0.0/8")


@pytest.mark.parametrize(
    ("flags", "headers", "ip", "loopback"),
    [
        ((), {}, "127.0.0.1", True),
        ((), {"X-Forwarded-For": "203.0.113.7"}, "127.0.0.1", False),
        ((), {"X-Forwarded-For": "127.0.0.1"}, "127.0.0.1", False),
        ((), {"X-Forwarded-For": ""}, "127.0.0.1", False),
        ((), {"Forwarded": "for=203.0.113.7"}, "127.0.0.1", False),
        ((), {"X-Real-IP": "203.0.113.7"}, "127.0.0.1", False),
        (PROXY, {}, "127.0.0.1", True),
        (PROXY, {"X-Forwarded-For": "127.0.0.1"}, "127.0.0.1", True),
        (PROXY, {"X-Forwarded-For": "203.0.113.7"}, "203.0.113.7", False),
        (PROXY, {"X-Forwarded-For": "127.0.0.1, 203.0.113.7:80, 10.1.1.1"}, "203.0.113.7", False),
        (PROXY, {"X-Forwarded-For": "203.0.113.7, 127.0.0.2"}, "127.0.0.2", False),
        (PROXY, {"X-Forwarded-For": "::ffff:203.0.113.7"}, "203.0.113.7", False),
        (PROXY, {"X-Forwarded-For": "2001:DB8:0::1%a@b"}, "2001:db8::1", False),
        (
            (*PROXY, "--proxy-header", "x-real-ip"),
            {"X-Real-IP": "203.0.113.7", "X-Forwarded-For": "198.51.100.1"},
            "203.0.113.7",
            False,
        ),
        (
            (*PROXY, "--proxy-header", "forwarded"),
            {"Forwarded": 'for=198.51.100.1, proto=https;For="[2001:db8::1]:4711"'},
            "2001:db8::1",
            False,
        ),
    ],
)
def test_forwarded_addresses(node, flags, headers, ip, loopback):
    with Front(node.address, **parse(*flags), render_metrics=lambda: b"up 1\n") as front:
        visitor = Visitor(front.port, headers=headers)
        visitor.say("hi", trace=True)
        assert visitor.get("/metrics").status == (200 if loopback else 403)
        assert ("Show the rules" in visitor.get("/").text) == loopback
    (turn,) = node.turns
    assert (turn["client"], turn["ip"], turn.get("trace", False)) == (ip, ip, loopback)


def test_rules_for_everyone_or_nobody(node):
    with Front(node.address, **parse("--show-rules", "everyone")) as front:
        stranger = Visitor(front.port, headers={"X-Forwarded-For": "203.0.113.7"})
        stranger.say("hi", trace=True)
        assert 'name="rules">' in stranger.get("/").text
        assert 'name="rules" checked>' in front.visitor.get("/").text
    with Front(node.address, **parse("--show-rules", "nobody")) as front:
        front.visitor.say("hi", trace=True)
    assert [turn.get("trace") for turn in node.turns] == [True, None]


def test_a_metrics_token_replaces_loopback(node):
    settings = parse("--metrics-token", "m", "--api-key", "k")
    with Front(node.address, **settings, render_metrics=lambda: b"up 1\n") as front:
        assert front.visitor.get("/metrics").status == 401
        assert front.visitor.get("/metrics", bearer("k")).status == 401
        assert front.visitor.get("/metrics", bearer("m")).text == "up 1\n"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": f"{SITE}.other.example"},
        {"Origin": "http://shop.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ],
)
def test_a_page_that_is_not_listed_takes_no_turn(node, headers):
    with Front(node.address, **parse("--cors", SITE)) as front:
        for method in ("GET", "POST", "OPTIONS"):
            response = front.visitor.send(method, "/chat?input=hi", None, headers)
            assert response.status == 403
            assert "Access-Control-Allow-Origin" not in response.headers
    assert node.turns == []


@pytest.mark.parametrize(("listed", "named"), [("HTTPS://Shop.example:443/", SITE), ("*", "*")])
def test_a_listed_page_may_read_replies_and_errors(node, listed, named):
    with Front(node.address, **parse("--cors", listed, "--api-key", "k")) as front:
        visitor = Visitor(front.port, headers={"Origin": SITE})
        responses = [
            visitor.send("OPTIONS", "/chat"),
            visitor.get("/chat", bearer("k"), input="hi"),
            visitor.get("/chat", input="hi"),
        ]
    assert [response.status for response in responses] == [204, 200, 401]
    assert {response.headers["Access-Control-Allow-Origin"] for response in responses} == {named}
    assert "Authorization" in responses[0].headers["Access-Control-Allow-Headers"]


def test_the_page_runs_only_its_own_scripts(node):
    with Front(node.address, **parse("--cors", SITE, "--media-origin", "none")) as front:
        assert front.visitor.get("/").headers["Content-Security-Policy"] == (
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
            "img-src 'self'; media-src 'self'; form-action 'self'; base-uri 'none'; "
            f"frame-ancestors 'self' {SITE}"
        )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--api-key", ""), "the value is empty"),
        (("--api-key", "name:"), "SECRET or NAME:SECRET"),
        (("--api-key", "a:x,b:x"), "the same secret"),
        (("--cors", "shop.example"), "is not an origin"),
        (("--cors", f"{SITE}/page"), "is not an origin"),
        (("--media-origin", f"{SITE}; script-src *"), "is not an origin"),
        (("--trusted-proxy", "nginx"), "'nginx' does not appear to be"),
    ],
)
def test_bad_flags(flags, message):
    with pytest.raises(click.BadParameter, match=message):
        parse(*flags)


def test_https(node, tmp_path):
    certificate, key = make_certificate(tmp_path)
    with Front(node.address, tls=server_context(certificate, key)) as front:
        url = f"https://127.0.0.1:{front.port}/chat?input=hi"
        assert urllib.request.urlopen(url, context=client_context(certificate)).read() == b"hi\n"
        with pytest.raises(urllib.error.URLError, match="CERTIFICATE_VERIFY_FAILED"):
            urllib.request.urlopen(url, context=client_context())


def test_bad_tls_files_are_named(tmp_path):
    certificate, key = make_certificate(tmp_path)
    _, other_key = make_certificate(tmp_path, "other")
    for files, message in [
        ((tmp_path / "gone.crt", key), "gone.crt: No such file"),
        ((certificate, other_key), "other.key is not the key of .*server.crt"),
        ((certificate,), "server.crt: expected a certificate and its key"),
        (make_certificate(tmp_path, "locked", "a passphrase"), "locked.key: .* passphrase"),
    ]:
        with pytest.raises(DinahError, match=message):
            server_context(*files)
    with pytest.raises(DinahError, match=r"server\.key: expected a certificate"):
        client_context(key)
