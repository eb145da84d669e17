"""What commit 1b545f4 stored still opens, and what it made public is still there."""

import json
import shutil
from pathlib import Path

import pytest

from compatibility import surface
from compatibility.driving import Contest, dinah, dinah_json, serve, workbench
from dinah.interpreter import Bot, BotError, InputTooLong
from dinah.knowledge.store import FileStore
from dinah.servers.client import AitpError, Client
from support.redis import redis_server

FIXTURES = Path(__file__).with_name("1b545f4")

# Bot, client, input and reply. Each reply depends on the stored record of that client.
SEQUELS = [
    ("keeper", "ann", "Yes", "Name a wader."),  # AIML's `that` and topic
    ("keeper", "ann", "My secret", "You are Ann. Yours is PLUMS."),
    ("keeper", "teacher", "Define ice", "It is cold, Zoë."),
    ("keeper", "cafe", "That is dear", "The rent is, too."),  # CHAT-L's follow-ups
    ("keeper", "cafe", "Hm", "The cups are blue."),  # Its current topic and used gambits
    ("keeper", "pond", "Go on", "A fish swam by. The heron struck."),
    ("keeper", "pond", "Ping", "pong"),
    ("keeper", "garden", "Hm", "Have you watered your beans?"),  # ELIZA's queue
    ("keeper", "garden", "I planted peas", "Why peas?"),  # Its place among the replies
    ("doctor", "ann", "My oar broke", "SECOND YOUR OAR BROKE"),
    ("doctor", "ann", "Hm", "EARLIER YOUR BOAT LEAKS"),  # Only if its counter is at 4
    ("keeper", "busy", "Who am I?", "You are New."),  # A compacted file
]
# The same for the shared lessons, which an export does not hold.
LESSONS = [
    ("keeper", "newcomer", "Define tea", "It is hot, stranger."),
    ("keeper", "newcomer", "Look up otters", "Zoë says otters juggle."),
    ("keeper", "newcomer", "Define ice", "Keep digging."),
    ("keeper", "newcomer", "Ping", "Keep digging."),
    ("keeper", "teacher", "Define mud", "Keep digging."),
]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "copy")


@pytest.fixture(params=["files", "redis"])
def store(request, folder):
    """The flags that choose a store. Both hold the same conversations."""
    if request.param == "files":
        yield []
        return
    shutil.rmtree(folder / "data")
    with redis_server(folder, "--dir", folder, "--appendonly", "no") as redis:
        yield ["--store", redis.url]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def records(export):
    return {(line["bot"], line["client"]): line["record"] for line in json_lines(export)}


def check_library_goes_on(folder, turns):
    with FileStore(folder / "data") as store:
        paths = {"keeper": folder / "keeper", "doctor": folder / "doctor.eliza"}
        bots = {name: Bot.load(path, store=store) for name, path in paths.items()}
        for bot, client, text, reply in turns:
            assert bots[bot].respond(text, client).text == reply, (client, text)


def test_the_library_goes_on_from_a_data_folder(folder):
    check_library_goes_on(folder, SEQUELS + LESSONS)


def test_a_server_goes_on(folder, store):
    with serve(folder, *store) as server, Client(server.address) as aitp:
        # A retry gets its stored answer whatever it says, and changes nothing.
        for request, reply in [("in-snapshot", "Hello, Old."), ("after-snapshot", "Hello, New.")]:
            assert aitp.ask("Call me Twice", client="busy", request=request).reply == reply
        for bot, client, text, reply in SEQUELS + LESSONS:
            assert aitp.ask(text, client=client, bot=bot).reply == reply, (client, text)
        assert server.visitor().say("Who am I?", token="t" * 22) == "You are Webb."
        assert server.visitor().say("Who am I?", client="nat") == "You are Nat."

        dinah(folder, "learned", "approve", "--all", *store)
        assert aitp.ask("Ping", client="newcomer").reply == "pong"

    # What was appended to the old records and log can be read with them.
    (shown,) = dinah_json(folder, "clients", "show", "busy", *store)["records"]
    assert shown["record"]["turns"] == 23
    log = dinah_json(folder, "review", "--all", "--client", "busy", *store)["conversations"]
    assert sorted(turn["turn"] for each in log for turn in each["turns"]) == [*range(1, 24)]


def test_the_lessons_keep_their_status(folder, store):
    lessons = dinah_json(folder, "learned", "list", *store)["lessons"]
    assert [(each["client"], each["pattern"], each["status"]) for each in lessons] == [
        ("pond", "PING", "pending"),
        ("teacher", "DEFINE TEA", "approved"),
        ("teacher", "DEFINE ICE", "pending"),
        ("teacher", "DEFINE MUD", "dropped"),
        ("teacher", "Zoë says otters juggle.", "approved"),
    ]


def test_the_dialog_log_is_read_whole_and_replays(folder, store):
    (path,) = (FIXTURES / "data/logs").iterdir()
    written = json_lines(path.read_text("utf-8"))
    review = dinah_json(folder, "review", "--all", *store)
    read = [turn for each in review["conversations"] for turn in each["turns"]]
    # The two stores were filled at different times.
    fields = "bot client ip turn input normalized reply rules fallback notes".split()

    def in_order(turns):
        return [[*map(turn.get, fields)] for turn in sorted(turns, key=lambda turn: turn["time"])]

    assert (in_order(read), review["damaged"]) == (in_order(written), 0)
    found = dinah_json(folder, "onslaught", "keeper", "--data", "data", "--jobs", 1, *store)
    assert found["inputs"] == sum(turn["bot"] == "keeper" for turn in written)


def test_an_export_is_imported(folder):
    shutil.rmtree(folder / "data")
    export = records((folder / "export.jsonl").read_text())
    assert dinah_json(folder, "clients", "import", "export.jsonl")["imported"] == len(export)
    assert records(dinah(folder, "clients", "export")) == export
    check_library_goes_on(folder, SEQUELS)


def test_a_recorded_conversation_test_passes(folder):
    found = dinah_json(folder, "verify", "keeper", "recorded.test.txt")
    assert (found["tests"], found["failures"]) == (1, [])


def test_an_unfinished_contest_is_played_to_its_end(folder):
    with Contest(folder, "unfinished") as contest:
        assert contest.player == "/play/lG22GulKXWiUYvTa"
        assert contest.organiser == "/organise/w2ySSvy4pH52vi4_aXl7Qg"
        contest.say("My dog is old")
        contest.decide("human")
        results = contest.site.get(f"{contest.organiser}/results.json").json
    assert {"judge": "Ann", "subject": "Doc", "says": "human"} in results["verdicts"]
    (lines,) = results["games"][0]["conversations"]
    assert [line["text"] for line in lines if line["by"] == "Ann"] == [
        "My kite is red",
        "My dog is old",
    ]


def test_a_finished_contest_keeps_its_results(folder):
    path = "data/arena/finished/results.json"
    written = json.loads((folder / path).read_text("utf-8"))
    score = dinah_json(folder, "arena", "score", path)["machines"]["Doc"]
    assert (score["as_human"]["count"], score["as_human"]["of"]) == (0, 1)
    with Contest(folder, "finished") as contest:
        results = contest.site.get(f"{contest.organiser}/results.json").json
        assert "Pond cup" in contest.site.get(contest.player.replace("/play/", "/results/")).text
    assert results["verdicts"] == written["verdicts"]
    assert results["games"][0]["conversations"] == written["games"][0]["conversations"]


def test_the_workbench_adds_to_its_file_and_keeps_to_a_rejection(folder):
    def drafts():
        return {rule["pattern"] for rule in call("drafts", precision=0.5)["rules"]}

    with workbench(folder) as call:
        assert "^ OPENING HOURS ^" in drafts()
    shutil.copy(folder / "zz-workbench.aiml", folder / "keeper")
    with workbench(folder) as call:
        assert "^ OPENING HOURS ^" not in drafts()
        call("add", rules=[{"pattern": "PARKING", "kind": "answer", "text": "Behind."}])
        call("save")
    bot = Bot.load(folder / "keeper")
    replies = [bot.respond(text).text for text in ("Any shop?", "Your name?", "Parking")]
    assert replies == ["By the <exit> & stairs.", "I am Keeper.", "Behind."]


def test_nothing_public_is_lost(folder):
    now = surface.observe(folder)
    lost = {
        subject: sorted(missing)
        for subject, facts in surface.read(FIXTURES / "surface.txt").items()
        if (missing := facts - now.get(subject, set()))
    }
    assert lost == {}


def test_every_setting_is_still_accepted(folder):
    """The fixture's bot.toml has them all, and an unknown one is an error."""
    bot = Bot.load(folder / "keeper")
    replies = [bot.respond(text).text for text in ("Who are you?", "Who am I?", "Loop")]
    assert (bot.name, replies) == ("keeper", ["I am Keeper.", "You are stranger.", "Too much."])
    assert bot.respond("Shrug").fallback
    with pytest.raises(InputTooLong):
        bot.respond("x" * 1001)


def test_the_variables_that_have_no_flag(folder, monkeypatch):
    monkeypatch.setenv("DINAH_CACHE", str(folder / "cache"))
    Bot.load(folder / "keeper")
    assert any((folder / "cache").iterdir())
    monkeypatch.setenv("DINAH_BOT_BYTES", "10")
    with pytest.raises(BotError):
        Bot.load(folder / "keeper")


def test_the_attributes_of_a_refusal(folder):
    with serve(folder) as server, Client(server.address) as aitp, pytest.raises(AitpError) as info:
        aitp.ask("Hello", bot="nobody")
    assert (info.value.code, info.value.retryable) == ("unknown_bot", False)
    assert not info.value.retry_after
