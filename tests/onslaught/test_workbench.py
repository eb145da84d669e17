import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from dinah.interpreter import Bot
from support.bots import aiml, write_bot
from support.browser import browser, page  # noqa: F401
from support.onslaught import MUSEUM, POOL, POOL_FILES, QUESTIONS, write_log
from support.programs import run_dinah
from support.workbench import OWN_FILE, post, press, say, workbench

RULE = {"pattern": "WIFI", "kind": "answer", "text": "None here."}
# Format 1, which every later release must add to.
EARLIER_FILE = """\
<aiml version="2.0">
<!-- dinah workbench, format 1. You may edit this. -->
<category><pattern>BY HAND</pattern><template>Kept.</template></category>
<!-- rejected draft: ^ TICKET ^ -->
</aiml>
"""


@pytest.fixture
def bot(tmp_path):
    return shutil.copytree(MUSEUM, tmp_path / "museum")


@pytest.fixture
def tab(page, bot):  # noqa: F811
    with workbench(bot) as address:
        page.goto(address)
        yield page


def test_from_an_unanswered_input_to_a_saved_rule(tab, bot):
    answer = "Yes, by the <b>exit</b> & the stairs."
    expect(tab.locator("#summary")).to_contain_text("61 unanswered")
    press(tab.get_by_role("listitem").filter(has_text="Is there a gift shop?"), "Write an answer")
    tab.get_by_label("Pattern").fill("^ GIFT SHOP ^")
    tab.get_by_role("textbox", name="Answer").fill(answer)
    press(tab, "Add rule")
    expect(tab.get_by_role("dialog")).to_be_hidden()
    say(tab, "any gift shop here?")
    expect(tab.locator(".reply")).to_have_text(answer)

    press(tab, "Changes 1")
    expect(tab.locator("#diff")).to_contain_text("6 newly answered. Fallbacks go from 61 to 55.")
    expect(tab.locator("#diff")).to_contain_text("No other reply changes.")
    assert not (bot / OWN_FILE).exists()
    press(tab, "Save")
    expect(tab.locator("#summary")).to_contain_text("55 unanswered")

    assert Bot.load(bot).respond("Is there a gift shop?").text == answer
    others = {path.name: path.read_bytes() for path in bot.iterdir() if path.name != OWN_FILE}
    assert others == {path.name: path.read_bytes() for path in MUSEUM.iterdir()}
    assert run_dinah("verify", bot).returncode == 0


def test_drafts_are_accepted_edited_and_rejected(tab, bot):
    press(tab, "Drafts")
    press(tab, "Draft rules")
    drafts = tab.locator("#draft-list li")
    for pattern, action in [("^ DOG ^", "Accept"), ("^ TOUR ^", "Reject"), ("^ EAT ^", "Edit")]:
        press(drafts.filter(has_text=pattern), action)
        if action == "Edit":
            tab.get_by_label("Pattern").fill("^ HUNGRY ^")
            press(tab, "Add rule")
        expect(drafts.filter(has_text=pattern)).to_have_count(0)
    press(tab, "Changes 3")
    expect(tab.locator("#diff")).to_contain_text("“can we eat there” misses its rule.")
    press(tab, "Save")
    expect(tab.locator("#status")).to_contain_text("Saved")
    saved = Bot.load(bot)
    fallbacks = [saved.respond(text).fallback for text in ("my dog", "so hungry", "a tour", "eat")]
    assert fallbacks == [False, False, True, True]
    assert run_dinah("verify", bot).returncode == 0


def test_one_click_files_an_input_under_an_entry_or_under_none(page, tmp_path):  # noqa: F811
    bot = write_bot(tmp_path / "pool", POOL_FILES)
    puppy, lockers = "can I bring my puppy", "are there lockers at the station"
    with workbench(bot, write_log(tmp_path, [puppy, lockers])) as address:
        page.goto(address)
        press(page.locator(".choice", has_text="guide dogs"), "File under")
        expect(page.locator("#group-list")).not_to_contain_text(puppy)
        press(page, "By meaning")
        press(page.locator("#meaning-list li", has_text=lockers), "File under none")
        press(page, "Changes 2")
        press(page, "Save")
        expect(page.locator("#status")).to_contain_text("Saved")
    saved = Bot.load(bot)
    assert saved.respond(puppy).text == POOL["Are dogs allowed?"]
    assert saved.respond(lockers).fallback
    assert not saved.respond("do you have lockers").fallback


def test_the_trace_and_why_a_rule_did_not_fire(tab):
    say(tab, "When do you open?")
    expect(tab.locator("#trace code")).to_have_text(
        ["WHEN DO YOU OPEN", "WHAT ARE YOUR OPENING HOURS"]
    )
    tab.get_by_label("Why did this rule not fire?").fill("there a ca")
    press(tab, "Ask")
    tab.locator("#why-answer").get_by_role("button", name="IS THERE A CAFE").click()
    expect(tab.locator("#why-answer")).to_contain_text("the rule needs 'IS THERE A CAFE'")
    expect(tab.locator("#why-answer")).to_contain_text("WHEN DO YOU OPEN (visit.aiml:6) answered")


def test_a_conversation_is_found_and_downloaded_as_a_test(tab, bot):
    press(tab, "Conversations")
    tab.get_by_label("Search conversations").fill("umbrella")
    press(tab, "Search")
    expect(tab.locator("#conversations summary")).to_have_count(1)
    tab.locator("#conversations summary").click()
    expect(tab.locator("#conversations details")).to_contain_text("I lost my umbrella")
    with tab.expect_download() as download:
        press(tab, "Download as a test")
    assert run_dinah("verify", bot, download.value.path()).stdout.startswith("1 passed")


def test_guards_and_bad_requests(bot):
    with workbench(bot) as address:
        assert urlsplit(address).hostname == "127.0.0.1"
        assert post(address, "overview")[0] == 200
        assert post(address, "overview", {"Authorization": ""})[0] == 401
        assert post(address, "save", {"Authorization": "Bearer guess"})[0] == 401
        assert post(address, "overview", {"Host": "elsewhere.example"})[0] == 403
        assert post(address, "say", text=5)[0] == 400
        assert "longer than the limit" in post(address, "say", text="x" * 9000)[1]["error"]
        assert (
            "cannot be used"
            in post(address, "add", rules=[RULE | {"pattern": "a " * 300}])[1]["error"]
        )
        assert post(address, "changes")[1]["result"]["pending"] == []
    assert not (bot / OWN_FILE).exists()


def test_the_diff_shows_harm(bot):
    with workbench(bot) as address:
        post(address, "add", rules=[{"pattern": "HELLO", "kind": "reduce", "text": "zorb"}])
        diff = post(address, "diff")[1]["result"]
    assert (diff["gained"], diff["lost"]) == (0, 30)


def test_an_earlier_file_is_kept_and_its_rejections_hold(bot):
    (bot / OWN_FILE).write_text(EARLIER_FILE)
    with workbench(bot) as address:
        drafts = post(address, "drafts", precision=0.8)[1]["result"]["rules"]
        post(address, "add", rules=[RULE])
        post(address, "save")
    assert {"^ TICKET ^", "^ DOG ^"} & {draft["pattern"] for draft in drafts} == {"^ DOG ^"}
    assert Bot.load(bot).respond("By hand. Wifi?").text == "Kept. None here."


@pytest.mark.parametrize(
    ("content", "message"),
    [("<aiml/>", "not written by the workbench"), (EARLIER_FILE.replace("t 1", "t 2"), "upgrade")],
)
def test_a_file_that_is_not_ours_is_left_alone(bot, content, message):
    (bot / OWN_FILE).write_text(content)
    assert message in run_dinah("workbench", bot, QUESTIONS).stderr


def test_a_bot_that_is_one_file_offers_a_download_instead(bot):
    with workbench(bot / "chat.aiml") as address:
        post(address, "add", rules=[RULE])
        assert "Download the rules instead" in post(address, "save")[1]["error"]
        assert "<template>None here.</template>" in post(address, "download")[1]["result"]


def test_only_a_note_of_trouble_looks_like_a_warning(page, bot):  # noqa: F811
    (bot / "notes.alice").write_text("^SEEK\n-->\n+~search('heron') + +~unix('id') +\n\nA heron.")
    with workbench(bot) as address:
        page.goto(address)
        say(page, "seek")
        expect(page.locator("#trace .faint", has_text="search for")).to_have_count(1)
        expect(page.locator("#trace .warning")).to_contain_text(["refused"])
        expect(page.locator("#trace .warning")).to_have_count(1)


@pytest.mark.parametrize(
    "files",
    [
        {"a.xml": aiml({"PARKING": "Behind us."}), "b.xml": aiml({"HELLO": "Hi."})},
        {"rules.txt": aiml({"PARKING": "Behind us."})},
        {"prose.txt": "Parking? Behind us.\n\nTea is free.\n"},
    ],
    ids=["xml files", "one file of any name", "prose"],
)
def test_saving_leaves_the_other_rules_on(tmp_path, files):
    bot = write_bot(tmp_path / "bot", files)
    with workbench(bot) as address:
        assert post(address, "add", rules=[RULE])[0] == post(address, "save")[0] == 200
    saved = Bot.load(bot)
    assert saved.respond("parking").text.endswith("Behind us.")
    assert saved.respond("wifi").text == "None here."
