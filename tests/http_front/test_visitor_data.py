"""Visitors see and erase their own data, and nobody else's."""

import json
import secrets
from contextlib import ExitStack

import pytest

from dinah.knowledge.files.dialog import DialogFiles
from dinah.logs.dialog import append_log
from dinah.servers.admin.data import Admin
from dinah.servers.admin.visitors import kept_of
from dinah.servers.aitp.visitors import BURST, MOST_WAITING
from dinah.servers.shared.visitors import client_of
from support.bots import write_bot
from support.dialog import dialog_line
from support.disk import bytes_under
from support.forms import NO_MEANING, form
from support.ledger import write_ledger
from support.programs import run_dinah
from support.redis import redis_server
from support.server import serving

SMALL = "--workers", 1, "--pumps", 2


def new_token():
    return secrets.token_urlsafe(24)


def write_bots(folder):
    desk = {"order.form.toml": form('done = "Done."', note="text"), "bot.toml": NO_MEANING}
    return write_ledger(folder / "ledger"), write_bot(folder / "desk", desk)


def shown(visitor, *tokens):
    response = visitor.post_json("/data", token=",".join(tokens))
    assert response.status == 200, response.text
    return response.json["clients"]


@pytest.mark.parametrize("store", ["files", "redis"])
def test_a_visitor_sees_and_erases_everything_through_a_front(tmp_path, store):
    first, second, neighbour = new_token(), new_token(), new_token()
    with ExitStack() as stack:
        redis = store == "redis" and stack.enter_context(redis_server(tmp_path))
        flags = ["--only", "aitp", *SMALL, *(["--store", redis.url] if redis else [])]
        node = stack.enter_context(serving(tmp_path, *write_bots(tmp_path), *flags))
        front = stack.enter_context(
            serving(tmp_path / "front", "--only", "http", "--aitp", node.address, *SMALL)
        )
        leaver, stayer = front.visitor("127.0.0.77"), front.visitor()
        leaver.say("call me Hushword", token=first)
        leaver.say("teach tea is hushword", token=first)
        leaver.say("begin", token=second, bot="desk")
        leaver.say("a hushword", token=second, bot="desk")
        # A log line that only mentions the key is not the leaver's.
        stayer.say("call me Stayer", token=neighbour)
        stayer.post_json("/chat", token=neighbour, predicates={"friend": client_of(first)})

        ledger, desk = shown(leaver, first, second)
        assert (ledger["bot"], ledger["predicates"]) == ("ledger", {"name": "Hushword"})
        assert ledger["lessons"] == [{"pattern": "DEFINE TEA", "template": "hushword"}]
        assert [(turn["input"], turn["reply"], turn["ip"]) for turn in ledger["turns"]] == [
            ("call me Hushword", "Hello, Hushword.", "127.0.0.77"),
            ("teach tea is hushword", "Noted.", "127.0.0.77"),
        ]
        assert desk["predicates"] == {"note": "a hushword"}
        assert desk["turns"][-1]["forms"] == {"order": {"note": "a hushword"}}

        def traces():
            stored = bytes_under(tmp_path / "data") + bytes_under(front.data)
            stored += redis.snapshot() if redis else b""
            signs = "hushword", "127.0.0.77", client_of(second), first, second
            return [sign for sign in signs if sign.lower().encode() in stored.lower()]

        assert len(traces()) == 3
        erased = leaver.post("/data/erase", token=f"{first},{second}")
        assert erased.json == {"records": 2, "log_lines": 4, "lessons": 1, "kept": 0}
        assert traces() == []
        assert shown(leaver, first, second) == []
        assert leaver.say("who am I", token=first) == "You are nobody."
        assert leaver.say("define tea", token=first) == "Pardon?"
        assert stayer.say("who am I", token=neighbour) == "You are Stayer."
        assert len(shown(stayer, neighbour)[0]["turns"]) == 3


@pytest.mark.parametrize("route", ["/data", "/data/erase"])
def test_nothing_but_a_token_will_do(server, route):
    visitor, token = server.visitor("127.0.0.61"), new_token()
    identities = [{}, {"client": "ann"}, {"token": token}]
    for identity in identities:
        visitor.say("Call me Ann", **identity)
    refused = [{}, {"client": "ann"}, {"token": "127.0.0.61"}, {"token": client_of(token)}]
    refused += [{"token": [token]}, {"token": f"{token},"}, {"token": ",".join([token] * 101)}]
    for fields in refused:
        assert visitor.post_json(route, **fields).status == 400, fields
    assert visitor.get(route, token=token).status == 405
    foreign = {"Origin": "https://elsewhere.example"}
    assert visitor.send("POST", route, f"token={token}", foreign).status == 403
    frame = {"op": "erase" if "erase" in route else "show", "client": client_of(token)}
    assert server.call(**frame)["error"]["code"] == "bad_request"
    for identity in identities:
        assert visitor.say("Who am I?", **identity) == "You are Ann."


def test_the_operator_hides_predicates_and_turns_erasing_off(tmp_path):
    flags = "--visitor-data", "show", "--hide-predicate", "risk_*,NOTE", "--api-key", "secret"
    with serving(tmp_path, *write_bots(tmp_path), *flags, *SMALL) as server:
        visitor, token = server.visitor(), new_token()
        assert visitor.post_json("/data", token=token).status == 401
        visitor.headers = {"X-API-Key": "secret"}
        values = {"risk_score": "hushword", "service_error": "hushword", "plan": "gold"}
        visitor.say("hello", token=token, predicates=values)
        visitor.say("begin", token=token, bot="desk")
        visitor.say("plain", token=token, bot="desk")
        ledger, desk = shown(visitor, token)
        assert "hushword" not in json.dumps(ledger)
        assert ledger["predicates"] == ledger["turns"][0]["predicates"] == {"plan": "gold"}
        assert (desk["predicates"], desk["turns"][-1]["forms"]) == ({}, {"order": {}})
        assert ledger["withheld"] and desk["withheld"]
        assert visitor.post_json("/data/erase", token=token).status == 403
        page = visitor.get("/").text
        assert "Your data" in page and "Erase my data" not in page


def test_with_both_off_there_is_no_route_and_no_control(tmp_path):
    with serving(tmp_path, write_ledger(tmp_path / "bot"), "--visitor-data", "none") as server:
        for route in ("/data", "/data/erase"):
            refusal = server.visitor().post_json(route, token=new_token())
            assert (refusal.status, refusal.json["error"]["code"]) == (403, "forbidden")
        for path in ("/", "/widget.html"):
            assert "Your data" not in server.visitor().get(path).text


def test_a_front_refuses_flags_that_it_could_not_honour(tmp_path):
    flags = "--only", "http", "--data", tmp_path, "--hide-predicate", "risk"
    assert "to its AITP servers" in run_dinah("serve", *flags, check=False).stderr


def test_a_flood_is_refused_while_turns_go_on(tmp_path):
    with (
        serving(tmp_path, write_ledger(tmp_path / "bot"), *SMALL) as server,
        server.frames() as wire,
    ):
        addresses = ["203.0.113.1"] * (BURST + 1) + ["203.0.113.2"] * (MOST_WAITING - BURST + 1)
        frames = [{"op": "show", "tokens": [new_token()], "ip": ip} for ip in addresses]
        wire.send(*({"id": number} | frame for number, frame in enumerate(frames)))
        refusals = {each["id"]: each["error"]["code"] for each in (wire.frame(), wire.frame())}
        assert refusals == {BURST: "rate_limited", MOST_WAITING + 1: "overloaded"}
        assert server.ask("version") == "first"
        assert wire.frame() == {"id": 0, "result": {"clients": []}}


def test_what_remains_is_told_to_the_operator_alone(tmp_path):
    with serving(tmp_path, write_ledger(tmp_path / "bot"), *SMALL) as server:
        (server.data / "server.log").mkdir()
        refusal = server.visitor().post_json("/data/erase", token=new_token())
        assert refusal.status == 503 and "server.log" not in refusal.text
        assert any("server.log" in event.get("cause", "") for event in server.events())


def test_turns_past_the_limit_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("dinah.servers.admin.visitors.SHOWN_BYTES", 1000)
    append_log(DialogFiles(tmp_path), [dialog_line(1e9 + n, "ann") for n in range(20)])
    with Admin(tmp_path) as admin:
        (kept,) = kept_of(admin, ["ann"], [])
    assert 0 < kept.earlier_turns < 20
    assert [turn.time - 1e9 for turn in kept.turns] == list(range(kept.earlier_turns, 20))


def test_a_record_shows_its_history_once_the_log_has_gone(tmp_path):
    record = {"turns": 2, "history": [["one", "1"], ["two", "2"]], "state": {"aiml": "inner"}}
    line = dialog_line(1e9, "ann")
    line.turn = 2
    export = tmp_path / "export.jsonl"
    export.write_text(json.dumps({"v": 1, "bot": line.bot, "client": "ann", "record": record}))
    run_dinah("clients", "import", export, "--data", tmp_path / "data")
    append_log(DialogFiles(tmp_path / "data"), [line])
    with Admin(tmp_path / "data") as admin:
        (kept,) = kept_of(admin, ["ann"], [])
    assert [(turn.input, turn.time) for turn in kept.turns] == [("one", None), (line.input, 1e9)]
    assert "inner" not in repr(kept)


def test_an_erasure_at_one_node_holds_at_another(tmp_path):
    bot, token = write_ledger(tmp_path / "bot"), new_token()
    with (
        redis_server(tmp_path) as redis,
        serving(tmp_path / "a", bot, "--store", redis.url, *SMALL) as a,
        serving(tmp_path / "b", bot, "--store", redis.url, *SMALL) as b,
    ):
        a.visitor().say("call me Hushword", token=token)
        assert b.visitor().post("/data/erase", token=token).json["records"] == 1
        assert a.visitor().say("who am I", token=token) == "You are nobody."
        assert b"Hushword" not in redis.snapshot()
