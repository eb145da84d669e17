"""The tools on a sheet, and on any bot with the real model."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.normalize import Normalizer
from dinah.tools.onslaught.export import inert
from support.bots import aiml, category, write_bot
from support.onslaught import POOL, POOL_FILES, POOL_SHEET, findings, log_turns, write_log
from support.programs import run_dinah

CAR, UNSURE, STRANGE = "any parking spaces", "can I bring my puppy", "who won the cup in 1966"


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "pool", POOL_FILES)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_report_shows_what_meaning_answered_least_sure_first(bot, tmp_path):
    log = write_log(tmp_path, ["do you have wfii", CAR, CAR, UNSURE, STRANGE, "Is there parking?"])
    found = findings(bot, log, "--csv", tmp_path / "out.csv", "--html", tmp_path / "out.html")
    assert [(a["text"], a["count"], a["reply"]) for a in found["by_meaning"]] == [
        (CAR, 2, POOL["Is there parking?"]),
        ("do you have wfii", 1, POOL["Do you have wifi?"]),
    ]
    assert found["fallbacks"] == 2
    assert found["compared_by"] == {"groups": "meaning", "nearest": "meaning"}
    listed = [row["input"] for row in rows(tmp_path / "out.csv") if row["section"] == "by meaning"]
    assert listed == [CAR, "do you have wfii"]
    assert 'id="answered-by-meaning"' in (tmp_path / "out.html").read_text("utf-8")
    table = run_dinah("onslaught", bot, log, "--jobs", 2).stdout.partition("least sure first")[2]
    assert table.index(CAR) < table.index("do you have wfii")


def test_an_entry_is_used_whichever_of_its_wordings_fired(tmp_path):
    bot = write_bot(tmp_path / "b", {"faq.csv": "question,answer\nHours,Nine.\nOpen,\nDogs,No.\n"})
    found = findings(bot, write_log(tmp_path, ["hours"]))
    assert [rule["pattern"] for rule in found["never_fired"]] == ["DOGS"]
    test = write_log(tmp_path, ["test: t", "user: hours", "rule: Open?"], "a.test.txt")
    assert run_dinah("verify", bot, test).returncode == 0


def test_verify_and_a_comparison_cope_with_did_you_mean(bot, tmp_path):
    test = write_log(tmp_path, ["test: t", f"user: {UNSURE}", "contains: guide dogs"], "a.test.txt")
    assert '"Did you mean" answered' in run_dinah("verify", bot, test).stdout
    newer = write_bot(tmp_path / "newer", POOL_FILES | {"faq.csv": f"{POOL_SHEET}{UNSURE},No.\n"})
    [change] = findings(newer, write_log(tmp_path, [UNSURE]), "--against", bot)["changes"]
    assert (change["kind"], change["turns"][0]["effect"]) == ("added", "gained")


@pytest.mark.parametrize("model", ["Xenova/all-MiniLM-L6-v2", "none"])
def test_a_bot_without_meaning_has_rules_near_a_typo_and_no_draft_of_a_mere_opening(
    tmp_path, model
):
    rules = {" ".join(Normalizer().words(text)): answer for text, answer in POOL.items()}
    files = {"a.aiml": aiml(rules), "bot.toml": f"meaning.model = '{model}'"}
    things = ["my puppy", "a sandwich", "my own food", "a drink", "snacks", "my lunch"]
    log = write_log(tmp_path, ["do you have wfii", *(f"can I bring {each}" for each in things)])
    bot = write_bot(tmp_path / "bot", files)
    found = findings(bot, log, "--draft", bot / "drafts.aiml", "--precision", 0.5)
    nearest = {group["text"]: group["nearest"] for group in found["groups"]}
    assert nearest["do you have wfii"][0]["pattern"] == "DO YOU HAVE WIFI"
    assert Bot.load(bot).respond(UNSURE).text != POOL["Can I bring food and drink?"]
    assert Bot.load(bot).respond("can I bring my grandmother").fallback


def test_a_large_bot_without_meaning_is_compared_by_spelling(tmp_path):
    bot = write_bot(tmp_path / "bot", {"a.aiml": aiml({f"ROOM {n}": "Up." for n in range(3001)})})
    found = findings(bot, write_log(tmp_path, ["the room 77"]), "--draft", tmp_path / "d.aiml")
    assert found["compared_by"] == dict.fromkeys(("groups", "nearest", "drafts"), "spelling")
    assert found["groups"][0]["nearest"][0]["pattern"] == "ROOM 77"


def test_a_drafted_sheet_starts_with_what_clients_confirmed(bot, tmp_path):
    turns = [("a", CAR), ("b", UNSURE), ("c", STRANGE), ("b", "Are dogs allowed?")]
    # Only the log knows of these buttons. A question that follows no buttons confirms nothing.
    turns += [("d", "Hm. Any zumba?", "Did you mean… [Do you give swimming lessons?]")]
    turns += [("d", "Do you give swimming lessons?"), ("c", "Is there parking?")]
    log_turns(tmp_path / "data", turns, "pool")
    found = findings(bot, "--data", tmp_path / "data", "--draft", bot / "log.faq.csv")
    assert [(r["question"], r["answer"], r["confirmed"]) for r in rows(bot / "log.faq.csv")] == [
        (UNSURE, POOL["Are dogs allowed?"], "1"),
        ("Hm. Any zumba?", POOL["Do you give swimming lessons?"], "1"),
        (CAR, POOL["Is there parking?"], "0"),
    ]
    assert found["drafted"]["gain"] == 2
    reply = Bot.load(bot).respond(UNSURE)
    assert (reply.text, reply.confidence) == (POOL["Are dogs allowed?"], None)
    assert run_dinah("lint", bot).returncode == 0


def test_a_drafted_sheet_is_safe_and_read_back_the_same(tmp_path):
    sheet = "question,answer,then\nWhat is your phone number?,+44 1632 960123,\n"
    sheet += "Is there parking?,Yes.,where is it\n"
    rules = aiml({"WHERE IS IT": "Behind us.", "DO YOU HAVE WIFI": "Ask at the desk."})
    bot = write_bot(tmp_path / "bot", {"faq.csv": sheet, "a.aiml": rules})
    asked = ["=your phone number", "@any par\x1bking;-there", "-wifi \u202epassword"]
    findings(bot, write_log(tmp_path, asked), "--draft", bot / "log.faq.csv")
    drafted = rows(bot / "log.faq.csv")
    assert {(row["question"], row["answer"], row["then"]) for row in drafted} == {
        ("'=your phone number", "(none)", "What is your phone number?"),
        ("'@any parking;'-there", "Yes.", "where is it"),
        ("'-wifi password", "(none)", "DO YOU HAVE WIFI"),
    }
    assert [(r.text, r.confidence) for r in map(Bot.load(bot).respond, asked)] == [
        ("+44 1632 960123", None),
        ("Yes. Behind us.", None),
        ("Ask at the desk.", None),
    ]


@given(st.text("=+-@;\"' a1é.$＝", max_size=12))
def test_a_wording_made_safe_has_the_same_words(text):
    assert Normalizer().whole(inert(text)).words == Normalizer().whole(text).words


def test_a_sheet_takes_no_input_that_a_rule_waits_for_or_that_is_out_of_scope(bot, tmp_path):
    rules = [category("HI", "Which topic?"), category("PARKING", "Ah, cars.", that="WHICH TOPIC")]
    write_bot(bot, {"a.aiml": aiml([*rules, "<!-- out of scope: wifi hacking -->"])})
    log = write_log(tmp_path, ["hi", "Parking!", "", "parking", "wifi hacking", "the wifi"])
    drafted = findings(bot, log, "--conversations", "--draft", tmp_path / "d.faq.csv")["drafted"]
    assert [rule["pattern"] for rule in drafted["rules"]] == ["THE WIFI"]


def test_rules_are_drafted_for_a_sheet_too(bot, tmp_path):
    log_turns(tmp_path / "data", [("a", CAR), ("b", UNSURE), ("b", "Are dogs allowed?")], "pool")
    findings(bot, "--data", tmp_path / "data", "--draft", bot / "drafts.aiml")
    assert Bot.load(bot).respond(CAR).text == POOL["Is there parking?"]


@pytest.mark.parametrize(("name", "said"), [("d.csv", "d.faq.csv"), ("d.xlsx", "drafted as CSV")])
def test_a_sheet_that_the_bot_would_not_read_is_pointed_out(bot, tmp_path, name, said):
    assert (
        said
        in run_dinah("onslaught", bot, write_log(tmp_path, []), "--draft", tmp_path / name).stderr
    )
