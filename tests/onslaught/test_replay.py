import gzip
import json
import os
import subprocess

import pytest

from dinah.interpreter.engine import Engine
from dinah.interpreter.request import TurnRequest
from dinah.knowledge.clients.records import ClientRecord
from dinah.tools.onslaught.player import UNTIMED, lone_client
from support.bots import aiml, write_bot
from support.onslaught import findings, log_turns, write_log
from support.programs import DINAH, run_dinah
from support.redis import redis_server
from support.server import serving

RULES = {
    "HELLO": "Hello there.",
    "HI": "<srai>HELLO</srai>",
    "I AM *": '<think><set name="name"><star/></set></think>Noted.',
    "WHO AM I": '<condition name="name"><li value="*"><srai>KNOWN</srai></li>'
    "<li><srai>NO IDEA</srai></li></condition>",
    "KNOWN": '<get name="name"/>',
    "TOSS *": "<random><li><srai>HELLO</srai></li><li><srai>NO IDEA</srai></li></random>",
    "OPENING HOURS": "Nine to five.",
    "FOREVER": "<srai>FOREVER</srai>",
    "*": "Pardon?",
}


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "desk", {"desk.aiml": aiml(RULES)})


def counts(found, field="count"):
    return {rule["pattern"]: rule[field] for rule in found["rules"]}


def test_counts_firings_fallbacks_and_unanswered_inputs(bot, tmp_path):
    log = write_log(tmp_path, ["hello", "Hi", "hi. Hello!", "", "Zorb?", "zorb", "zorb", "blip"])
    found = findings(bot, log)
    assert (found["inputs"], found["fallbacks"], found["changed"]) == (7, 4, 0)
    assert counts(found) == {"HELLO": 4, "*": 4, "HI": 2}
    assert counts(found, "direct") == {"HELLO": 2, "*": 4, "HI": 2}
    assert (found["rules"][0]["file"], found["rules"][0]["line"]) == ("desk.aiml", 2)
    assert [(u["text"], u["count"]) for u in found["unanswered"]] == [("zorb", 3), ("blip", 1)]
    assert found["files"] == [
        {"file": "desk.aiml", "rules": 9, "fired": 3, "count": 10, "direct": 8, "reduced": 2}
    ]
    assert {rule["pattern"] for rule in found["never_fired"]} == set(RULES) - {"HELLO", "HI", "*"}


def test_measures_how_much_words_and_wildcards_matched(bot, tmp_path):
    matching = findings(bot, write_log(tmp_path, ["I am Ann Lee", "hello", "a b c"]))["matching"]
    assert (matching["by_words"], matching["by_wildcards"]) == (3, 5)
    assert matching["shares"] == [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def test_groups_unanswered_inputs_and_names_their_nearest_rules(bot, tmp_path):
    asked = ["your opening hours", "your opening hours please", "Your openning hours", "zebra"]
    first, second = findings(bot, write_log(tmp_path, asked))["groups"]
    assert (first["count"], first["nearest"][0]["pattern"]) == (3, "OPENING HOURS")
    assert (second["text"], second["nearest"]) == ("zebra", [])


def test_a_runaway_and_an_overlong_line_are_reported(bot, tmp_path):
    found = findings(bot, write_log(tmp_path, ["hi", "forever", "x" * 9000, "\0\0\0a"]))
    assert [found[key] for key in ("inputs", "out_of_budget", "too_long", "damaged")] == [
        2,
        1,
        1,
        1,
    ]
    assert [turn["text"] for turn in found["slowest"]] == ["forever", "hi"]
    assert found["deepest"][0]["out_of_budget"]


def test_each_line_of_text_is_a_fresh_client_unless_told_otherwise(bot, tmp_path):
    log = write_log(tmp_path, ["I am Ann", "who am I"])
    assert findings(bot, log)["fallbacks"] == 1
    assert findings(bot, log, "--conversations")["fallbacks"] == 0


def test_the_dialog_log_is_replayed_client_by_client(bot, tmp_path):
    data = tmp_path / "data"
    log_turns(data, [("ann", "I am Ann"), ("bob", "who am I"), ("ann", "Who am I?")])
    before = {path: path.read_bytes() for path in data.rglob("*") if path.is_file()}
    found = findings(bot, "--data", data)
    assert (found["inputs"], found["fallbacks"], counts(found)["KNOWN"]) == (3, 1, 1)
    assert found["timed"]
    assert sum(period["inputs"] for period in found["timeline"]) == 3
    assert findings(bot, data) == findings(bot, *before) == found
    assert {path: path.read_bytes() for path in data.rglob("*") if path.is_file()} == before


def test_other_bots_turns_are_left_out_only_if_this_one_has_some(bot, tmp_path):
    data = tmp_path / "data"
    log_turns(data, [("ann", "a"), ("ann", "b")], bot="other")
    assert findings(bot, "--data", data)["inputs"] == 2
    log_turns(data, [("ann", "hello")])
    found = findings(bot, "--data", data)
    assert found["inputs"] == 1
    assert "left out 2 turns with other bots (other)" in found["warnings"][0]
    assert findings(bot, "--data", data, "--logged-as", "other")["inputs"] == 2


def test_results_are_those_of_playing_every_line_at_any_number_of_cores(bot, tmp_path):
    lines = [f"toss {number % 300}" for number in range(900)] + ["toss it"] * 2500
    log = write_log(tmp_path, lines)
    engine = Engine.load(bot, seed=5)
    outcomes = [
        engine.run(ClientRecord(), TurnRequest(t, lone_client(t), now=UNTIMED)) for t in lines
    ]
    found = findings(bot, log, "--seed", 5, "--jobs", 1)
    assert found["fallbacks"] == sum(outcome.reply.fallback for outcome in outcomes)
    assert sum(period["inputs"] for period in found["timeline"]) == found["inputs"] == 3400
    assert findings(bot, log, "--seed", 5, "--jobs", 3) == found
    assert findings(bot, log, "--seed", 6)["unanswered"] != found["unanswered"]


def test_a_replay_shares_no_lessons(tmp_path):
    lesson = (
        "<learnf><category><pattern>SECRET</pattern><template>Yes</template></category></learnf>"
    )
    files = {"a.aiml": aiml({"TEACH": lesson}), "bot.toml": 'learning = "open"'}
    bot = write_bot(tmp_path / "pupil", files)
    log = write_log(tmp_path, ["teach", "secret", "", "secret"])
    assert findings(bot, log, "--conversations", cwd=tmp_path)["fallbacks"] == 1
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["a.aiml", "bot.toml", "log.txt"]
    assert not (tmp_path / "dinah-data").exists()


def test_gzip_on_standard_input(bot):
    done = run_dinah("onslaught", bot, "-", "--json", stdin=gzip.compress(b"input;id\nhi;1\n"))
    assert counts(json.loads(done.stdout)) == {"HELLO": 1, "HI": 1}


def test_the_terminal_report_shows_text_as_text(bot, tmp_path):
    done = run_dinah("onslaught", bot, write_log(tmp_path, ["hi", "[bold]x[/] \x1b[2J :smile:"]))
    assert "Fallbacks: 1 (50.0%)" in done.stdout
    assert "[bold]x[/] \ufffd[2J :smile:" in done.stdout
    assert "> [bold]x[/] \ufffd[2J :smile:" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(bot, tmp_path):
    ours, theirs = os.openpty()
    command = [*DINAH, "onslaught", bot, write_log(tmp_path, ["hi"]), "--json"]
    env = os.environ | {"TERM": "xterm"}
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=env, timeout=120)
    assert b"Replaying" in os.read(ours, 65536)
    assert json.loads(done.stdout)["inputs"] == 1
    os.close(ours)
    os.close(theirs)


def test_an_empty_log(bot, tmp_path):
    done = run_dinah("onslaught", bot, write_log(tmp_path, []))
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "desk: 0 inputs")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["gone.txt"], "gone.txt: No such file"), ([], "there is no dialog log in dinah-data")],
)
def test_a_missing_log(bot, tmp_path, arguments, message):
    done = run_dinah("onslaught", bot, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_a_replay_repeats_what_a_server_did(bot, tmp_path):
    with serving(tmp_path, bot, "--pumps", 2, "--workers", 1) as server:
        for number in range(40):
            server.ask(f"toss {number}", f"client {number % 5}")
        found = findings(bot, "--data", server.data)
        missed = {record.input for record in server.log() if record.fallback}
    assert 0 < len(missed) < found["inputs"] == 40
    assert {item["text"] for item in found["unanswered"]} == missed


def test_the_dialog_log_in_redis(bot, tmp_path):
    with redis_server(tmp_path) as store:
        with serving(tmp_path, bot, "--store", store.url, "--pumps", 1, "--workers", 1) as server:
            for text in ("I am Ann", "who am I", "zorb"):
                server.ask(text, "ann")
        found = findings(bot, "--store", store.url, cwd=tmp_path)
    assert (found["inputs"], found["fallbacks"]) == (3, 1)
