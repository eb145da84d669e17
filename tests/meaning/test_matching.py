"""Matching by meaning, with the real model and by spelling alone."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from dinah.interpreter.meaning.encoder import Encoder
from support.bots import load, write_bot
from support.programs import run_dinah
from support.sheets import AMBIGUOUS, CAFE, HOURS, PARKING, PHOTOCOPIES, SHEET, WIFI

SPELLING = '[meaning]\nmodel = "none"'
MEANING_ON = "[meaning]\nenabled = true"


def sheet_bot(folder, sheet=SHEET, toml=""):
    return Bot.load(write_bot(folder, {"faq.csv": sheet, "bot.toml": toml}))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return sheet_bot(tmp_path_factory.mktemp("desk"))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("do you have wfii", WIFI),
        ("where can I leave my car", PARKING),
        ("Good morning! I need to photocopy my passport.", PHOTOCOPIES),
        ("Is there internet? And where do I leave the car?", f"{WIFI} {PARKING}"),
        ("is there internet and where do I leave the car", f"{WIFI} {PARKING}"),
        ("I have some pages to photocopy. Will that be all right?", PHOTOCOPIES),
        ("Is there internet? I need to get on the wifi.", WIFI),
    ],
)
def test_a_sure_match_is_answered(desk, question, answer):
    reply = desk.respond(question)
    assert (reply.text, reply.fallback, reply.suggestions) == (answer, False, [])
    assert 0.5 <= reply.confidence <= 1


def test_an_ordinary_match_has_no_confidence(desk):
    assert desk.respond("where can i park").confidence is None


def test_an_unsure_match_offers_buttons_that_work(desk):
    reply = desk.respond(AMBIGUOUS)
    assert reply.fallback
    assert reply.text.startswith("Did you mean…")
    assert [button["postback"] for button in reply.media] == reply.suggestions
    assert {desk.respond(wording).text for wording in reply.suggestions} >= {CAFE, HOURS}


@pytest.mark.parametrize("text", ["What is the capital of Peru?", "asdf qwer", "", "Hm. Penguins."])
def test_nothing_near_falls_back_once(desk, text):
    reply = desk.respond(text)
    assert (reply.text, reply.fallback, reply.suggestions) == (
        "I have no answer for that.",
        True,
        [],
    )


@settings(max_examples=40)
@given(st.text(max_size=60))
def test_a_bot_says_only_what_its_author_wrote(desk, text):
    reply = desk.respond(text)
    said = reply.text
    for written in (*reply.suggestions, WIFI, PARKING, PHOTOCOPIES, HOURS, CAFE):
        said = said.replace(written, "")
    assert said.strip(" []") in ("", "Did you mean…", "I have no answer for that.")


def test_the_trace_shows_the_row_and_the_evidence(desk):
    [step] = desk.respond("where can I leave my car", trace=True).trace
    assert (step.file, step.line, step.details["nearest example"]) == (
        "faq.csv",
        3,
        "Where can I park?",
    )
    assert {"confidence", "runners-up"} < step.details.keys()


def test_one_setting_makes_it_more_careful(tmp_path):
    careful = sheet_bot(tmp_path, toml="[meaning]\nthreshold = 0.95")
    assert careful.respond("where can I leave my car").suggestions[0] == "Where can I park?"


@pytest.mark.parametrize(
    ("sheet", "question"),
    [
        ("Do you have wifi?,1\nWhere can I park?,2", "have you got wfii"),
        ("Где можно припарковаться?,1\nКогда вы открыты?,2", "где припарковатся"),
        ("駐車場はありますか,1\n営業時間は何時ですか,2", "駐車場ある？"),
        ("पुस्तकालय कब खुलता है,1\nसदस्यता शुल्क कितना है,2", "पुस्तकालय कब खुलेगा"),
    ],
)
def test_spelling_alone_works_in_any_script(tmp_path, sheet, question):
    assert sheet_bot(tmp_path, sheet, SPELLING).respond(question).text == "1"


def test_an_aiml_bot_has_it_only_when_asked_and_keeps_its_own_order(tmp_path):
    rules = {
        "WHERE CAN I PARK": '<think><set name="asked">parking</set></think>Outside.',
        "IS THERE A CAR PARK": "<srai>WHERE CAN I PARK</srai>",
        "DO YOU SELL STAMPS": "No.",
        "* MY BIKE": "Racks.",
        "*": "Eh?",
    }
    assert load(tmp_path, rules).respond("where can I leave my car").text == "Eh?"
    bot = load(tmp_path, rules, {"bot.toml": MEANING_ON})
    said = [
        bot.respond(text).text
        for text in ("where can I leave my car", "where can I park my bike", "ostrich")
    ]
    assert said == ["Outside.", "Racks.", "Eh?"]
    assert bot.predicates() == {"asked": "parking"}


def test_an_edit_encodes_only_what_changed(tmp_path, monkeypatch):
    sheet_bot(tmp_path)
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, text: encoded.append(text) or encode(self, text)
    )
    sheet_bot(tmp_path)
    assert encoded == []
    sheet_bot(tmp_path, SHEET + "Do you sell stamps?,No.\n")
    assert encoded == ["do you sell stamps"]


def test_a_damaged_index_is_built_again(tmp_path):
    sheet_bot(tmp_path)
    for index in Path(os.environ["DINAH_CACHE"]).glob("*.meaning"):
        index.write_bytes(index.read_bytes()[:-4096])
    assert sheet_bot(tmp_path).respond("do you have wfii").text == WIFI


def test_spelling_takes_over_from_a_broken_model_with_one_warning(tmp_path, caplog):
    write_bot(tmp_path, {"model/model.onnx": "junk", "model/tokenizer.json": "{}"})
    with caplog.at_level(logging.WARNING):
        bot = sheet_bot(tmp_path, toml='[meaning]\nmodel = "model"')
        assert [bot.respond("do you have wfii").text for _ in range(2)] == [WIFI] * 2
    [warning] = caplog.messages
    assert warning.startswith("Matching by spelling alone")


def test_offline_on_first_use_it_says_so_and_answers(tmp_path):
    offline = os.environ | {
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    sheet = write_bot(tmp_path, {"help.csv": SHEET}) / "help.csv"
    done = run_dinah("chat", sheet, stdin="do you have wfii\n", env=offline)
    assert (done.stdout, done.stderr.count("spelling alone")) == (f"{WIFI}\n", 1)


def test_lint_warns_of_entries_too_alike(tmp_path):
    write_bot(tmp_path, {"faq.csv": SHEET + "Where can we park?,In the street.\n"})
    [problem] = Engine.load(tmp_path).lint()
    assert (problem.line, problem.kind) == (7, "too alike")
    assert "faq.csv:3" in problem.message


def test_a_bot_without_meaning_imports_none_of_it(tmp_path):
    load(tmp_path, {"HI": "Hello"})
    program = (
        "import sys; from dinah.interpreter import Bot; Bot.load(sys.argv[1]).respond('what');"
        "print([m for m in sys.modules if 'meaning' in m or m in ('numpy', 'onnxruntime')])"
    )
    done = subprocess.run([sys.executable, "-P", "-c", program, tmp_path], capture_output=True)
    assert done.stdout == b"[]\n"


def test_the_starter_sheet_is_clean_and_understands(tmp_path):
    assert run_dinah("new", tmp_path / "desk", "--faq").returncode == 0
    assert Engine.load(tmp_path / "desk").lint() == []
    assert "car park" in Bot.load(tmp_path / "desk").respond("where do I leave my car").text


def test_rules_that_deflect_apologise_once(tmp_path):
    rules = {"WELL *": "<srai><star/></srai>", "WHERE CAN I PARK": "Outside.", "*": "Sorry."}
    bot = load(tmp_path, rules, {"bot.toml": MEANING_ON})
    assert bot.respond("Well, quarks. Well, gluons. Why is a boson?").text == "Sorry."


def test_a_second_question_that_has_no_answer_is_not_passed_over(desk):
    reply = desk.respond("Is there internet? What is the capital of Peru?")
    assert (reply.responses, reply.fallback) == ([WIFI, "I have no answer for that."], True)


def test_an_aside_that_is_only_loosely_alike_hides_no_offer(tmp_path):
    bot = sheet_bot(tmp_path, "question,answer\nIs parking available?,Outside.\nHours?,Nine.\n")
    assert bot.respond("Where can I leave my car?").suggestions == ["Is parking available?"]
    assert bot.respond("Goodbye").suggestions == []
