"""Several nodes on one Redis."""

import asyncio
import json
import os
import signal

import pytest

from dinah.knowledge.clients.formats import public_url
from dinah.knowledge.redis.backend import RedisBackend
from dinah.servers.admin.data import Admin
from dinah.servers.client import AsyncClient
from support.front import wait_for
from support.ledger import write_ledger
from support.load import Crowd, node, two_nodes, write_chain_bot
from support.programs import run_dinah
from support.redis import DURABLE, redis_cluster, redis_server
from support.server import free_port, serving

on_both = pytest.mark.parametrize("store", ["redis", "cluster"], indirect=True)


@on_both
async def test_concurrent_turns_of_one_client_on_two_nodes_lose_no_update(tmp_path, ledger, store):
    async def add(server, words):
        async with AsyncClient(server.address) as client:
            return [(await client.ask(f"add {word}", client="ann")).reply for word in words]

    words = [[f"{side}{n}" for n in range(150)] for side in "ab"]
    with node(tmp_path / "a", ledger, store) as a, node(tmp_path / "b", ledger, store) as b:
        replies = await asyncio.gather(add(a, words[0]), add(b, words[1]))
        total = a.ask("total", "ann")
        assert b.ask("total", "ann") == total
        assert sum(each.metric("dinah_store_conflicts_total") for each in (a, b)) > 0
    for side, said, told in zip("ab", words, replies, strict=True):
        assert [word for word in total.split() if word[0] == side] == said
        assert all(f"{total} ".startswith(f"{reply} ") for reply in told)
    with Admin(tmp_path, store) as admin:
        assert [line.turn for line in admin.dialog()] == list(range(1, 303))


@on_both
def test_no_node_answers_or_calls_out_from_a_stale_record(tmp_path, store):
    script = tmp_path / "note"
    script.write_text(f'#!/bin/sh\necho "$1" | tee -a "{tmp_path}/calls"\n')
    script.chmod(0o755)
    rules = {"CALL OUT": '<system>note <get name="name"/></system>'}
    bot = write_ledger(tmp_path / "bot", rules, 'learning = "open"')
    flags = (bot, store, "--allow-command", script)
    with node(tmp_path / "a", *flags) as a, node(tmp_path / "b", *flags) as b:
        a.ask("call me Ann")
        assert b.ask("call me Bea", request="r") == "Hello, Bea."
        assert a.ask("call out") == "Bea"
        assert (tmp_path / "calls").read_text() == "Bea\n"
        assert a.ask("call me again", request="r") == "Hello, Bea."
        with Admin(b.data) as admin:
            admin.forget("tester")
        assert a.ask("who am i") == "You are nobody."
        a.ask("teach cats is pets")
        wait_for(lambda: b.ask("define cats", "pupil") == "pets")


@on_both
async def test_killing_a_node_under_load_loses_no_turn(tmp_path, store):
    bot = write_chain_bot(tmp_path / "bot")
    with two_nodes(tmp_path, bot, store) as (front, nodes):
        async with Crowd(20, front.url) as crowd:
            assert all(each.metric("dinah_turns_total") for each in nodes)
            nodes[0].kill()
            await crowd.progress()
    with Admin(tmp_path, store) as admin:
        assert (crowd.audit(admin), crowd.retries) == ([], {})


async def test_turns_get_503_while_redis_is_away_and_work_when_it_returns(tmp_path):
    bot = write_chain_bot(tmp_path / "bot")
    with (
        redis_server(tmp_path, *DURABLE) as redis,
        serving(tmp_path, bot, "--store", redis.url) as server,
    ):
        pids = server.pids()
        async with Crowd(10, server.url, server.address) as crowd:
            redis.kill()
            response = server.visitor().get("/chat", input="hi")
            assert (response.status, server.visitor().get("/healthz").status) == (503, 503)
            assert "the store cannot be used" in response.text
            assert str(redis.port) not in response.text
            assert f"the store at {redis.url} cannot be used" in server.output()
            redis.start()
            await crowd.progress()
        assert server.visitor().get("/healthz").status == 200
        assert server.pids() == pids
        with Admin(server.data) as admin:
            assert crowd.audit(admin) == []

        os.kill(redis.process.pid, signal.SIGSTOP)
        assert server.call(text="hi")["error"]["code"] == "unavailable"
        os.kill(redis.process.pid, signal.SIGCONT)
        redis.call("CONFIG", "SET", "maxmemory", 1)
        assert server.call(text="add lost", client="ann")["error"]["code"] == "unavailable"
        assert server.visitor().get("/healthz").status == 503
        redis.call("CONFIG", "SET", "maxmemory", 0)
        assert server.ask("add kept", "ann") == "start kept"


async def test_a_cluster_may_lose_the_server_that_names_it(tmp_path):
    bot = write_chain_bot(tmp_path / "bot")
    with redis_cluster(tmp_path, *DURABLE) as servers:
        url = f"redis://127.0.0.1:{free_port()},127.0.0.1:{servers[0].port}"
        with node(tmp_path, bot, url) as server:
            async with Crowd(20, nodes=server.address) as crowd:
                servers[0].kill()
                assert server.call(op="ping")["error"]["code"] == "unavailable"
                servers[0].start()
                await crowd.progress()
        with Admin(tmp_path, url) as admin:
            assert crowd.audit(admin) == []


def test_a_damaged_record_is_set_aside(tmp_path, ledger, redis):
    name = RedisBackend(redis.url).name(("ledger", "tester"))
    redis.call("SET", name, b"not json\n")
    with node(tmp_path, ledger, redis.url) as server:
        assert [server.ask(f"add {word}") for word in "ab"] == ["start a", "start a b"]
    assert redis.call("SMEMBERS", name + b":damaged") == {b"not json\n"}


@on_both
def test_a_data_folder_moves_into_the_store_and_back(tmp_path, ledger, store):
    def contents(data, url=None):
        with Admin(data, url) as admin:
            clients = sorted(admin.clients(), key=lambda each: each.client)
            return clients, admin.lessons(), list(admin.dialog())

    def migrate(data, direction):
        done = run_dinah("migrate", "--data", data, direction, store, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    with serving(tmp_path, ledger) as server:
        for n in range(30):
            server.ask(f"call me n{n}. teach w{n} is x", f"c{n % 20}", request=str(n))
        assert "in use by another Dinah" in server.run("migrate", "--to", store).stderr
    before = contents(server.data)
    everything = {"records": 20, "lessons": 30, "log_lines": 30, "damaged": 0}
    assert migrate(server.data, "--to") == everything
    assert set(migrate(server.data, "--to").values()) == {0}
    assert contents(tmp_path / "nowhere", store) == before
    assert migrate(tmp_path / "back", "--from") == everything
    assert contents(tmp_path / "back") == before

    with node(tmp_path / "node", ledger, store) as moved:
        assert moved.ask("call me again", "c3", request="23") == "Hello, n23. Noted."
        assert moved.ask("who am i", "c3") == "You are n23."
    assert migrate(server.data, "--from") == {
        **dict.fromkeys(everything, 0),
        "records": 1,
        "log_lines": 1,
    }


def test_a_store_that_cannot_be_used_is_one_message_with_no_password(tmp_path, ledger):
    port = free_port()
    for url, words in (
        (f"redis://me:sesame@127.0.0.1:{port}", f"the store at redis://127.0.0.1:{port} cannot"),
        ("http://me:sesame@127.0.0.1", "needs a URL such as redis://"),
        ("redis://me:sesame@[", "needs a URL such as redis://"),
    ):
        ports = ("--http-port", 0, "--aitp-port", 0)
        done = run_dinah("serve", ledger, "--data", tmp_path / "data", *ports, "--store", url)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        assert words in done.stderr and "sesame" not in done.stderr
    assert (
        public_url("unix:///run/r.sock?password=sesame&prefix=a") == "unix:///run/r.sock?prefix=a"
    )
