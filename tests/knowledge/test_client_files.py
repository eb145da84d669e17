import codecs

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dinah.knowledge.clients.formats import NewerFormat, StoreError
from dinah.knowledge.clients.loaded import RECEIPTS_KEPT, LoadedRecord, Receipt, RecordCache
from dinah.knowledge.clients.records import Change, ClientRecord, LearnedRule
from dinah.knowledge.files.backend import FilesBackend
from dinah.knowledge.files.lock import FolderLocked
from dinah.knowledge.store import FileStore

VERSION_1 = (
    '{"v":1,"bot":"alice","client":"ann","record":{"turns":1,"predicates":{"name":"Zoë"},'
    '"history":[["hi","hello"]]},"time":1700000000.5}\n'
    '{"change":{"turn":2,"exchange":["a","b"],"keep":20,"predicates":{"pet":"cat"}},"receipt":'
    '{"request":"r","turn":2,"time":1700000001.5,"answer":{"id":null,"reply":"b"}},'
    '"time":1700000001.5}\n'
).encode()
VERSION_1_PATH = "knowledge/alice-2bd806c9/49/49915e0d7d4b402e3017d010bc1c0e83.jsonl"


def change(turn, **predicates):
    return Change(turn, (f"in {turn}", f"out {turn}"), 3, predicates)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / VERSION_1_PATH
    path.parent.mkdir(parents=True)
    return path


def load(folder, client="ann"):
    with FileStore(folder) as store:
        return store.current("alice", client).record


def save(folder, *changes, client="ann"):
    with FileStore(folder) as store:
        for each in changes:
            store.save("alice", client, each)


@pytest.mark.parametrize(
    "data",
    [
        VERSION_1,
        VERSION_1.rstrip(),
        VERSION_1 + b"\n\n",
        codecs.BOM_UTF8 + VERSION_1.replace(b"\n", b"\r\n"),
        VERSION_1.decode().encode("utf-16"),
        VERSION_1.decode().encode("cp1252"),
        VERSION_1 + b"\0" * 40,
    ],
    ids=range(7),
)
def test_a_file_of_version_1_opens_however_it_was_saved(tmp_path, path, data):
    path.write_bytes(data)
    history = [("hi", "hello"), ("a", "b")]
    assert load(tmp_path) == ClientRecord(2, {"name": "Zoë", "pet": "cat"}, history)
    save(tmp_path, change(3))
    assert load(tmp_path).turns == 3
    assert list(FilesBackend(tmp_path).read(("alice", "ann")).receipts) == ["r"]
    assert list(path.parent.iterdir()) == [path]


def test_a_file_torn_at_any_byte_keeps_its_whole_lines(tmp_path, path):
    first = VERSION_1.index(b"\n")
    for cut in range(len(VERSION_1)):
        path.write_bytes(VERSION_1[:cut])
        turns = (cut >= first) + (cut == len(VERSION_1) - 1)
        assert load(tmp_path).turns == turns
        save(tmp_path, change(turns + 1))
        assert load(tmp_path).turns == turns + 1
        assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("data", "turns"),
    [(b"garbage", 0), (b"\xff\xfe\x00\n\n1", 0), (VERSION_1.replace(b"\n", b"\n{oops\n", 1), 2)],
)
def test_a_damaged_file_is_set_aside_and_what_is_readable_is_kept(
    tmp_path, path, caplog, data, turns
):
    path.write_bytes(data)
    assert load(tmp_path).turns == turns
    save(tmp_path, change(9))
    [aside] = path.parent.glob("*.damaged-*")
    assert aside.read_bytes() == data
    assert [record.file for record in caplog.records] == [str(aside)]


def test_a_newer_file_is_refused_and_left_alone(tmp_path, path):
    path.write_bytes(b'{"v":2,"anything":[]}\n')
    with pytest.raises(NewerFormat, match="format version 2"):
        save(tmp_path, change(1))
    assert path.read_bytes() == b'{"v":2,"anything":[]}\n'


def test_compaction_bounds_a_file_and_changes_nothing(tmp_path, path):
    changes = [change(n, **{f"p{n % 7}": str(n) * 20}) for n in range(1, 3000)]
    save(tmp_path, *changes)
    expected = ClientRecord()
    for each in changes:
        expected.apply(each)
    assert load(tmp_path) == expected
    assert path.stat().st_size < 64 * 1024


@given(st.text(), st.text())
def test_any_names_give_a_safe_path_of_their_own(tmp_path_factory, bot, client):
    root = tmp_path_factory.getbasetemp()
    files = FilesBackend(root)
    path = files.path((bot, client))
    assert path.resolve().parents[2] == root.resolve() / "knowledge"
    assert str(path).lower() != str(files.path((bot, client + "A"))).lower()
    assert str(path.relative_to(root)).isascii()


def test_a_folder_has_one_writer(tmp_path):
    with FileStore(tmp_path) as store, pytest.raises(FolderLocked, match="in use by another"):
        FileStore(tmp_path)
    with pytest.raises(StoreError, match="closed"):
        store.current("alice", "ann")
    assert load(tmp_path) == ClientRecord()


def test_lessons_wait_for_review_unless_learning_is_open(tmp_path):
    rules = [LearnedRule("aiml", name, [], name, lesson=name) for name in "AB"]
    with FileStore(tmp_path) as store:
        store.save("alice", "ann", replace(change(1), learned=rules[:1]))
        store.save("alice", "ann", replace(change(2), learned=rules[1:]), approve=True)
    with FileStore(tmp_path) as store:
        assert store.shared("alice") == (rules[1:], set())
        assert store.shared("eliza") == ([], set())


def test_a_turn_is_taken_back_if_its_lesson_cannot_be_stored(tmp_path):
    (tmp_path / "lessons").touch()
    taught = replace(change(2), learned=[LearnedRule("aiml", "A", [], "A", lesson="A")])
    with FileStore(tmp_path) as store:
        store.save("alice", "ann", change(1))
        with pytest.raises(StoreError, match="could not be stored"):
            store.save("alice", "ann", taught)
        assert store.current("alice", "ann").record.turns == 1


def test_only_the_latest_receipts_are_kept():
    loaded = LoadedRecord(("alice", "ann"))
    for n in range(200):
        loaded.stage(change(n + 1), 1, Receipt(str(n), n + 1, 1, msgspec.Raw(b"{}")))
    latest = [str(n) for n in range(200 - RECEIPTS_KEPT, 200)]
    assert list(loaded.receipts) == latest
    for stored in (loaded.unsaved, loaded.snapshot()):
        assert list(LoadedRecord.parse(loaded.key, stored, "").receipts) == latest


def test_the_cache_drops_the_least_recently_used():
    cache = RecordCache(2)
    for client in "abac":
        cache.put(cache.take(("bot", client)) or LoadedRecord(("bot", client)))
    assert [client for client in "abc" if cache.take(("bot", client))] == ["a", "c"]
