"""After `forget` or retention, no byte is left, whatever state the store was in."""

import json
import os
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dinah.interpreter import Bot
from dinah.knowledge.clients.loaded import LoadedRecord
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.files.backend import FilesBackend
from dinah.knowledge.redis.backend import RedisBackend
from dinah.knowledge.redis.link import shard_of
from dinah.knowledge.store import FileStore, open_store
from dinah.logs.dialog import DAY_SECONDS, append_log, read_log
from dinah.servers.admin.data import Admin
from support.admin import Operator
from support.dialog import dialog_line
from support.disk import bytes_under, fill, small_disk
from support.front import wait_for
from support.ledger import write_ledger
from support.redis import redis_cluster, redis_server
from support.server import serving

LEAVER, ADDRESS = "leaver", "203.0.113.77"
# In one stream with the leaver.
NEIGHBOURS = [name for n in range(2000) if shard_of(name := f"c{n}") == shard_of(LEAVER)][:100]
OLD = time.time() - 5 * DAY_SECONDS


@pytest.fixture
def ledger(tmp_path):
    return write_ledger(tmp_path / "ledger")


@pytest.fixture
def redis(tmp_path):
    with redis_server(tmp_path) as server:
        yield server


def talk(server):
    """The leaver's turns lie among the others', and one of them is the log's last."""
    with server.frames() as wire:
        for number, client in enumerate(NEIGHBOURS):
            assert "reply" in wire.call(client=client, text=f"teach {client} is fine")
            if number % 33 == 0:
                text = f"call me Hushword. teach hushword{number} is hushword"
                assert "reply" in wire.call(client=LEAVER, ip=ADDRESS, text=text)


def traces_in(stored):
    return [each for each in (LEAVER, ADDRESS, "hushword") if each.encode() in stored.lower()]


def check_only_the_leaver_has_gone(operator):
    with Admin(operator.data, operator.store) as admin:
        log = admin.dialog()
        assert ([line.client for line in log], log.damaged) == (NEIGHBOURS, 0)
        assert [lesson.client for lesson in admin.lessons("pending")] == NEIGHBOURS
        assert sorted(admin.keys()) == sorted(NEIGHBOURS)


@pytest.mark.parametrize("kind", ["alone", "full", "cluster"])
def test_a_new_snapshot_holds_nothing_of_them(tmp_path, ledger, kind):
    with (redis_cluster if kind == "cluster" else redis_server)(tmp_path) as started:
        nodes = started if kind == "cluster" else [started]
        operator = Operator(tmp_path / "data", nodes[0].url)
        with serving(tmp_path, ledger, *operator.store_flags) as server:
            talk(server)
            assert len(traces_in(b"".join(node.snapshot() for node in nodes))) == 3
            nodes[0].call("CONFIG", "SET", "maxmemory", int(kind == "full"))
            forgot = operator("clients", "forget", LEAVER)
        assert forgot == "Forgot leaver: 1 record, 4 log lines, 4 lessons.\n"
        assert traces_in(b"".join(node.snapshot() for node in nodes)) == []
        check_only_the_leaver_has_gone(operator)


def test_lines_that_were_only_flagged_as_deleted_go_too(tmp_path, redis):
    with closing(RedisBackend(redis.url)) as store:
        append_log(store.dialog, [dialog_line(OLD, each) for each in (LEAVER, NEIGHBOURS[0])])
    stream = store.dialog.streams[shard_of(LEAVER)]
    redis.call("XDEL", stream, redis.call("XRANGE", stream, "-", "+")[0][0])
    assert traces_in(redis.snapshot()) == [LEAVER]
    Operator(tmp_path, redis.url).error("clients", "forget", LEAVER)
    assert traces_in(redis.snapshot()) == []


def test_forgettings_at_the_same_time_bring_nobody_back(tmp_path, redis):
    def forget(client):
        with Admin(tmp_path, redis.url) as admin:
            return admin.forget(client)[client].log_lines

    with closing(RedisBackend(redis.url)) as store:
        append_log(store.dialog, [dialog_line(OLD + n, NEIGHBOURS[n % 5]) for n in range(2000)])
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(forget, NEIGHBOURS[:4])) == [400] * 4
        assert [line.client for line in read_log(store.dialog)] == [NEIGHBOURS[4]] * 400


@pytest.mark.parametrize("state", ["damaged", "set aside", "only a copy"])
def test_a_damaged_knowledge_file_is_forgotten(tmp_path, ledger, state):
    with serving(tmp_path, ledger) as server:
        server.ask("call me Hushword", LEAVER)
        path = FilesBackend(server.data).path(("ledger", LEAVER))
        path.write_bytes(b"oops" + path.read_bytes()[4:])
        if state != "damaged":
            FilesBackend(server.data).load([("ledger", LEAVER)])
        if state == "only a copy":
            path.unlink()
        assert "1 record" in Operator(server.data)("clients", "forget", LEAVER)
        assert traces_in(bytes_under(server.data)) == []
        assert server.ask("who am i", LEAVER) == "You are nobody."


def test_edited_and_torn_log_lines_and_an_old_server_log_are_cleared(offline):
    line = {"v": 1, "bot": "b", "client": "zoë", "input": "hushword"}
    kept = json.dumps(line | {"client": "bob", "input": "zoë"}) + "\n"
    log = offline.data / "logs/dialog-2026-01-01.pump0.000001.jsonl"
    log.parent.mkdir()
    log.write_text(f'{json.dumps(line)}\r\n{kept}\0\0"client":"zoë","input":"hushw', "utf-8")
    log.with_name("gone.jsonl.new").write_text("hushword")
    event = {"event": "set aside", "key": 'dinah:{3}:client:["b","leaver"]:damaged'}
    (offline.data / "server.log").write_text(json.dumps(event) + "\n")
    assert "2 log lines" in offline("clients", "forget", "zoë")
    assert (log.read_text(), traces_in(bytes_under(offline.data))) == (kept, [])
    assert json.loads((offline.data / "server.log").read_text())["event"] == "set aside"


def test_a_redis_record_with_no_index_entry_is_listed_forgotten_and_expired(tmp_path, redis):
    operator = Operator(tmp_path, redis.url)
    with closing(RedisBackend(redis.url)) as store:
        for client, moment in ((LEAVER, time.time()), ("idle", OLD), ("active", time.time())):
            store.replace(LoadedRecord(("b", client), ClientRecord(1), moment))
        redis.call("DEL", *redis.call("KEYS", "*:clients"))
        store.replace(LoadedRecord(("b", "indexed"), ClientRecord(1), OLD))
        for client in (LEAVER, "indexed", "gone"):
            redis.call("SADD", store.name(("other", client)) + b":damaged", "hushword")
        assert len(operator.json("clients")["clients"]) == 4
        assert "2 records" in operator("clients", "forget", LEAVER)
        list(store.expire(time.time() - DAY_SECONDS, lambda client: True))
        assert redis.call("KEYS", "*") == [store.name(("b", "active"))]


def test_damaged_files_and_their_copies_expire(tmp_path, ledger):
    files = FilesBackend(tmp_path / "data")
    for suffix in ("", ".damaged-1", ".new", ".damaged-2"):
        path = files.path(("ledger", LEAVER)).with_suffix(f".jsonl{suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("oops")
        if suffix != ".damaged-2":
            os.utime(path, (OLD, OLD))
    with serving(tmp_path, ledger, "--keep-clients", "2d"):
        wait_for(lambda: list(path.parent.iterdir()) == [path])


@pytest.mark.parametrize("running", [True, False])
def test_forgetting_needs_no_room_on_the_disk(tmp_path, ledger, running):
    with small_disk(tmp_path / "disk") as (disk, enter):
        operator = Operator(disk / "data")
        with serving(
            tmp_path, ledger, "--pumps", 1, data=operator.data, preexec_fn=enter
        ) as server:
            talk(server)
            server.ask("teach tea is hot", LEAVER)
            operator("learned", "approve", "--all", "--text", "tea")
            if not running:
                server.stop()
            fill(disk)
            done = operator.attempt("clients", "forget", LEAVER)
            assert done.stdout == "Forgot leaver: 1 record, 5 log lines, 4 lessons.\n"
            assert "kept the text of 1 approved lesson" in done.stderr
            assert traces_in(bytes_under(operator.data)) == []
            check_only_the_leaver_has_gone(operator)
            for path in operator.data.rglob("*.jsonl"):
                assert all(map(json.loads, path.read_text().splitlines()))
            (disk / "filler").unlink()
            if not running:
                server.start()
            assert server.ask("who am i. define tea", LEAVER) == "You are nobody. hot"


def test_what_cannot_be_removed_is_named_and_a_second_try_removes_it(offline):
    with closing(FilesBackend(offline.data)) as files:
        files.replace(LoadedRecord(("b", LEAVER)))
        append_log(files.dialog, [dialog_line(OLD, each) for each in ("a", LEAVER, "b")])
        [log] = files.dialog.files()
    done = subprocess.run(
        offline.command("clients", "forget", LEAVER),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert f"What may remain:\n  the lines in {log}: File too large" in done.stderr
    assert offline("clients", "forget", LEAVER).endswith("0 records, 1 log line, 0 lessons.\n")


@pytest.mark.parametrize("kind", ["disk", "redis"])
def test_a_server_makes_room_by_retention_before_it_starts(tmp_path, ledger, redis, kind):
    with small_disk(tmp_path / "disk") as (disk, enter):
        url = redis.url if kind == "redis" else None
        with closing(open_store(disk / "data", url, "test")) as store:
            append_log(store.dialog, [dialog_line(OLD, text="x" * 1000)] * 1500)
        if url:
            redis.call("CONFIG", "SET", "maxmemory", redis.call("INFO")["used_memory"] - 500_000)
        else:
            fill(disk)
        flags = ["--keep-logs", "2d", *(["--store", url] if url else [])]
        with serving(tmp_path, ledger, *flags, data=disk / "data", preexec_fn=enter) as server:
            assert server.ask("say hello") == "hello"
            assert [line.input for line in read_log(store.dialog)] == ["say hello"]
        store.close()


@pytest.mark.parametrize("copied_by", ["migrate", "an earlier release"])
def test_lines_migrated_into_a_used_store_expire_by_their_own_age(tmp_path, redis, copied_by):
    now, operator = time.time(), Operator(tmp_path / "data")
    lines = [dialog_line(OLD, LEAVER), dialog_line(now - DAY_SECONDS, NEIGHBOURS[0])]
    with closing(RedisBackend(redis.url)) as store, closing(FilesBackend(operator.data)) as files:
        append_log(store.dialog, [dialog_line(now, NEIGHBOURS[1])])
        if copied_by == "migrate":
            store.dialog.expire(1)
            append_log(files.dialog, lines)
            operator("migrate", "--to", redis.url)
        else:
            append_log(store.dialog, lines)
        store.dialog.expire(now - 2 * DAY_SECONDS)
        assert [line.client for line in read_log(store.dialog)] == NEIGHBOURS[:2]
        assert traces_in(redis.snapshot()) == []


def test_migrate_names_skipped_records_and_its_source_is_forgotten_too(offline, redis):
    with closing(RedisBackend(redis.url)) as store:
        store.replace(LoadedRecord(("b", LEAVER), ClientRecord(1), OLD + 1))
    FilesBackend(offline.data).replace(LoadedRecord(("b", LEAVER), ClientRecord(9), OLD))
    done = offline.attempt("migrate", "--to", redis.url, "--json")
    assert "skipped 1 record older than the target's:\n  leaver with b" in done.stderr
    assert json.loads(done.stdout)["older"] == [{"bot": "b", "client": LEAVER}]
    offline("clients", "forget", LEAVER, "--store", redis.url)
    assert traces_in(bytes_under(offline.data) + redis.snapshot()) == []


def test_an_openai_user_is_found_and_forgotten_by_name(server, operator):
    def say(user, text, ip="127.0.0.1"):
        body = {"model": "ledger", "user": user, "messages": [{"role": "user", "content": text}]}
        assert server.visitor(ip).post_json("/v1/chat/completions", **body).status == 200

    for text in ("call me Hushword", "say hushword", "teach hushword is hushword"):
        say("leaver@example.org", text)
    say("leaver@example.org2", "say kept")
    for ip in ("127.0.0.1", "127.0.0.2"):
        say("bob", "say hello", ip)
    name = "leaver@example.org"
    records = operator.json("clients", "show", name)["records"]
    assert len(records) == len(operator.json("review", "--client", name)["conversations"]) == 3
    with closing(open_store(operator.data, operator.store, "test")) as store:
        store.delete(("ledger", records[0]["client"]))
    assert len(operator.json("clients", "forget", name)["forgotten"]) == 3
    assert "hushword" not in operator("review").lower() + operator("learned").lower()

    assert "did you mean bob@127.0.0.1 or bob@127.0.0.2?" in operator.error(
        "clients", "forget", "bob"
    )
    operator("clients", "forget", "bob@127.0.0.2")
    left = {each["client"].partition("/")[0] for each in operator.json("clients")["clients"]}
    assert left == {"bob@127.0.0.1", "leaver@example.org2@127.0.0.1"}


def test_twenty_keys_take_no_more_reading_than_one(tmp_path, redis):
    def readings(*clients):
        redis.call("CONFIG", "RESETSTAT")
        Operator(tmp_path, redis.url)("clients", "forget", *clients)
        return redis.call("INFO", "commandstats")["cmdstat_xrange"]["calls"]

    with closing(RedisBackend(redis.url)) as store:
        append_log(store.dialog, [dialog_line(OLD, client) for client in NEIGHBOURS])
    assert readings(*NEIGHBOURS[:20]) == readings(NEIGHBOURS[20])


def test_a_key_with_a_lone_surrogate_has_a_record_of_its_own(tmp_path, ledger):
    clients = ["\ud800", "\udfff", "\ufffd", "\\ud800"]
    with FileStore(tmp_path / "data") as store:
        bot = Bot.load(ledger, store=store)
        for number, client in enumerate(clients):
            bot.respond(f"call me n{number}. teach a is b", client)
    with FileStore(tmp_path / "data") as store:
        bot = Bot.load(ledger, store=store)
        names = [bot.respond("who am i", client).text for client in clients]
    assert names == [f"You are n{number}." for number in range(4)]
