"""One set of tests for every store."""

import contextlib
import time

import msgspec
import pytest

from dinah.knowledge.clients.loaded import LoadedRecord
from dinah.knowledge.clients.records import Change, ClientRecord
from dinah.knowledge.clients.store import Conflict
from dinah.knowledge.errors import DinahError
from dinah.knowledge.files.lock import FolderLock
from dinah.knowledge.store import open_store
from dinah.logs.dialog import DAY_SECONDS, append_log, read_log
from dinah.servers.admin.data import Admin, Forgotten, StoredClient
from support.dialog import dialog_line, logged_write
from support.front import wait_for
from support.ledger import write_ledger
from support.server import serving

AWKWARD = 'ü {3} "x" *\n../'
PUPILS = [f"pupil{n}" for n in range(8)]


@pytest.fixture
def backend(tmp_path, store):
    with contextlib.closing(open_store(tmp_path / "data", store, "test")) as opened:
        yield opened


@pytest.fixture
def admin(tmp_path, store):
    with Admin(tmp_path / "data", store) as opened:
        yield opened


@pytest.fixture
def serve(tmp_path, store):
    return lambda *arguments: serving(tmp_path, *arguments, *(["--store", store] if store else []))


def take_turn(backend, loaded, text):
    loaded.stage(Change(loaded.record.turns + 1, (text, "ok"), 5, {"last": text}), time.time())
    return backend.commit([logged_write(loaded, dialog_line(time.time(), loaded.key[1], text))])[0]


def test_turns_are_kept_through_compaction_with_their_log_lines(backend):
    key = ("alice", AWKWARD)
    texts = [f"{n} é\n" * 40 for n in range(200)]
    [loaded] = backend.load([key])
    assert [take_turn(backend, loaded, text) for text in texts] == [None] * 200
    [again] = backend.load([key])
    assert (again.record, again.size) == (loaded.record, loaded.size)
    assert loaded.size < 64 * 1024
    assert [line.input for line in read_log(backend.dialog)] == texts
    assert list(backend.listing()) == [key]
    assert backend.bots_of(AWKWARD) == ["alice"]


def test_a_write_from_a_stale_record_is_refused_whole(backend):
    stale, fresh = backend.load([("alice", "ann")] * 2)
    assert take_turn(backend, fresh, "kept") is None
    backend.close()
    assert isinstance(take_turn(backend, stale, "lost"), Conflict)
    assert backend.read(("alice", "ann")).record.predicates == {"last": "kept"}
    assert [line.input for line in read_log(backend.dialog)] == ["kept"]


def test_following_gives_each_new_line_once(backend, admin):
    [ann, bea] = backend.load([("alice", "ann"), ("alice", "bea")])
    take_turn(backend, ann, "before")
    reader = admin.follow()
    for loaded, text in ((ann, "one"), (bea, "two")):
        take_turn(backend, loaded, text)
    assert [line.input for line in reader] == ["one", "two"]
    take_turn(backend, bea, "three")
    backend.close()
    admin.forget("ann")
    take_turn(backend, bea, "four")
    assert ([line.input for line in reader], list(reader)) == (["three", "four"], [])


@pytest.mark.parametrize("running", [True, False])
def test_forgetting_removes_a_client_and_nobody_else(ledger, serve, admin, running):
    with serve(ledger) as server:
        for client in (AWKWARD, "ann", "annie"):
            for text in (f"call me x{len(client)}", f"teach p{len(client)} is pending"):
                server.ask(text, client)
        server.ask('say "client":"ann"', "annie")
        server.ask("teach kept is approved", "ann")
        admin.decide([admin.lessons()[-1].id], "approved")
        if not running:
            server.stop()
        assert admin.forget("ann") == {"ann": Forgotten(records=1, log_lines=3, lessons=1, kept=1)}
        assert admin.forget(AWKWARD, bot="other") == {AWKWARD: Forgotten(0, 0, 0)}
        assert admin.forget(AWKWARD, bot="ledger") == {AWKWARD: Forgotten(1, 2, 1)}

        assert [each.client for each in admin.clients()] == ["annie"]
        assert [line.client for line in admin.dialog()] == ["annie"] * 3
        assert [(each.client, each.status) for each in admin.lessons()] == [
            ("annie", "pending"),
            ("", "approved"),
        ]
        on_disk = b"".join(path.read_bytes() for path in server.data.rglob("*.jsonl")).lower()
        assert not [trace for trace in (b'"client":"ann"', b"x3", b"p3") if trace in on_disk]
        if not running:
            server.start()
        assert server.ask("who am i. define p3", "ann") == "You are nobody. Pardon?"
        assert server.ask("who am i. define kept", "annie") == "You are x5. approved"
        assert len(list(admin.dialog())) == 5


@pytest.mark.parametrize("running", [True, False])
def test_an_exported_client_can_be_imported(ledger, serve, admin, running):
    with serve(ledger) as server:
        server.ask("call me Ann", "ann")
        server.ask("call me Bea", "bea")
        [exported] = admin.clients("ann")
        if not running:
            server.stop()
        assert admin.import_clients([msgspec.structs.replace(exported, client="bea")]) == 1
        if not running:
            server.start()
        assert server.ask("who am i", "bea") == "You are Ann."


def test_a_lesson_reaches_every_pump_when_approved_and_leaves_when_dropped(ledger, serve, admin):
    def definitions():
        return {server.ask("define cats", pupil) for pupil in PUPILS}

    with serve(ledger, "--pumps", 3) as server:
        server.ask("teach cats is pets", "teacher")
        assert (server.ask("define cats", "teacher"), definitions()) == ("pets", {"Pardon?"})
        [lesson] = admin.lessons("pending")
        with pytest.raises(DinahError, match="there is no lesson 'absent'"):
            admin.decide([lesson.id, "absent"], "approved")
        admin.decide([lesson.id], "approved")
        assert definitions() == {"pets"}
        assert server.run("reload").returncode == 0
        assert definitions() == {"pets"}
        server.kill()
        server.start()
        assert definitions() == {"pets"}
        admin.decide([lesson.id], "dropped")
        assert (server.ask("define cats", "teacher"), definitions()) == ("Pardon?", {"Pardon?"})


def test_open_learning_reaches_every_pump_at_once(tmp_path, serve):
    with serve(write_ledger(tmp_path / "bot", {}, 'learning = "open"'), "--pumps", 3) as server:
        for teacher in PUPILS:
            server.ask(f"teach cats is from {teacher}", teacher)
            assert {server.ask("define cats", f"new{n}") for n in range(6)} == {f"from {teacher}"}


def test_old_log_lines_and_idle_clients_expire(ledger, serve, backend, admin):
    now = time.time()
    for age in (5, 0.5):
        append_log(backend.dialog, [dialog_line(now - age * DAY_SECONDS, text=f"{age} days")])
        backend.replace(LoadedRecord(("ledger", f"{age} days"), time=now - age * DAY_SECONDS))
    backend.close()
    with serve(ledger, "--keep-logs", "2d", "--keep-clients", "2d"):
        wait_for(lambda: [line.input for line in admin.dialog()] == ["0.5 days"])
        wait_for(lambda: [each.client for each in admin.clients()] == ["0.5 days"])
    with serve(ledger, "--keep-clients", "1s") as server:
        server.ask("call me Ann")
        wait_for(lambda: not list(admin.clients()))
        assert server.ask("who am i") == "You are nobody."


def test_a_bad_import_changes_nothing(admin):
    good = StoredClient(bot="alice", client="ann", record=ClientRecord())
    for bad, words in (({"v": 2}, "format version 2"), ({"client": ""}, "need names")):
        with pytest.raises(DinahError, match=words):
            admin.import_clients([good, msgspec.structs.replace(good, **bad)])
    assert list(admin.clients()) == []


def test_administration_respects_another_writers_lock(tmp_path):
    with contextlib.closing(FolderLock(tmp_path)), Admin(tmp_path) as admin:
        assert admin.lessons() == []
        with pytest.raises(DinahError, match="in use by another Dinah"):
            admin.forget("ann")
