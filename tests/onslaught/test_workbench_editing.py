"""The workbench in real use: nothing typed is lost, and nothing shown is stale or cut short."""

from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from dinah.interpreter import Bot
from dinah.tools.workbench.rulefile import Entry, RuleFile, entries_in, revised
from support.bots import aiml, category, write_bot
from support.browser import browser, page  # noqa: F401
from support.onslaught import log_turns, write_log
from support.programs import run_dinah
from support.redis import redis_server
from support.server import serving
from support.workbench import OWN_FILE, post, press, say, workbench

RULES = [
    category("THANKS", "You are welcome."),
    category("OPENING HOURS", "Nine to five."),
    category("QUIZ", "Ready?"),
    "<!-- #! yes -->",
    category("YES", "Wrong road.", that="READY"),
    "<!-- #! a map please -->",
    category("_ PLEASE", "How polite."),
    category("*", "Pardon?"),
]
FILES = {"a.aiml": aiml(RULES), "bot.toml": "meaning.model = 'none'"}
POSTCARDS = "Do you sell postcards? Thanks!"
HOURS = ["the opening hours", "opening hours today", "your opening hours", "opening hours now"]


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "desk", FILES)


@pytest.fixture
def start(page, bot, tmp_path):  # noqa: F811
    with ExitStack() as stack:

        def start(lines=(), *flags):
            page.goto(stack.enter_context(workbench(bot, *(flags or [write_log(tmp_path, lines)]))))
            expect(page.locator("#summary")).to_contain_text("unanswered")
            return page

        yield start


def answer(tab, text, pattern=None):
    if pattern:
        tab.get_by_label("Pattern").fill(pattern)
    tab.get_by_role("textbox", name="Answer").fill(text)
    press(tab, "Add rule")
    expect(tab.get_by_role("dialog")).to_be_hidden()


def new_rule(tab, pattern, text):
    tab.locator("[data-view=changes]").click()
    press(tab, "New rule")
    answer(tab, text, pattern)


def save(tab):
    tab.locator("[data-view=changes]").click()
    press(tab, "Save")
    expect(tab.locator("#status")).to_contain_text("Saved")


def chat(tab, text):
    count = tab.locator("#messages .exchange").count()
    say(tab, text)
    expect(tab.locator("body.busy")).to_have_count(0)
    expect(tab.locator("#messages .exchange")).to_have_count(count + 1)
    expect(tab.locator("body.busy")).to_have_count(0)
    return tab.locator("#messages .exchange").last


def test_the_sentence_that_fell_back_is_the_one_answered(start, bot):
    tab = start([POSTCARDS])
    press(tab.locator("#group-list"), "Write an answer")
    expect(tab.get_by_label("Pattern")).to_have_value("DO YOU SELL POSTCARDS")
    press(tab, "Cancel")
    press(chat(tab, POSTCARDS), "Answer this")
    answer(tab, "We do.")
    save(tab)
    assert Bot.load(bot).respond(POSTCARDS).text == "We do. You are welcome."


def test_any_reply_can_be_corrected_again_and_again_and_verify_still_passes(start, bot):
    tab = start()
    chat(tab, "quiz")
    press(chat(tab, "yes"), "Correct this")
    answer(tab, "Name a bird.")
    for text in ("At the door.", "At the desk."):
        press(chat(tab, "a map please"), "Correct this")
        answer(tab, text)
        save(tab)
    saved = Bot.load(bot)
    replies = [
        saved.respond(text).text for text in ("yes", "quiz", "yes", "a map please", "x please")
    ]
    assert replies == ["Pardon?", "Ready?", "Name a bird.", "At the desk.", "How polite."]
    assert "At the door" not in (bot / OWN_FILE).read_text()
    assert run_dinah("verify", bot).returncode == 0


def test_a_save_and_a_removal_can_be_undone_and_a_saved_rule_removed(start, bot):
    tab = start()
    new_rule(tab, "WIFI", "None here.")
    save(tab)
    press(tab, "Undo the save")
    expect(tab.locator("#pending-list")).to_contain_text("None here.")
    assert not (bot / OWN_FILE).exists()
    press(tab.locator("#pending-list"), "Remove")
    press(tab, "Undo the removal")
    expect(tab.locator("#pending-list")).to_contain_text("None here.")
    save(tab)
    tab.get_by_text("Saved earlier").click()
    press(tab.locator("#saved-list"), "Remove")
    expect(tab.locator("#pending-list")).to_contain_text("To be removed")
    save(tab)
    assert Bot.load(bot).respond("wifi").fallback


def test_drafts_keep_a_typed_answer_and_a_rejection_counts_as_unsaved(start):
    tab = start(HOURS)
    press(tab, "Drafts")
    press(tab, "Draft rules")
    press(tab.locator("#draft-list"), "Reject")
    press(tab, "Changes 1")
    expect(tab.locator("#pending-list")).to_contain_text("rejected draft")
    press(tab, "Undo 1 change")
    new_rule(tab, "^ opening hours ^", "Ask us.")
    press(tab, "Drafts")
    press(tab, "Accept all")
    expect(tab.locator("#status")).to_contain_text("Kept 1 earlier rule")
    expect(chat(tab, HOURS[0])).to_contain_text("Ask us.")


def test_a_tab_does_not_save_what_it_has_not_shown(start, bot):
    tab = start()
    new_rule(tab, "WIFI", "None here.")
    expect(tab.locator("#diff")).to_contain_text("newly answered")
    post(tab.url, "add", rules=[{"pattern": "TEA", "kind": "answer", "text": "Half typed"}])
    press(tab, "Save")
    expect(tab.locator("#status")).to_contain_text("Another tab")
    expect(tab.locator("#pending-list")).to_contain_text("Half typed")
    assert not (bot / OWN_FILE).exists()


def test_filing_under_a_chatl_rule_reaches_it_and_circles_are_refused(start, bot):
    rules = "topic: ~PETS (kitten food)\n?: (kitten THEN (food feed)) Twice a day.\n"
    write_bot(bot, {"b.chatl": rules, "c.aiml": aiml({"GO ROUND": "<srai>GO ROUND</srai>"})})
    tab = start(["my kitten cat", "go round"])
    expect(tab.locator("#group-list li", has_text="go round").locator(".choice")).to_have_count(0)
    press(tab.locator(".choice", has_text="Twice a day."), "File under")
    expect(chat(tab, "my kitten cat")).to_contain_text("Twice a day.")

    press(chat(tab, "tea"), "Answer this")
    tab.get_by_label("Pattern").fill("^ TEA ^")
    tab.get_by_label("Treat it as another input").check()
    tab.get_by_role("textbox", name="The other input").fill("some tea")
    press(tab, "Add rule")
    expect(tab.get_by_role("alert")).to_contain_text("leads back to it")
    press(tab, "Cancel")
    press(chat(tab, "kitten food?"), "Correct this")
    tab.get_by_role("textbox", name="Answer").fill("Once.")
    press(tab, "Add rule")
    expect(tab.get_by_role("alert")).to_contain_text("(b.chatl:2), which comes first")


def test_why_not_explains_the_turn_on_show(start, tmp_path):
    log_turns(tmp_path / "data", [("ann", "quiz"), ("ann", "yes")])
    tab = start((), "--data", tmp_path / "data")
    chat(tab, "thanks")
    chat(tab, "zorb")
    press(tab, "Conversations")
    tab.locator("#conversations summary").click()
    for reply, rule in [("You are welcome.", "thanks"), ("Wrong road.", "yes")]:
        press(tab, reply)
        tab.get_by_label("Why did this rule not fire?").fill(rule)
        press(tab, "Ask")
        expect(tab.locator("#why-answer")).to_contain_text("did fire")


def test_every_conversation_and_turn_can_be_reached(start, tmp_path):
    turns = [("first", f"line {n}") for n in range(210)] + [(f"c{n}", "hi") for n in range(210)]
    log_turns(tmp_path / "data", turns)
    tab = start((), "--data", tmp_path / "data")
    press(tab, "Conversations")
    for left in (161, 111, 11):
        press(tab, f"Show more ({left} left)")
    oldest = tab.locator("#conversations details").nth(210)
    expect(oldest).to_contain_text("first · Mar")
    oldest.locator("summary").click()
    for left in (160, 110, 10):
        press(oldest, f"Show more ({left} left)")
    expect(oldest.locator(".said")).to_have_count(210)


def test_a_redis_log_is_followed_and_its_replies_searched(start, bot, tmp_path):
    with redis_server(tmp_path) as store:
        with serving(tmp_path, bot, "--store", store.url, "--pumps", 1, "--workers", 1) as server:
            server.ask("zorb", "ann")
            tab = start((), "--store", store.url)
            expect(tab.locator("#group-list")).to_contain_text("zorb")
            server.ask("opening hours", "bo")
        press(tab, "Conversations")
        expect(tab.locator("#conversations summary")).to_contain_text(["bo", "ann"])
        tab.get_by_label("Search conversations").fill("nine to five")
        press(tab, "Search")
        expect(tab.locator("#conversations summary")).to_contain_text(["bo"])
        expect(tab.locator("#conversations summary")).to_have_count(1)


def test_an_error_in_an_edited_file_is_shown_until_it_is_mended(start, bot):
    tab = start()
    write_bot(bot, {"b.aiml": aiml({"TEA": "<b>Hot"})})
    chat(tab, "tea")
    tab.get_by_text("1 problem in the bot").click()
    expect(tab.locator("#problem-list")).to_contain_text("b.aiml:")
    write_bot(bot, {"b.aiml": aiml({"TEA": "Hot"})})
    chat(tab, "tea")
    expect(tab.locator("#problems")).to_be_hidden()


def test_a_double_click_acts_once_and_typing_outlasts_a_reload(start):
    tab = start(["zebra", "yak\u202e"])
    expect(tab.locator("#group-list")).to_contain_text("yak\ufffd")
    tab.get_by_role("button", name="File under none").first.dblclick(delay=100)
    tab.get_by_label("Message").fill("quiz")
    tab.get_by_role("button", name="Send").dblclick()
    expect(tab.locator(".reply")).to_have_text(["Ready?"])
    expect(tab.get_by_label("Message")).to_have_value("")
    press(tab, "Start again")
    press(tab, "Bring it back")
    tab.get_by_label("Message").fill("yes")
    press(tab, "Write an answer")
    tab.get_by_role("textbox", name="Answer").fill("Half typed")
    tab.reload()
    expect(tab.get_by_role("textbox", name="Answer")).to_have_value("Half typed")
    tab.keyboard.press("Escape")
    expect(tab.locator("#status")).to_contain_text("Discarded")
    press(tab, "Send")
    expect(tab.locator(".reply")).to_have_text(["Ready?", "Wrong road."])
    expect(tab.locator("#status")).to_have_text("")
    expect(tab.locator("#unsaved")).to_have_text("1")


TEXT = st.text('ab<>&"-!#', min_size=1, max_size=8)
BY_HAND = """<!-- <category><pattern>a</pattern><template>Off.</template></category> -->
<topic name="T"><category><pattern>a</pattern><template>In a topic.</template></category></topic>
<category><pattern>b</pattern><template><b>Bold.</b></template></category>
"""


@given(st.lists(st.builds(Entry, TEXT, st.sampled_from(["answer", "reduce"]), TEXT, that=TEXT)))
def test_entries_are_read_back_and_removed_without_a_trace(tmp_path_factory, entries):
    empty = RuleFile(tmp_path_factory.getbasetemp()).read().replace("</aiml>", f"{BY_HAND}</aiml>")
    entries = list({entry.pattern: entry for entry in entries}.values())
    written = revised(empty, entries, lambda entry: entry.pattern)
    assert entries_in(written) == entries
    removals = [Entry(entry.pattern, "answer", removed=True) for entry in entries]
    assert revised(written, removals, lambda entry: entry.pattern) == empty
