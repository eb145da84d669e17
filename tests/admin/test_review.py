import json
import signal
import time
import tracemalloc
from contextlib import closing
from datetime import date, datetime
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dinah.knowledge.files.dialog import DialogFiles
from dinah.logs.dialog import DialogReader, append_log, read_log
from dinah.tools.admin.conversations import Filter, find_conversations
from dinah.tools.admin.options import Moment
from dinah.tools.admin.spool import every_conversation
from support.admin import MARKUP, UNRULY, Operator, steers_nothing
from support.dialog import dialog_line
from support.front import wait_for

# 2024-03-01 12:00, two hours east of Greenwich.
NOON = 1_709_287_200


def write_log(data, lines):
    log = DialogFiles(data)
    for line in lines:
        append_log(log, [line])
    log.close()


def line(seconds, client, turn, text, reply="hello", bot="alice", **fields):
    return replace(dialog_line(NOON + seconds, client, text, bot), turn=turn, reply=reply, **fields)


@pytest.fixture
def review(offline, two_hours_east):
    lines = [
        line(0, "ann", 1, "hi"),
        line(1, "bob", 1, "Straße", "A road."),
        line(2, "ann", 2, "blorp", "Pardon?", fallback=True, rules=["a.aiml:3"], notes=["odd"]),
        line(3, "ann", 3, "tea"),
        line(4, "ann", 4, "bye"),
        line(5, "ann", 1, "mother", bot="eliza"),
        line(86_400, "ann", 5, "back"),
    ]
    write_log(offline.data, lines)
    return offline


def inputs(operator, *flags):
    found = operator.json("review", *flags)["conversations"]
    return [" ".join(turn["input"] for turn in each["turns"]) for each in found]


def test_turns_are_grouped_into_conversations_in_local_time(review):
    assert review("review", "--bot", "alice") == (
        "bob with alice  2024-03-01 12:00:01, 1 turn\n"
        "  12:00:01  input  Straße\n"
        "            reply  A road.\n"
        "\n"
        "ann with alice  2024-03-01 12:00:00, 4 turns, 1 fallback\n"
        "  12:00:00  input  hi\n"
        "            reply  hello\n"
        "  12:00:02  input  blorp\n"
        "         fallback  Pardon?\n"
        "  12:00:03  input  tea\n"
        "            reply  hello\n"
        "  12:00:04  input  bye\n"
        "            reply  hello\n"
        "\n"
        "ann with alice  2024-03-02 12:00:00, 1 turn\n"
        "  12:00:00  input  back\n"
        "            reply  hello\n"
    )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--client bob", ["Straße"]),
        ("--client an", []),
        ("--bot eliza", ["mother"]),
        ("--text STRASSE", ["Straße"]),
        ("--text pardon", ["blorp"]),
        ("--text .*", []),
        ("--fallback", ["blorp"]),
        ("--fallback -C 1", ["hi blorp tea"]),
        ("--fallback --client bob", []),
        ("--since 2024-03-02", ["back"]),
        ("--since 2h", []),
        ("--until 2024-03-01", ["Straße", "hi blorp tea bye", "mother"]),
        ("--since 2024-03-01T12:00:02 --until 2024-03-01T10:00:04Z", ["blorp tea"]),
        ("--last 2", ["mother", "back"]),
        ("--last 0", []),
    ],
)
def test_filters(review, flags, expected):
    assert inputs(review, *flags.split()) == expected


@pytest.mark.parametrize("flags", ["", "--fallback -C 1", "--text hello", "--client nobody"])
def test_sorting_on_disk_finds_what_sorting_in_memory_does(review, flags):
    everything, latest = ["review", "--all", *flags.split()], ["review", *flags.split()]
    assert review(*everything) == review(*latest)
    assert review.json(*everything) == review.json(*latest)


def test_all_conversations_take_no_more_memory_than_a_few(offline):
    def peak(clients):
        append_log(log, [line(0, f"c{n // 2}" if n % 2 else "ann", 1, "hi") for n in clients])
        tracemalloc.start()
        with every_conversation(read_log(log), Filter(), 0) as found:
            assert sum(1 for each in found.conversations for _ in each.turns) == clients.stop
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    with closing(DialogFiles(offline.data)) as log:
        assert 2 * peak(range(500)) > peak(range(500, 5000))


def test_details_and_gaps(review):
    shown = review("review", "--fallback", "--details")
    assert "4 turns, 1 fallback, 1 shown" in shown
    assert "normalized  BLORP" in shown and "rules  a.aiml:3" in shown and "note  odd" in shown
    assert "hello\n  ...\n  12:00:03" in review("review", "--text", "hello")


def test_a_long_log_is_cut_and_says_so(offline):
    lines = [line(n, f"c{n}", 1, "hi") for n in range(25)]
    write_log(offline.data, lines + [line(30 + n, "ann", n + 1, str(n)) for n in range(60)])
    found = offline.json("review")
    assert found["more"] and len(found["conversations"]) == 20
    assert inputs(offline)[-1].split() == [str(n) for n in range(10, 60)]
    assert "There is more" in offline.attempt("review", "--client", "ann").stderr
    everything = inputs(offline, "--all")
    assert len(everything) == 26 and len(everything[-1].split()) == 60


PAUSES = st.sampled_from([1, 900, 1799, 1799, 1801, 50_000])


@given(st.lists(st.tuples(PAUSES, st.sampled_from("aab"), st.booleans())), st.integers(1, 4))
def test_widening_windows_find_what_reading_everything_does(steps, last):
    moment, log = int(time.time()), []
    for pause, client, fallback in steps:
        moment -= pause
        log.insert(0, replace(dialog_line(moment, client), fallback=fallback))
    expected = []
    for _, turns in groupby(sorted(log, key=lambda t: t.client), lambda t: t.client):
        previous = 0
        for turn in turns:
            if turn.time - previous > 1800:
                expected.append([])
            expected[-1].append(turn)
            previous = turn.time
    expected = [c for c in sorted(expected, key=lambda c: c[-1].time) if any(t.fallback for t in c)]

    def read(since):
        return DialogReader(lambda _: [turn for turn in log if turn.time >= since])

    found = find_conversations(read, Filter(fallback=True), last, context=1000)
    assert [each.turns for each in found.conversations] == expected[-last:]
    assert found.more == (len(expected) > last)


def test_times_as_people_type_them(two_hours_east):
    def moment(text, end=False):
        return Moment(end).convert(text, None, None)

    assert moment("2024-03-01 12:00") == moment("2024-03-01t11:00+01:00") == NOON
    assert moment("2024-03-01", end=True) == NOON + 12 * 3600
    assert moment("yesterday", end=True) == moment("Today") == moment("9:30") - 9.5 * 3600
    assert datetime.fromtimestamp(moment("today")).date() == date.today()
    assert time.time() - moment("1.5h") == pytest.approx(5400, abs=60)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--since", "01/02/2024"], "'01/02/2024' is not a time, such as 2h"),
        (["--since", "5"], "'5' is not a time"),
        (["--until", "9999-12-31"], "is not a time"),
        (["--since", "1h", "--until", "2h"], "--since must be earlier than --until"),
        (["--follow", "--until", "1h"], "--follow cannot be used with"),
        (["--client", ""], "it is empty"),
        (["--client", "\udcff"], "it is not valid UTF-8"),
    ],
)
def test_bad_flags(offline, flags, message):
    assert message in offline.error("review", *flags)


def test_a_missing_folder_is_an_error_and_is_not_made(tmp_path):
    for command in ("review", "clients", "learned"):
        assert "there is no data folder" in Operator(tmp_path / "typo").error(command)
    assert not (tmp_path / "typo").exists()


def test_damaged_lines_are_counted(review):
    with DialogFiles(review.data).files()[0].open("ab") as file:
        file.write(b"\xff nonsense\n")
    done = review.attempt("review", "--json")
    assert done.stderr == "Warning: skipped 1 damaged line of the dialog log\n"
    assert len(json.loads(done.stdout)["conversations"]) == 4


def test_what_a_visitor_wrote_stays_text(offline):
    fields = {"normalized": [UNRULY], "notes": [UNRULY], "rules": [UNRULY], "ip": UNRULY}
    write_log(offline.data, [line(0, UNRULY, 1, UNRULY, UNRULY, UNRULY, **fields)])
    shown = offline("review", "--details")
    assert steers_nothing(shown) and shown.count(MARKUP) == 8 and shown.count("\n") == 7
    assert shown.count("\ufffd[2J") == 8
    assert steers_nothing(offline("review", "--json")) and inputs(offline) == [UNRULY]


def test_follow_shows_each_turn_once_and_outlasts_a_restart(server, operator, tmp_path):
    text, lines = tmp_path / "text", tmp_path / "lines"
    fallbacks = ("--all", "--json", "--fallback", "--client", "ann")
    with (
        operator.running(text, "review", "-f") as process,
        operator.running(lines, "review", "-f", *fallbacks),
    ):
        said = []

        def both_have_started():
            said.append(f"blorp {len(said)}")
            server.ask(said[-1], "ann")
            return text.read_text() and lines.read_text()

        wait_for(both_have_started)
        server.stop()
        server.start()
        server.ask("blorp", "bob")
        server.ask("say known", "ann")
        server.ask("the end", "ann")
        wait_for(lambda: "the end" in text.read_text() and "the end" in lines.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    followed = [json.loads(each)["input"] for each in lines.read_text().splitlines()]
    assert followed == [*said, "the end"]
    assert "\n\nbob with ledger" in text.read_text() and "reply  known" in text.read_text()
