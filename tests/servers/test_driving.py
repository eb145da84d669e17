"""Predicates and events over HTTP and AITP/2."""

import json

import pytest

from dinah.servers.client import AitpError, Client
from support.bots import aiml, category, write_bot
from support.server import serving

RULES = [
    category('<event name="start"/>', 'Hello <get name="name"/>. Want a job?'),
    category('<event name="reward"/>', '<think><set name="gold">9</set></think>Well done.'),
    category('<event name="wave"/>', "Hi."),
    category("YES", "Good.", that="WANT A JOB"),
    category("*", "Eh?"),
]
PUBLIC = '[public]\npredicates = ["name"]\nevents = ["wave"]'
STRANGER = {"X-Forwarded-For": "203.0.113.9"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driving")
    bot = write_bot(folder / "bot", {"main.aiml": aiml(RULES), "bot.toml": PUBLIC})
    flags = ["--trusted-proxy", "127.0.0.1", "--api-key", "sesame", "--allow-anonymous"]
    with serving(folder, bot, *flags) as server:
        yield server


def post(server, headers=None, **fields):
    headers = {"Content-Type": "application/json", **(headers or {})}
    response = server.visitor().send("POST", "/chat", json.dumps(fields), headers)
    return response.status, response.json


def test_what_a_program_sets_is_stored_and_logged(server):
    with Client(server.address) as aitp:
        greeting = aitp.ask(event="start", client="p1", predicates={"name": "Ann", "gold": 1})
        assert greeting.reply == "Hello Ann. Want a job?"
        assert aitp.ask(client="p1", predicates={"gold": None, "dragon": "dead"}).reply == ""
    server.stop()
    server.start()
    with Client(server.address) as aitp:
        read = aitp.ask(client="p1", read=["gold", "dragon"])
        assert read.predicates == {"dragon": "dead"}
        assert aitp.ask("yes", client="p1").reply == "Good."
        assert aitp.ask(event="reward", client="p1", read=["gold"]).predicates == {"gold": "9"}
        with pytest.raises(AitpError, match="not both"):
            aitp.ask("yes", event="reward", client="p1")
    lines = [
        (line.event, line.input, line.predicates) for line in server.log() if line.client == "p1"
    ]
    assert lines == [
        ("start", "", {"name": "Ann", "gold": "1"}),
        ("", "", {"gold": None, "dragon": "dead"}),
        (None, "yes", None),
        ("reward", "", None),
    ]


@pytest.mark.parametrize(
    "fields",
    [{"event": "reward"}, {"input": "hi", "predicates": {"gold": 5}}, {"read": ["gold"]}],
)
def test_what_is_not_public_needs_a_key_or_loopback(server, fields):
    assert post(server, STRANGER, **fields)[0] == 403
    assert post(server, STRANGER | {"X-API-Key": "sesame"}, **fields)[0] == 200
    assert post(server, **fields)[0] == 200


def test_a_visitor_may_send_what_is_public(server):
    _, said = post(server, STRANGER, event="start", predicates={"name": "Bo"}, read=["name"])
    assert (said["reply"], said["predicates"]) == ("Hello Bo. Want a job?", {"name": "Bo"})
    assert post(server, STRANGER, event="wave")[1]["reply"] == "Hi."


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"predicates": {"a": "1", "b": "x" * 300_000}}, 413),
        ({"predicates": {"a": {}}}, 400),
        ({"predicates": [1]}, 400),
        ({"read": [1]}, 400),
        ({"event": "two words"}, 400),
    ],
)
def test_bad_fields_change_nothing(server, fields, status):
    assert post(server, client="bad", **fields)[0] == status
    assert post(server, client="bad", read=["a"])[1]["predicates"] == {}
