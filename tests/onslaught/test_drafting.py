import os
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.interpreter import Bot
from dinah.tools.onslaught import authoring
from support.bots import aiml, category, write_bot
from support.onslaught import MUSEUM, QUESTIONS, findings, write_log
from support.programs import run_dinah

RULES = {
    "WHAT ARE YOUR OPENING HOURS": "Nine to five.",
    "HOW DO I RESET MY PASSWORD": "Follow the link.",
    "WHERE IS THE SHOP": "On the High Street.",
    "*": "Pardon?",
}
HOURS = ["opening hours", "opening hours please", "the opening hours today", "Opening hours now"]


@pytest.fixture
def draft(tmp_path):
    def draft(rules, lines, *flags, settings=""):
        bot = write_bot(tmp_path / "bot", {"a.aiml": aiml(rules), "bot.toml": settings})
        log = write_log(tmp_path, lines)
        return findings(bot, log, "--draft", tmp_path / "drafts.aiml", *flags)["drafted"]

    return draft


def reductions(drafted):
    return {rule["pattern"]: rule["target"] for rule in drafted["rules"]}


@pytest.mark.parametrize("name", ["0.aiml", "zzz.aiml"])
def test_drafts_answer_new_questions_and_change_no_answer(tmp_path, name):
    bot = shutil.copytree(MUSEUM, tmp_path / "museum")
    before = findings(MUSEUM, QUESTIONS, "--draft", bot / name)
    drafted = before["drafted"]
    after = findings(bot, QUESTIONS, "--against", MUSEUM)
    assert before["fallbacks"] - after["fallbacks"] == drafted["gain"] > before["fallbacks"] / 2
    assert sum(rule["gain"] for rule in drafted["rules"]) == drafted["gain"] == after["changed"]
    assert {turn["effect"] for group in after["changes"] for turn in group["turns"]} == {"gained"}
    assert drafted["to_write"][0]["text"] == "Is there a gift shop?"
    assert "Is there a gift shop?" in (bot / name).read_text("utf-8")
    assert run_dinah("verify", bot).returncode == 0

    improved = Bot.load(bot)
    assert improved.respond("May we take our dog along?").text.startswith("Dogs on a lead")
    assert improved.respond("What is the capital of Peru?").fallback


def test_precision_trades_away_coverage(tmp_path):
    gains = [
        findings(MUSEUM, QUESTIONS, "--draft", tmp_path / "d.aiml", "--precision", level)
        for level in (0.6, 0.9, 1)
    ]
    loose, strict, perfect = (found["drafted"]["gain"] for found in gains)
    assert loose > strict > perfect == 0


def test_the_file_is_the_same_in_every_run(tmp_path):
    for jobs in (1, 2):
        env = os.environ | {"PYTHONHASHSEED": str(jobs)}
        findings(MUSEUM, QUESTIONS, "--draft", tmp_path / f"{jobs}.aiml", "--jobs", jobs, env=env)
    assert (tmp_path / "1.aiml").read_bytes() == (tmp_path / "2.aiml").read_bytes()


def test_a_typo_or_a_small_word_needs_only_one_sighting(draft):
    lines = ["how do I reset my pasword", "what are the opening hours", "where is the moon"]
    assert reductions(draft(RULES, lines)) == {
        "HOW DO I RESET MY PASWORD": "HOW DO I RESET MY PASSWORD",
        "WHAT ARE THE OPENING HOURS": "WHAT ARE YOUR OPENING HOURS",
    }


def test_a_draft_outranks_a_deflecting_rule(draft):
    lines = [f"tell me {text}" for text in HOURS]
    drafted = draft(RULES | {"TELL *": "No."}, lines, settings='fallbacks.patterns = ["TELL *"]')
    assert [rule["pattern"][:7] for rule in drafted["rules"]] == ["TELL ^ "]
    assert drafted["gain"] == 4


def test_a_draft_that_would_take_a_logged_answer_is_withdrawn(draft):
    lines = [*HOURS, *(f"{text} then" for text in HOURS), *(f"{text} sir" for text in HOURS)]
    assert draft(RULES | {"* IN FRENCH": "Non."}, lines)["gain"] == 12
    drafted = draft(
        RULES | {"* IN FRENCH": "Non."}, [*lines, "tell my aunt about opening hours in French"]
    )
    assert drafted["withdrawn"] == 1
    assert "^ OPENING HOURS ^" not in reductions(drafted)


def test_a_draft_that_would_spoil_a_later_turn_is_withdrawn(draft):
    rules = [*(category(*rule) for rule in RULES.items()), category("NO", "Fine.", that="PARDON")]
    assert draft(rules, [*HOURS, "", "no"], "--conversations")["gain"] == 4
    drafted = draft(rules, [*HOURS, "no"], "--conversations")
    assert (drafted["rules"], drafted["withdrawn"]) == ([], 1)


def test_a_reply_that_states_the_bots_size_is_owned_up_to(draft):
    drafted = draft(RULES | {"SIZE": "<size/>"}, [*HOURS, "size"])
    assert (drafted["gain"], drafted["size_replies"]) == (4, 1)


def test_nothing_is_sent_to_a_rule_that_repeats_its_wildcard(draft):
    lines = [
        "call me Ann",
        "you may call me Bo",
        "just call me Cy",
        "do call me Di",
        "so call me E",
    ]
    assert draft(RULES | {"CALL ME *": "Hello, <star/>."}, lines)["rules"] == []


@pytest.mark.parametrize("rules", [RULES, {"*": "Pardon?"}, {"HELLO": "Hi."}])
@pytest.mark.parametrize("lines", [[], ["???"], ["hello", "zebra"]])
def test_nothing_to_draft_gives_an_empty_file(draft, tmp_path, rules, lines):
    assert draft(rules, lines)["rules"] == []
    assert len(ElementTree.parse(tmp_path / "drafts.aiml").getroot()) == 0


@given(st.text(), st.text('-<>&!"] a'))
def test_a_clients_text_stays_text_in_aiml(text, markup):
    rule = authoring.category(markup, authoring.reduction(text + markup), [markup + text, markup])
    root = ElementTree.fromstring((authoring.OPENING + rule + authoring.CLOSING).encode())
    assert [node.tag for node in root.iter()] == ["aiml", "category", "pattern", "template", "srai"]
    assert root.findtext("category/pattern") == markup


@pytest.mark.parametrize("target", ["bot/a.aiml", "log.txt"])
def test_an_output_never_replaces_an_input(tmp_path, target):
    write_bot(tmp_path / "bot", {"a.aiml": aiml(RULES)})
    write_log(tmp_path, HOURS)
    before = (tmp_path / target).read_bytes()
    done = run_dinah("onslaught", "bot", "log.txt", "--draft", target, cwd=tmp_path)
    assert "would overwrite" in done.stderr
    assert (tmp_path / target).read_bytes() == before


def test_a_draft_goes_before_the_bots_own_message_to_itself(draft):
    rules = RULES | {"TELL *": "<srai>XLOOKUP <star/></srai>", "XLOOKUP *": "No idea."}
    lines = [f"tell me {text}" for text in HOURS]
    drafted = draft(rules, lines, settings='fallbacks.patterns = ["XLOOKUP *"]')
    assert [rule["pattern"][:7] for rule in drafted["rules"]] == ["TELL ^ "]


def test_a_log_on_other_subjects_gives_no_drafts(draft):
    openings = ["how many", "how old is the", "who sells", "what is your", "how do you paint a"]
    things = "goat piano comet ladder turnip violin castle walrus kettle glacier".split()
    rules = {"HOW ARE YOU": "Well.", "WHO ARE YOU": "A bot.", "GOOD MORNING": "Hello.", "*": "Eh?"}
    assert (
        draft(rules, [f"{start} {thing}" for start in openings for thing in things])["rules"] == []
    )


def test_drafts_leave_a_bot_of_xml_files_on(tmp_path):
    bot = write_bot(tmp_path / "bot", {"a.xml": aiml(RULES), "bot.toml": ""})
    findings(bot, write_log(tmp_path, HOURS), "--draft", bot / "drafts.aiml")
    assert Bot.load(bot).respond("opening hours please").text == "Nine to five."
