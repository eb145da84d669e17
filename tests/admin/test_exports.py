import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.knowledge.clients.records import ClientRecord
from dinah.knowledge.store import FileStore
from dinah.servers.admin.data import StoredClient
from dinah.tools.admin import exports
from support.ledger import write_ledger

# Every later release must import this.
VERSION_1 = (
    '{"v":1,"bot":"ledger","client":"zo\\u00eb@203.0.113.7","time":1709287200.5,"record":'
    '{"turns":2,"predicates":{"name":"Zo\\u00eb"},"history":[["call me Zo\\u00eb","Hello."]],'
    '"state":{"eliza 3":1},"learned":[{"language":"aiml","pattern":"DEFINE TEA","template":'
    '[["eval",{},["hot"]]],"shown":"hot","lesson":"3fa9c1d2e4b5"}]}}\n'
    '{"v":1,"bot":"ledger","client":"bob","time":1709287201.0,"record":{"turns":1}}\n'
)
DOCUMENTS = [json.loads(line) for line in VERSION_1.splitlines()]
UNESCAPED = "\n".join(json.dumps(each, ensure_ascii=False) for each in DOCUMENTS)


def records(export):
    return {each["client"]: each["record"] for each in map(json.loads, export.splitlines())}


def test_a_bot_uses_what_was_imported_from_version_1(offline, tmp_path):
    offline("clients", "import", "-", stdin=VERSION_1)
    with FileStore(offline.data) as store:
        bot = Bot.load(write_ledger(tmp_path / "ledger"), store=store)
        assert bot.respond("who am i", "zoë@203.0.113.7").text == "You are Zoë."
        assert bot.respond("define tea", "zoë@203.0.113.7").text == "hot"


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(VERSION_1.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(VERSION_1.replace("\n", "\r").encode(), id="old mac"),
        pytest.param(f"\n\n  {VERSION_1}\t\n\x1a".encode(), id="padded"),
        pytest.param(UNESCAPED.encode("utf-16"), id="powershell"),
        pytest.param(UNESCAPED.encode("utf-16-be"), id="utf-16 without a mark"),
        pytest.param(UNESCAPED.encode("cp1252"), id="ansi"),
        pytest.param("\n".join(json.dumps(d, indent=2) for d in DOCUMENTS).encode(), id="indented"),
        pytest.param(json.dumps(DOCUMENTS, indent=1, sort_keys=True).encode(), id="array"),
        pytest.param(VERSION_1.replace('"turns":2', '"turns":2.0').encode(), id="floats"),
        pytest.param(VERSION_1.encode("utf-8-sig") * 2, id="joined"),
        pytest.param(gzip.compress(VERSION_1.encode(), mtime=0), id="gzip"),
    ],
)
def test_however_it_was_saved(offline, data):
    offline("clients", "import", "-", stdin=data)
    assert records(offline("clients", "export")) == records(VERSION_1)


def third(record="{}", head='"v":1,"bot":"ledger","client":"cy"'):
    return f'{VERSION_1}{{{head},"record":{record}}}\n'.encode()


BAD_RULE = '{"learned":[{"language":"aiml","pattern":"HI","template":[7],"shown":""}]}'
FAULTS = {
    ":3: this is not JSON: Unterminated string": third()[:-16],
    ":3: this is not JSON: Expecting property name": third("{turns:1}"),
    ":1: the array is never closed": json.dumps(DOCUMENTS)[:-1].encode(),
    ":3: the record is in format version 2, and": third('"new"', '"v":2'),
    ":3: there is no format version 0": third(head='"v":0,"bot":"b","client":"c"'),
    ":3: this is not a record from `dinah clients export`": third(head='"client":"c"'),
    ":3: Object missing required field `bot`": third(head='"v":1,"client":"c"'),
    ":3: a bot and a client need names": third(head='"v":1,"bot":"b","client":""'),
    ":3: line 2 has another record of bob": third(head='"v":1,"bot":"ledger","client":"bob"'),
    ":3: 'predicats' is not one of the fields": third('{"predicats":{}}'),
    ":3: Expected `str`, got `int` - at `$.record.predicates": third('{"predicates":{"a":1}}'),
    ":3: the key 'a' is given twice": third('{"predicates":{"a":"1","a":"2"}}'),
    ":3: -1 is not a number of turns": third('{"turns":-1}'),
    ":3: NaN is not a JSON value": third('{"state":{"a":NaN}}'),
    ":3: a string holds half of a surrogate pair": third('{"state":{"a":"\\ud800"}}'),
    ":3: the learned rule 'HI' has a malformed template": third(BAD_RULE),
    ":3: the record is nested too deeply": third(f'{{"state":{{"a":{"[" * 700}{"]" * 700}}}}}'),
    ":3: the record is nested too": third("[" * 100_000),
    ":3: the record is larger than 16 MiB": third(f'{{"state":{{"a":"{"x" * 2**24}"}}}}'),
    ": its gzip data is cut short": gzip.compress(VERSION_1.encode())[:-9],
    ":1: this is not JSON": b"\x89PNG\r\n\x1a\n\0\0",
    ": it holds no records": b"\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_file_names_its_fault_and_changes_nothing(offline, tmp_path, message):
    offline("clients", "import", "-", stdin=VERSION_1.replace('"turns":1', '"turns":9'))
    before = offline("clients", "export")
    (tmp_path / "bad.jsonl").write_bytes(FAULTS[message])
    error = offline.error("clients", "import", tmp_path / "bad.jsonl")
    assert f"bad.jsonl{message}" in error and error.endswith("Nothing was imported.\n")
    assert offline("clients", "export") == before


def test_a_file_past_the_limit_is_refused(offline, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "LARGEST_FILE", exports.MIB)
    for data in (b" " * 2**21, gzip.compress(b" " * 2**23)):
        (tmp_path / "big").write_bytes(data)
        assert "larger than 1 MiB" in offline.error("clients", "import", tmp_path / "big")


def test_a_failed_export_leaves_the_older_file(offline, tmp_path):
    offline("clients", "import", "-", stdin=VERSION_1)
    file = tmp_path / "out.jsonl"
    offline("clients", "export", "bob", "-o", file)
    assert file.stat().st_mode & 0o077 == 0
    for path in offline.data.glob("knowledge/*/*/*.jsonl"):
        path.write_text('{"v":2}\n')
    assert "upgrade Dinah" in offline.error("clients", "export", "-o", file)
    assert records(file.read_text()) == {"bob": {"turns": 1}}


@given(st.text(min_size=1), st.dictionaries(st.text(), st.text() | st.just("\ufeff\r\x85")))
def test_any_text_survives_an_export(tmp_path_factory, client, predicates):
    name = str(tmp_path_factory.getbasetemp() / "any.jsonl")
    stored = StoredClient(bot="b", client=client, record=ClientRecord(predicates=predicates))
    exports.write_export([stored], name)
    assert exports.read_export(name) == [stored]
