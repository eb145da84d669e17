"""The `start` event, and what the widget lets its site do, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.bots import aiml, write_bot
from support.browser import browser, page, site  # noqa: F401
from support.chat import bubbles, converse, launcher, write_site
from support.server import serving

# ruff: noqa: F811

START = '<event name="start"/>'
SETTINGS = """greeting = "Fixed."
[defaults]
plan = "basic"
[public]
predicates = ["plan"]
events = ["basket", "quiet"]
"""
RULES = {
    START: 'Welcome, <get name="plan"/>. <reply>Plan</reply>',
    '<event name="basket"/>': 'A <get name="plan"/> basket?',
    '<event name="quiet"/>': "<oob><ping/></oob>",
    '<event name="private"/>': "Secret.",
    "PLAN": '<get name="plan"/>',
}
WIDGET = "document.querySelector('dinah-chat')"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("events")
    bots = [
        write_bot(folder / name, {"rules.aiml": aiml(rules), "bot.toml": SETTINGS})
        for name, rules in [("shop", RULES), ("mute", RULES | {START: "<think/>"})]
    ]
    with site(folder) as address, serving(folder, *bots, "--cors", address) as server:
        write_site(folder, server, "index", """data-predicates='{"plan": "gold"}'""")
        yield server.url, address


def as_a_stranger(route):
    """The server trusts loopback, but not what a proxy has forwarded."""
    route.continue_(headers=route.request.headers | {"X-Forwarded-For": "203.0.113.7"})


def events_raised(page):
    raised = []

    def note(request):
        if request.method == "POST" and (event := request.post_data_json.get("event")):
            raised.append(event)

    page.on("request", note)
    return raised


def test_start_greets_each_conversation_once(served, page):
    raised = events_raised(page)
    page.goto(served[0])
    expect(bubbles(page)).to_have_text(["Welcome, basic. Plan"])
    page.reload()
    page.get_by_role("button", name="Plan").click()
    expect(bubbles(page)).to_have_text(["Welcome, basic. Plan", "Plan", "basic"])
    assert raised == ["start"]
    page.get_by_role("button", name="New conversation").click()
    expect(bubbles(page)).to_have_text(["Welcome, basic. Plan"])
    assert raised == ["start", "start"]


def test_a_page_opened_with_an_input_shows_its_reply(served, page):
    page.goto(f"{served[0]}/?input=Plan")
    converse(page, "Plan?", "basic")
    expect(bubbles(page)).to_have_text(["Fixed.", "Plan", "basic", "Plan?", "basic"])


@pytest.mark.parametrize("bot", ["mute", "shop"])
def test_the_fixed_greeting_stands_in_for_an_empty_or_lost_one(served, page, bot):
    raised = events_raised(page)
    if bot == "shop":
        page.route("**/chat", lambda route: route.abort(), times=1)
    page.goto(f"{served[0]}/?bot={bot}")
    expect(bubbles(page)).to_have_text(["Fixed."])
    page.reload()
    converse(page, "Plan", "basic")
    expect(bubbles(page)).to_have_text(["Fixed.", "Plan", "basic"])
    assert raised == ["start"]


def test_a_site_sets_predicates_and_raises_events(served, page):
    raised = events_raised(page)
    page.route("**/chat", as_a_stranger)
    page.add_init_script("addEventListener('dinah:ready', (event) => (ready = event.target))")
    page.goto(served[1])
    launcher(page).wait_for()
    assert raised == []
    page.evaluate("ready.open()")
    expect(bubbles(page)).to_have_text(["Welcome, gold. Plan"])
    page.evaluate(f"{WIDGET}.setPredicates({{ plan: 'silver' }})")
    assert page.evaluate(f"{WIDGET}.raise('basket')")["reply"] == "A silver basket?"
    assert page.evaluate(f"{WIDGET}.raise('quiet')")["actions"][0]["name"] == "ping"
    expect(bubbles(page)).to_have_text(["Welcome, gold. Plan", "A silver basket?"])
    page.get_by_role("button", name="New conversation").click()
    expect(bubbles(page)).to_have_text(["Welcome, silver. Plan"])


def test_what_is_not_public_is_refused_and_the_chat_goes_on(served, page):
    page.goto(served[1])
    launcher(page).wait_for()
    assert "not public" in page.evaluate(f"{WIDGET}.raise('private').catch(String)")
    launcher(page).click()
    expect(bubbles(page)).to_have_text(["Welcome, gold. Plan"])
    with page.expect_console_message(lambda said: '"admin" is not among' in said.text):
        page.evaluate(f"{WIDGET}.setPredicates({{ admin: 'yes', plan: 'tin' }})")
    with page.expect_request("**/chat") as sent:
        converse(page, "Plan", "tin")
    assert sent.value.post_data_json["predicates"] == {"plan": "tin"}
    page.evaluate(f"{WIDGET}.setPredicates({{ plan: ['no', 'text'] }})")
    converse(page, "Plan?", "tin")
