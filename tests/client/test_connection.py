"""The AITP client against servers that fail in every way."""

import asyncio
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinah.knowledge.errors import DinahError
from dinah.servers.client import AitpError, AsyncClient, Client, parse_address
from support.front import HANG_UP, Front, ScriptedNode


def echo_unless(text, otherwise):
    return lambda frame: otherwise if frame["text"] == text else {"reply": frame["text"]}


@pytest.mark.parametrize(
    ("text", "address"),
    [("bots.example:7", ("bots.example", 7)), ("[::1]:80", ("::1", 80)), ("a", ("a", 1978))],
)
def test_addresses(text, address):
    assert parse_address(text) == address


@pytest.mark.parametrize("text", ["", ":1978", "a:0", "a:65536", "a:b", "http://a:1", "::1"])
def test_bad_addresses(text):
    with pytest.raises(DinahError, match="is not an AITP address"):
        Client(text)


def test_a_token_cannot_add_a_protocol_line():
    with pytest.raises(DinahError, match="one line"):
        Client(token="x\nMY IP IS 203.0.113.7")


async def test_many_tasks_share_one_connection():
    with ScriptedNode() as node:
        async with AsyncClient(node.address) as client:
            answers = await asyncio.gather(*(client.ask(f"n\n{n}") for n in range(300)))
        assert [answer.reply for answer in answers] == [f"n\n{n}" for n in range(300)]
        assert len(node.sessions) == 1


def test_threads_share_the_plain_client_and_closing_leaves_no_thread():
    with ScriptedNode() as node, Client(node.address) as client, ThreadPoolExecutor(8) as pool:
        texts = list(map(str, range(100)))
        assert [answer.reply for answer in pool.map(client.ask, texts)] == texts
        assert client.bots()[0].name == "echo"
    assert "aitp" not in [thread.name for thread in threading.enumerate()]
    with pytest.raises(DinahError, match="closed"):
        client.ping()


def test_an_unreachable_server_is_one_clear_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with Client(address) as client, pytest.raises(AitpError) as caught:
            assert client.ping() is False
            client.ask("hi")
    assert str(caught.value) == f"cannot use the AITP server at {address}: Connection refused"
    assert (caught.value.code, caught.value.retryable) == ("unavailable", True)


def test_the_http_port_is_told_apart():
    with (
        ScriptedNode() as node,
        Front(node.address) as front,
        Client(f"127.0.0.1:{front.port}") as client,
        pytest.raises(AitpError, match="does not speak AITP/2"),
    ):
        client.ask("hi")


def test_a_lost_turn_is_not_sent_again_and_the_next_reconnects():
    with ScriptedNode(echo_unless("die", HANG_UP)) as node, Client(node.address) as client:
        with pytest.raises(AitpError, match="connection was lost"):
            client.ask("die")
        assert client.ask("again").reply == "again"
        assert [turn["text"] for turn in node.turns] == ["die", "again"]


def test_a_turn_that_times_out_costs_only_itself():
    with (
        ScriptedNode(echo_unless("stall", None)) as node,
        Client(node.address, timeout=2) as client,
    ):
        with pytest.raises(AitpError, match="no answer in 2 seconds"):
            client.ask("stall")
        assert client.ask("next").reply == "next"
        assert len(node.sessions) == 1


def test_an_error_keeps_its_code():
    error = {"error": {"code": "unknown_bot", "message": "no such bot"}}
    with ScriptedNode(lambda frame: error) as node, Client(node.address) as client:
        with pytest.raises(AitpError, match="no such bot") as caught:
            client.ask("hi")
        assert (caught.value.code, caught.value.retryable) == ("unknown_bot", False)
        with pytest.raises(AitpError, match="not valid Unicode"):
            client.ask("\ud800")


def test_the_client_imports_without_posix_modules():
    script = (
        "import asyncio, sys;"
        "sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'uvloop', 'aiohttp']));"
        "import dinah.servers.client"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0
