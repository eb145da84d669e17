"""A server comes back by itself from what happens to its store."""

import shutil
from contextlib import closing

import pytest
from redis import ResponseError

from dinah.knowledge.clients.formats import StoreError
from dinah.knowledge.redis.backend import RedisBackend
from dinah.knowledge.redis.link import shard_of
from dinah.servers.admin.data import Admin
from support.certificates import make_certificate
from support.front import wait_for
from support.ledger import write_ledger
from support.redis import OneAddress, redis_cluster, redis_server, replicated, sentinel
from support.server import free_port, serving


def test_turns_are_logged_after_the_log_is_deleted_moved_or_emptied(tmp_path, ledger):
    logs = tmp_path / "data/logs"
    with serving(tmp_path, ledger, "--pumps", 1) as server, Admin(server.data) as admin:
        server.ask("say first")
        follower = admin.follow()
        for number, harm in enumerate(
            (
                lambda path: path.unlink(),
                lambda path: shutil.rmtree(logs),
                lambda path: path.rename(tmp_path / "rotated"),
                lambda path: path.write_bytes(b""),
            )
        ):
            harm(max(logs.iterdir()))
            server.ask(f"say {number}")
            assert [line.reply for line in (*server.log(), *follower)] == [str(number)] * 2

        shutil.rmtree(logs)
        logs.touch()
        assert server.call(text="say lost")["error"]["code"] == "unavailable"
        assert server.visitor().get("/healthz").status == 503
        logs.unlink()
        assert server.visitor().get("/healthz").status == 200


def test_what_is_said_after_records_and_lessons_are_deleted_is_kept(tmp_path):
    bot = write_ledger(tmp_path / "bot", {}, 'learning = "open"')
    with serving(tmp_path, bot, "--pumps", 1) as server:
        server.ask("add a. teach cats is pets")
        for name in ("knowledge", "lessons"):
            shutil.rmtree(server.data / name)
        assert server.ask("add b. teach tea is hot") == "start b Noted."
        assert server.ask("define cats. define tea", "pupil") == "Pardon? hot"
        with Admin(server.data) as admin:
            assert [each.record.predicates for each in admin.clients("tester")] == [
                {"seen": "start b"}
            ]
            assert len(admin.lessons()) == 1


def test_a_primary_and_its_replica_swap_behind_one_address(tmp_path):
    bot = write_ledger(tmp_path / "bot", {}, 'learning = "open"')
    with (
        replicated(tmp_path) as (old, new),
        OneAddress(old) as address,
        serving(tmp_path, bot, "--store", address.url) as server,
    ):
        server.ask("add a. teach tea is hot")
        wait_for(lambda: new.call("XLEN", "dinah:lessons"))
        new.call("REPLICAOF", "NO", "ONE")
        server.ask("teach cats is lost", "teacher")
        assert server.ask("define cats", "pupil") == "lost"
        address.target = new
        old.follow(new)

        assert server.ask("add b") == "start a b"
        assert server.visitor().get("/healthz").status == 200
        for pupil in ("teacher", "pupil", "a", "b", "c", "d"):
            wait_for(lambda p=pupil: server.ask("define cats. define tea", p) == "Pardon? hot")


def test_a_server_follows_sentinel_to_the_new_primary(tmp_path, ledger):
    with replicated(tmp_path) as (old, new), sentinel(tmp_path, old, "main") as watcher:
        url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{watcher.port}/main/2"
        with serving(tmp_path, ledger, "--store", url, "--pumps", 1) as server:
            server.ask("add a")
            wait_for(lambda: "db2" in new.call("INFO"))
            wait_for(lambda: fails_over(watcher))

            def reaches_the_new_primary():
                client = f"probe{free_port()}"
                server.call(text="say hello", client=client)
                with closing(RedisBackend(f"{new.url}/2")) as store:
                    return new.call("ROLE")[0] == b"master" and store.read(("ledger", client))

            wait_for(reaches_the_new_primary)
            old.kill()
            wait_for(lambda: server.call(text="total", client="tester").get("reply") == "start a")
            assert "1 record" in server.run("clients", "forget", "tester").stdout

        for wrong, words in (
            (watcher.url, "it is a Sentinel, which needs redis.sentinel://"),
            (url.replace("main", "other"), "cannot be used"),
        ):
            with pytest.raises(StoreError, match=words):
                RedisBackend(wrong).check()


def fails_over(watcher):
    try:
        return watcher.call("SENTINEL", "FAILOVER", "main")
    except ResponseError:  # It has not finished looking at the replica.
        return False


def test_a_certificate_for_another_host_is_refused(tmp_path):
    certificate, key = make_certificate(tmp_path)
    port = free_port()
    flags = "--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key
    with redis_server(tmp_path, *flags, "--tls-auth-clients", "no") as redis:
        redis.call("CONFIG", "SET", "bind", "127.0.0.1 127.0.0.2")

        def check(host, options=""):
            url = f"rediss://{host}:{port}?ssl_ca_certs={certificate}{options}"
            with closing(RedisBackend(url)) as store:
                store.check()

        check("127.0.0.1")
        with pytest.raises(StoreError, match="mismatch"):
            check("127.0.0.2")
        check("127.0.0.2", "&ssl_check_hostname=false")
        check("127.0.0.2", "&ssl_cert_reqs=none")


@pytest.mark.parametrize("start", [redis_server, redis_cluster])
def test_a_limited_user_and_another_programs_options_do(tmp_path, ledger, start):
    user = "--user", "dinah", "on", ">sesame", "~*", "+@all", "-@dangerous"
    with start(tmp_path, *user) as started:
        port = (started[0] if start is redis_cluster else started).port
        url = f"redis://dinah:sesame@127.0.0.1:{port}?decode_responses=true&protocol=3"
        with serving(tmp_path, ledger, "--store", url, "--keep-logs", "1d") as server:
            assert server.ask("teach a is b. add a") == "Noted. start a"
            forgot = server.run("clients", "forget", "tester", "--store", url)
            assert forgot.stdout == "Forgot tester: 1 record, 1 log line, 1 lesson.\n"
            assert {event["level"] for event in server.events()} == {"info"}


def test_a_store_that_evicts_gets_a_warning(tmp_path, ledger):
    with (
        redis_server(tmp_path, "--maxmemory-policy", "allkeys-lru") as redis,
        serving(tmp_path, ledger, "--store", redis.url) as server,
    ):
        assert "maxmemory-policy is allkeys-lru" in server.output()


def test_old_and_new_clients_talk_while_their_slot_migrates(tmp_path, ledger):
    moved, stays, new, newer = [c for n in range(200) if shard_of(c := f"c{n}") == 0][:4]
    with (
        redis_cluster(tmp_path) as nodes,
        serving(tmp_path, ledger, "--store", nodes[0].url, "--pumps", 1) as server,
    ):
        source, target = nodes[:2]
        name = RedisBackend(source.url).name(("ledger", moved))
        slot = source.call("CLUSTER", "KEYSLOT", name)

        def move(*keys):
            source.call("MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, "KEYS", *keys)

        for client in (moved, stays):
            server.ask("add a", client)
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.call("CLUSTER", "MYID"))
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.call("CLUSTER", "MYID"))
        assert server.ask("add b", new) == "start b"
        move(name)
        assert [server.ask("add b", client) for client in (moved, stays)] == ["start a b"] * 2
        move(*source.call("CLUSTER", "GETKEYSINSLOT", slot, 100))
        assert server.ask("add c", newer) == "start c"
        assert server.visitor().get("/healthz").status == 200
        for node in (target, source, nodes[2]):
            node.call("CLUSTER", "SETSLOT", slot, "NODE", target.call("CLUSTER", "MYID"))
        assert server.ask("add c", new) == "start b c"
        with Admin(server.data) as admin:
            assert (len(list(admin.dialog())), len(list(admin.clients()))) == (7, 4)
