"""Replaying what programs did: events, predicates, retold turns, forms and service calls."""

import pytest

from support.bots import aiml, write_bot
from support.forms import NO_MEANING, form
from support.onslaught import findings, write_log
from support.programs import run_dinah
from support.server import serving
from support.workbench import post, workbench

RULES = {
    "<event>arrive</event>": 'Welcome. <think><set name="met">yes</set></think>',
    "BUY": '<condition name="gold"><li gte="10">Sold.</li><li><srai>POOR</srai></li></condition>',
    "HELLO": '<condition name="met"><li value="yes">Again!</li><li>Who?</li></condition>',
    "COUNT": '<set name="last"><sraix service="count">1</sraix></set>',
    "LAST": '<get name="last"/>',
    "*": "Eh?",
}
COUNTER = """from itertools import count
numbers = count(1)
def call(fields):
    return str(next(numbers))
"""


@pytest.fixture
def bot(tmp_path):
    note = form('service = "post"', age="number", town="text")
    files = {"a.aiml": aiml(RULES), "note.form.toml": note, "bot.toml": NO_MEANING}
    return write_bot(tmp_path / "smith", files)


def test_events_and_predicates_are_replayed_and_only_inputs_are_counted(tmp_path, bot):
    with serving(tmp_path, bot) as server:
        server.call(client="ann", predicates={"gold": "12"})
        server.call(client="ann", event="arrive")
        assert [server.ask(text, "ann") for text in ("buy", "hello")] == ["Sold.", "Again!"]
        server.ask("something said earlier", "bob", retold=True)
        server.ask("buy", "bob", predicates={"gold": "3"})
        review = server.run("review").stdout
    found = findings(bot, "--data", server.data)
    assert (found["inputs"], found["events"]) == (3, 1)
    assert [each["text"] for each in found["unanswered"]] == ["buy"]
    assert "<event>arrive</event>" in {rule["pattern"].lower() for rule in found["rules"]}
    for shown in ("(the event arrive)", "gold = 12", "(retold from a history)"):
        assert shown in review

    edited = write_bot(tmp_path / "new", {"a.aiml": aiml(RULES).replace("Welcome", "Hail")})
    changes = findings(edited, "--data", server.data, "--against", bot)["changes"]
    assert [turn["text"] for each in changes for turn in each["turns"]] == ["(the event arrive)"]


def test_the_report_says_where_people_left_a_form(tmp_path, bot):
    talks = ["begin", "30", "York", "last", "", "begin", "40", "", "begin", "", "begin", "50"]
    arguments = bot, write_log(tmp_path, talks), "--conversations"
    found = findings(*arguments)
    left_at = {"town": 2, "age": 1}
    assert found["forms"] == [{"form": "note", "started": 4, "finished": 1, "left_at": left_at}]
    # A finished form takes no more of the conversation.
    assert "LAST" in {rule["pattern"] for rule in found["rules"]}
    page = tmp_path / "report.html"
    assert "town: 2, age: 1" in run_dinah("onslaught", *arguments, "--html", page).stdout
    assert "town: 2, age: 1" in page.read_text("utf-8")


def test_the_workbench_calls_only_when_asked_and_once_a_turn(tmp_path, bot, monkeypatch):
    def chat(address, *texts):
        turns = []
        for text in texts:
            earlier = [{"text": turn["text"], "time": turn["time"]} for turn in turns]
            turns.append(post(address, "say", text=text, chat=earlier)[1]["result"])
        return [turn["reply"] for turn in turns]

    write_bot(tmp_path, {"counter.py": COUNTER})
    monkeypatch.chdir(tmp_path)
    log = write_log(tmp_path, ["count"])
    with workbench(bot, log, "--service", "count=counter:call") as address:
        assert post(address, "overview")[1]["result"]["inputs"] == 1
        assert chat(address, "count", "last", "count", "last") == ["1", "1", "2", "2"]
    with workbench(bot, log) as address:
        assert chat(address, "count") != ["1"]
