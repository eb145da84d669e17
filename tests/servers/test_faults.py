import os
import resource
import signal
import stat

import pytest

from dinah.knowledge.clients.loaded import LoadedRecord
from dinah.knowledge.clients.records import Change
from dinah.knowledge.files.backend import FilesBackend
from dinah.knowledge.store import open_store
from dinah.logs.dialog import read_log
from dinah.servers.admin.data import Admin
from dinah.servers.supervisor.children import Child, Unit
from support.dialog import dialog_line, logged_write
from support.front import wait_for
from support.load import Crowd, kill_children, write_chain_bot
from support.server import is_alive, serving


async def test_no_turn_is_lost_doubled_or_misdelivered_while_children_are_killed(tmp_path):
    with serving(tmp_path, write_chain_bot(tmp_path / "bot"), "--workers", 2) as server:
        async with Crowd(20, server.url, server.address) as crowd:
            await kill_children(server, crowd, 15)
        with Admin(server.data) as admin:
            assert crowd.audit(admin) == []
        assert crowd.retries
        assert not [event for event in server.events() if "traceback" in event]


@pytest.mark.parametrize("role", ["http", "aitp", "normalize", "interpreter"])
def test_a_hung_child_is_replaced(tmp_path, ledger, role):
    with serving(tmp_path, ledger, "--hang-timeout", 2, "--pumps", 1, "--workers", 1) as server:
        server.ask("add a")
        [hung] = server.pids(role)
        os.kill(hung, signal.SIGSTOP)
        if role in ("normalize", "interpreter"):
            assert server.call(client="tester", text="add b")["error"]["code"] == "unavailable"
        wait_for(lambda: not is_alive(hung) and server.visitor().get("/healthz").status == 200)
        assert server.ask("add c") == "start a c"
        assert server.metric(f'dinah_restarts_total{{role="{role}"}}') >= 1
        assert ("a child hangs", role) in [(e["event"], e.get("child")) for e in server.events()]


def test_a_child_that_keeps_crashing_is_replaced_ever_more_slowly(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)
    unit, delays = Unit(list), []
    for _ in range(30):
        unit.back_off(Child("http", 1, 1, started=99.9), 1)
        delays.append(unit.not_before - 100)
    assert delays == sorted(delays)
    assert (delays[0] < 0.1, delays[-1]) == (True, 10)
    unit.back_off(Child("http", 1, 1, started=0), 1)
    assert unit.not_before == 100


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.parametrize("full", ["knowledge", "logs"])
def test_a_full_disk_refuses_turns_changes_nothing_and_recovers(tmp_path, ledger, full):
    with serving(tmp_path, ledger, "--pumps", 1) as server:
        server.ask("say " + "padding " * 200, "someone else")
        server.ask("add a")
        path = FilesBackend(server.data).path(("ledger", "tester"))
        stored = path.read_bytes()
        [pump] = server.pids("interpreter")
        usual = resource.prlimit(pump, resource.RLIMIT_FSIZE)
        room = len(stored) + (10 if full == "knowledge" else 1000)
        resource.prlimit(pump, resource.RLIMIT_FSIZE, (room, usual[1]))

        error = server.call(client="tester", text="add b")["error"]
        assert error["code"] == "unavailable"
        assert error["message"] == "the turn could not be stored: File too large"
        assert server.visitor().get("/chat", input="hi").status == 503
        assert server.visitor().get("/healthz").status == 503
        assert path.read_bytes() == stored

        resource.prlimit(pump, resource.RLIMIT_FSIZE, usual)
        assert server.visitor().get("/healthz").status == 200
        assert server.ask("add c") == "start a c"
        assert [line.input for line in server.log()[1:]] == ["add a", "add c"]
        assert server.pids("interpreter") == [pump]


def test_status_and_reload_work_when_no_new_state_file_can_be_made(tmp_path, ledger):
    with serving(tmp_path, ledger) as server:
        (server.data / f"run/{server.process.pid}.json.new").mkdir()
        assert server.run("reload", "--timeout", 60).returncode == 0


def test_a_damaged_or_newer_file_costs_only_its_client(tmp_path, ledger):
    files = FilesBackend(tmp_path / "data")
    for client, data in (("damaged", b"\x00\x01 not json\n"), ("newer", b'{"v":9}\n')):
        files.path(("ledger", client)).parent.mkdir(parents=True)
        files.path(("ledger", client)).write_bytes(data)
    with serving(tmp_path, ledger) as server:
        assert server.ask("add a", "damaged") == "start a"
        assert "later release" in server.call(client="newer", text="hi")["error"]["message"]
        assert server.metric("dinah_damaged_records_total") == 1
        [aside] = server.data.rglob("*.damaged-*")
        assert str(aside) in server.output()


def test_a_retry_logs_and_offers_a_turn_that_a_crash_left_half_done(tmp_path, ledger):
    with serving(tmp_path, ledger) as server:
        server.ask("teach cats is pets", request="r")
        server.kill()
        for path in [*server.data.glob("logs/*"), *server.data.glob("lessons/*")]:
            path.write_bytes(path.read_bytes()[:-9])
        server.start()
        for _ in range(2):
            assert server.ask("teach cats is pets", request="r") == "Noted."
        assert [(line.turn, line.input) for line in server.log()] == [(1, "teach cats is pets")]
        with Admin(server.data) as admin:
            assert [lesson.client for lesson in admin.lessons()] == ["tester"]


def test_sync_flushes_each_file_once_a_batch_and_each_new_name(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor)))
    backend = open_store(tmp_path, None, "pump0", sync=True)
    writes = [
        logged_write(LoadedRecord(("bot", client)), *[dialog_line(1, client)] * 5)
        for client in "ab"
    ]
    for write in writes:
        for turn in range(5):
            write.loaded.stage(Change(turn + 1, ("in", "out"), 2), 1.0)
    assert backend.commit(writes) == [None, None]
    backend.close()
    files = [(each.st_ino, each.st_size) for each in flushed if stat.S_ISREG(each.st_mode)]
    written = [path.stat() for path in tmp_path.rglob("*.jsonl")]
    assert sorted(files) == sorted((each.st_ino, each.st_size) for each in written)
    folders = {path.stat().st_ino for path in [tmp_path, *tmp_path.rglob("*")] if path.is_dir()}
    assert folders <= {each.st_ino for each in flushed}


def test_a_turn_with_no_change_writes_no_knowledge_file(tmp_path):
    backend = open_store(tmp_path, None, "pump0")
    assert backend.commit([logged_write(LoadedRecord(("bot", "ann")), dialog_line(1))]) == [None]
    backend.close()
    assert list(backend.listing()) == []
    assert list(read_log(backend.dialog)) == [dialog_line(1)]
