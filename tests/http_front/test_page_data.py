"""The control "Your data", on the chat page and in the widget, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from support.bots import aiml, write_bot
from support.browser import browser, page, site  # noqa: F401
from support.chat import RULES, bubbles, converse, double_click, send, write_site
from support.disk import bytes_under
from support.server import serving

# ruff: noqa: F811


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def kept(page):
    return page.get_by_role("region", name="What is kept")


def erase(page):
    button(page, "Erase my data…").click()
    button(page, "Erase").click()


def test_it_covers_every_conversation_bot_and_tab(server, page):
    other = page.context.new_page()
    other.goto(f"{server.url}/?bot=other&input=Call+me+Hushlink")
    converse(other, "Call me Hushother", "Hello, Hushother.")
    page.goto(server.url)
    converse(page, "<b>Hushfirst</b>", "Pardon?")
    button(page, "New conversation").click()
    expect(page.get_by_text("was not erased: it is still under “Your data”")).to_be_visible()
    converse(page, "Call me Hushsecond", "Hello, Hushsecond.")
    page.reload()
    button(page, "Your data").click()
    for text in ("Hushlink", "Hushother", "<b>Hushfirst</b>", "Hushsecond"):
        expect(kept(page)).to_contain_text(text)

    erasures = []
    page.on("request", lambda request: "/erase" in request.url and erasures.append(request))
    button(page, "Erase my data…").click()
    expect(button(page, "Keep it")).to_be_focused()
    button(page, "Keep it").click()
    button(page, "Erase my data…").click()
    expect(page.locator(".resting")).to_have_count(0)
    assert not erasures
    double_click(button(page, "Erase"))
    expect(page.get_by_text("Your data has been erased.")).to_be_visible()
    assert len(erasures) == 1
    assert b"Hush" not in bytes_under(server.data)
    stored = page.evaluate("JSON.stringify(localStorage)")
    tokens = erasures[0].post_data_json["token"].split(",")
    assert not any(text in stored for text in ["Hush", *tokens])
    for tab in (page, other):
        expect(bubbles(tab)).to_have_count(0)
        assert "Hush" not in tab.content()
    button(page, "Your data").click()
    expect(kept(page)).to_contain_text("Nothing is kept about you.")
    button(page, "Back").click()
    converse(page, "Who am I?", "A stranger.")
    expect(page.get_by_text("Your data has been erased.")).to_be_hidden()


def test_a_failed_erasure_says_so_and_can_be_repeated(server, page):
    page.goto(server.url)
    converse(page, "Call me Quietword", "Hello, Quietword.")
    page.route("**/data/erase", lambda route: route.abort(), times=1)
    button(page, "Your data").click()
    erase(page)
    expect(page.get_by_text("may not have been erased")).to_be_visible()
    erase(page)
    expect(page.get_by_text("Your data has been erased.")).to_be_visible()
    assert b"Quietword" not in bytes_under(server.data)


def test_more_tokens_than_one_request_holds(server, page):
    used = [f"{number:032}" for number in range(101)]
    server.visitor().say("Call me Lastword", token=used[-1])
    state = {"version": 1, "token": "t" * 32, "turns": [], "switches": {}, "used": used}
    page.goto(server.url)
    item = [f"dinah {server.url}/ namer", json.dumps(state)]
    page.evaluate("item => localStorage.setItem(...item)", item)
    button(page, "Your data").click()
    expect(kept(page)).to_contain_text("Lastword")


@pytest.fixture
def widget(tmp_path, page):
    """Its bot has a greeting, and its server erases but does not show."""
    rules = aiml(RULES | {'<event name="start"/>': "Welcome."})
    bot = write_bot(tmp_path / "greeter", {"rules.aiml": rules})
    flags = "--visitor-data", "erase", "--workers", 1, "--pumps", 1
    with site(tmp_path) as origin, serving(tmp_path, bot, "--cors", origin, *flags) as server:
        write_site(tmp_path, server, "index", "data-open")
        page.goto(origin)
        yield server


def test_the_widget_erases_a_turn_that_was_on_its_way_and_stores_no_new_greeting(widget, page):
    expect(bubbles(page)).to_have_text(["Welcome."])
    held = []
    page.route("**/chat", lambda route: held.append(route))
    send(page, "Call me Hushword")
    button(page, "Your data").click()
    erase(page)
    expect(page.get_by_text("Erasing…")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_text("Your data has been erased.")).to_be_visible()
    expect(page.get_by_role("textbox")).to_be_focused()
    expect(page.locator(".turn")).to_have_count(0)
    assert (widget.log(), len(held)) == ([], 1)
    assert b"Hushword" not in bytes_under(widget.data)
