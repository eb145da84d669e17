import codecs

import pytest

from dinah.knowledge.clients.formats import NewerFormat
from dinah.knowledge.files.dialog import DialogFiles
from dinah.logs.dialog import DAY_SECONDS, append_log, read_dialog
from support.dialog import dialog_line as line

VERSION_1 = (
    b'{"v":1,"time":1700000000.5,"bot":"alice","client":"ann","ip":"203.0.113.7","turn":1,'
    b'"input":"Hi!","normalized":["HI"],"reply":"Hello.","rules":["a.aiml:3"],"fallback":false,'
    b'"duration_ms":0.04}\n'
)


def write(folder, data):
    (folder / "logs").mkdir()
    (folder / "logs/dialog-2023-11-14.pump0.000001.jsonl").write_bytes(data)


def test_version_1_is_read_and_damaged_lines_are_counted(tmp_path):
    crlf = VERSION_1.replace(b"\n", b"\r\n")
    write(tmp_path, codecs.BOM_UTF8 + crlf + b"\n\xff\n{}\n" + VERSION_1 + VERSION_1[:50])
    reader = read_dialog(tmp_path)
    assert [(each.client, each.input, each.rules) for each in reader] == 2 * [
        ("ann", "Hi!", ["a.aiml:3"])
    ]
    assert reader.damaged == 3


@pytest.mark.parametrize("newer", [b'{"v":2}\n', VERSION_1.replace(b'"v":1', b'"v":2')])
def test_a_newer_format_is_refused(tmp_path, newer):
    write(tmp_path, newer)
    with pytest.raises(NewerFormat, match=r"pump0\.000001\.jsonl is in format version 2"):
        list(read_dialog(tmp_path))


def test_writers_and_days_are_merged_in_time_order(tmp_path):
    writers = [DialogFiles(tmp_path, name) for name in ("a", "b", "c")]
    times = [n * DAY_SECONDS / 7 for n in range(1, 40)]
    for n, moment in enumerate(times):
        append_log(writers[n * n % 3], [line(moment)])
        if n % 4 == 0:
            writers[0].close()
    assert [each.time for each in read_dialog(tmp_path)] == times
    assert [each.time for each in read_dialog(tmp_path, since=times[20])] == times[20:]
    assert list(read_dialog(tmp_path / "absent")) == []


def test_a_new_writer_never_continues_a_torn_line(tmp_path):
    write(tmp_path, VERSION_1[:50])
    append_log(DialogFiles(tmp_path, "pump0"), [line(1700000001)])
    assert [each.time for each in read_dialog(tmp_path)] == [1700000001]


def test_a_turn_is_missing_only_if_that_is_sure_and_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr("dinah.knowledge.files.dialog._RECENT_BYTES", 2000)
    append_log(DialogFiles(tmp_path, "pump0"), [line(moment) for moment in range(1000, 1100)])
    log = DialogFiles(tmp_path, "pump0")
    moments = (1099, 1000, 1000.5, 1098.5, 1100, 1100)
    assert [log.lacks(each) for each in moments] == [False, False, False, True, True, False]
