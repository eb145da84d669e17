import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.knowledge.clients.formats import NewerFormat
from dinah.logs.formats import LogEntry, LogError, LogOptions, LogSource, read_log

SAID = ["Où est le café?", 'She said "no", twice', "a; b"]


def texts(entries):
    return [entry.text for entry in entries]


def table(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_however_it_was_saved(read, codec, end, packed):
    data = end.join(["", *SAID, " "]).encode(codec)
    assert read("log.txt", gzip.compress(data) if packed else data) == [LogEntry(t) for t in SAID]
    assert read.source.warnings() == []


def test_a_legacy_encoding_can_be_named(read):
    assert texts(read("log.txt", "привет\n".encode("cp1251"), encoding="cp1251")) == ["привет"]


def test_lines_and_characters_survive_the_edges_of_blocks(read):
    lines = [f"日本語 {number}" for number in range(60_000)]
    data = "\r\n".join(lines).encode()
    halves = gzip.compress(data[:500_001]) + gzip.compress(data[500_001:])
    assert texts(read("log.txt", data)) == texts(read("log.gz", halves)) == lines


def test_blank_lines_can_part_conversations(read):
    one, two, three = read("log.txt", "a\nb\n\nc\n", conversations=True)
    assert "" != one.client == two.client != three.client


def test_chat_with_commas_is_not_a_table(read):
    lines = ["hello, there", "question", "no, text", "how are you", "fine"]
    assert texts(read("log.txt", "\n".join(lines))) == lines


def test_damaged_lines_are_counted_and_named(read):
    data = b"one\n\0\0\0tw\n" + b"x" * 3_000_000 + b"\nthree"
    assert texts(read("log.txt", data)) == ["one", "three"]
    assert read.source.warnings()[0].endswith("skipped 2 damaged lines (lines 2, 3)")


def test_a_cut_gzip_keeps_its_whole_lines(read):
    lines = [f"line {number} ends here" for number in range(5000)]
    found = texts(read("log.txt.gz", gzip.compress("\n".join(lines).encode())[:6000]))
    assert len(found) > 1000
    assert found == lines[: len(found)]
    assert read.source.damaged == 1
    assert "cut short" in read.source.warnings()[0]


def test_a_broken_workbook_is_refused(read):
    with pytest.raises(LogError, match="save the sheet as CSV"):
        read("log.xlsx", b"PK\x03\x04....")


@pytest.mark.parametrize("name", ["log.csv", "log.txt"])
@pytest.mark.parametrize(
    "title", [[], [["Questions"], []], [["Chat export", "", ""], ["", "", ""]]]
)
@pytest.mark.parametrize("separator", ",;\t|")
def test_tables_as_spreadsheets_save_them(read, separator, title, name):
    rows = [["2026-03-01 10:00", "ann", text] for text in [*SAID, "two\nlines"]]
    rows.insert(1, ["", "", ""])
    found = read(name, table([*title, ["TIME", "Session ID", " User_Input "], *rows], separator))
    assert found == [LogEntry(text, "ann", 1772359200) for text in [*SAID, "two\nlines"]]
    assert read.source.warnings() == []


@pytest.mark.parametrize("header", ["", "Question\n", "sep=;\nQuestion\n"])
def test_one_column(read, header):
    body = 'hi there\n"yes, please"\nno, thanks\nbye\n'
    assert texts(read("log.csv", header + body)) == ["hi there", "yes, please", "no, thanks", "bye"]


def test_an_ambiguous_column_names_the_choices(read):
    content = "id,question,text\n1,a,b\n"
    with pytest.raises(LogError, match=r"log.csv:1: .*2 'question', 3 'text'.*--column"):
        read("log.csv", content)
    assert texts(read("log.csv", content, column="TEXT")) == ["b"]
    assert texts(read("log.csv", content, column="2")) == ["a"]
    with pytest.raises(LogError, match="there is no column 'txt': 1 'id'"):
        read("log.csv", content, column="txt")


def test_a_table_without_a_header_needs_a_column_number(read):
    content = "hi\tgreet\nbye\tpart\n"
    with pytest.raises(LogError, match="1 'hi', 2 'greet'"):
        read("log.tsv", content)
    assert texts(read("log.tsv", content, column="1")) == ["hi", "bye"]


def test_the_bots_own_rows_are_left_out(read):
    assert texts(read("log.csv", "role,content\nuser,hi\nAssistant,hello\n")) == ["hi"]
    assert texts(read("log.csv", "user,bot\nhi,hello\n")) == ["hi"]


def test_a_broken_row_costs_only_itself(read):
    content = 'id,input\n1,"never closed\n2,fine\n3\n4,too,wide\n5,"also, fine"\n'
    assert texts(read("log.csv", content)) == ["fine", "also, fine"]
    assert read.source.damaged_lines == [2, 4, 5]


@pytest.mark.parametrize(
    ("written", "order"),
    [
        ("2026-03-01T15:00:00+01:00", ""),
        ("2026/3/1 14:00", "day-first"),
        ("01.03.2026 14:00:00", ""),
        ("1-Mar-26 14:00", "month-first"),
        ("March 1, 2026 2:00 PM", ""),
        ("01/03/2026 14:00", "day-first"),
        ("3/1/26 2:00 pm", "month-first"),
        ("1772373600.0", ""),
    ],
)
def test_times(read, written, order):
    (entry,) = read("log.csv", f"date;input\n{written};hi\n", date_order=order)
    assert entry.time == 1772373600


def test_dates_that_could_be_read_two_ways_are_not_guessed(read):
    assert read("log.csv", "date,input\n01/02/2026,hi\n") == [LogEntry("hi")]
    assert "'01/02/2026' are left out" in read.source.warnings()[0]


@given(
    st.lists(st.text('ab ,;"\né', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_written_table_reads_back(tmp_path_factory, said, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(table([["id", "input"], *enumerate(said)], separator).encode())
    assert texts(read_log(LogSource(str(path)))) == said


@given(st.binary(), st.sampled_from(["", "text", "csv", "jsonl", "loebner"]))
def test_any_bytes_are_read_or_refused_clearly(tmp_path_factory, data, form):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(data)
    try:
        assert all(entry.text for entry in read_log(LogSource(str(path), LogOptions(format=form))))
    except LogError as error:
        assert str(path) in str(error)


def test_json_lines(read):
    lines = [
        '{"event": "start"}',
        '{"user": 7, "message": {"text": "hi"}, "ts": 1772359200000}',
        '{"user": 7, "mess',
        '{"message": {"text": "bye"}}',
    ]
    assert read("log", "\n".join(lines)) == [LogEntry("hi", "7", 1772359200), LogEntry("bye")]
    assert read.source.damaged == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"q": "a", "r": "b"}', "no key is named like an input: 'q', 'r'"),
        ('{"text": "a", "query": "b"}', "1 'text', 2 'query'"),
    ],
)
def test_unclear_json(read, content, message):
    with pytest.raises(LogError, match=message):
        read("log.jsonl", content)


def test_a_file_of_the_dialog_log(read):
    line = {
        "v": 1,
        "time": 5.0,
        "bot": "b",
        "client": "c",
        "ip": "::1",
        "turn": 3,
        "input": "hi",
        "normalized": ["HI"],
    }
    line |= {"reply": "Yes", "rules": [], "fallback": False, "duration_ms": 1.0}
    assert read("d.jsonl", json.dumps(line)) == [LogEntry("hi", "c", 5.0, 3, "::1", "b", "Yes")]
    with pytest.raises(NewerFormat):
        read("d.jsonl", json.dumps(line | {"v": 2}))


def test_a_loebner_transcript(read):
    found = read(
        "transcript",
        "Some program\nStart at: [2026/03/01 23:59:00]\n***JUDGE04***\n"
        "PROGRAM[23:59:01] Hello.\nJUDGE04[23:59:10] Are you\nJUDGE04[23:59:12] awake?\n"
        "PROGRAM[23:59:13] Yes.\nJUDG\nJUDGE04[00:00:10] Good\n"
        "***JUDGE05***\nJUDGE05[00:01:00] Hi\n"
        "Some program\nStart at: [2026/03/05 09:00:00]\n***JUDGE04***\nJUDGE04[09:00:10] Again\n",
    )
    assert texts(found) == ["Are you awake?", "Good", "Hi", "Again"]
    assert found[1].time - found[0].time == 60
    assert found[0].client == found[1].client
    assert len({entry.client for entry in found}) == 3
    assert read.source.damaged_lines == [8]
