"""The chat page in Chromium, on the whole chain."""

import json

import pytest
from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.chat import bubbles, converse, double_click, last_reply, send
from support.front import BOT, Front, ScriptedNode

# ruff: noqa: F811

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def test_a_conversation_outlasts_a_reload_and_uses_nothing_from_outside(server, page):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(server.url)
    expect(page.get_by_text("You are talking to a program")).to_be_visible()
    converse(page, "Call me Ottoline", "Hello, Ottoline.")
    page.reload()
    expect(page.get_by_role("log").locator(".bubble")).to_have_text(
        ["Call me Ottoline", "Hello, Ottoline."]
    )
    converse(page, "Who am I?", "You are Ottoline.")
    assert all(address.startswith(server.url) for address in addresses)


def test_visitors_at_one_address_stay_apart(server, page, browser):
    page.goto(server.url)
    converse(page, "Call me Ann", "Hello, Ann.")
    with browser.new_context() as context:
        neighbour = context.new_page()
        neighbour.goto(server.url)
        converse(neighbour, "Who am I?", "A stranger.")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".turn")).to_have_count(0)
    converse(page, "Who am I?", "A stranger.")


def test_show_the_rules_by_keyboard(server, page):
    page.goto(server.url)
    expect(page.get_by_role("textbox")).to_be_focused()
    converse(page, "Call me Ann", "Hello, Ann.")
    steps = page.get_by_role("list", name="The rules behind this reply").get_by_role("listitem")
    expect(steps.locator("code")).to_have_text(["CALL ME *", "MY NAME IS *"])
    expect(steps.locator(".source")).to_have_text(["rules.aiml:3", "rules.aiml:4"])
    expect(steps.first.locator("dd")).to_have_text(["CALL ME ANN", "Ann"])
    switch = page.get_by_role("switch", name="Show the rules")
    switch.press("Space")
    expect(steps).to_have_count(0)
    page.reload()
    expect(switch).not_to_be_checked()
    switch.press("Space")
    expect(steps).to_have_count(2)


def test_what_a_visitor_types_stays_text(server, page):
    page.goto(server.url)
    send(page, f"Say {MARKUP}")
    expect(last_reply(page)).to_contain_text("bold")
    page.reload()
    expect(page.locator(".visitor .bubble")).to_have_text(f"Say {MARKUP}")
    expect(page.get_by_role("log").locator("img, b")).to_have_count(0)


def test_a_lost_reply_can_be_fetched_again_without_a_second_turn(server, page):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.goto(server.url)
    page.route("**/chat", lose_the_reply, times=1)
    send(page, "Say once only")
    expect(page.get_by_text("the server cannot be reached")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Try again").click()
    expect(last_reply(page)).to_have_text("once only")
    assert [record.input for record in server.log()].count("Say once only") == 1


def test_a_message_that_is_too_long_is_kept_for_editing(server, page):
    page.goto(server.url)
    send(page, "é" * 5000)
    expect(page.get_by_role("alert")).to_contain_text("too long")
    expect(page.get_by_role("textbox")).to_have_value("é" * 5000)
    page.get_by_role("textbox").fill("é")
    expect(page.locator(".problem")).to_be_empty()


def test_unsent_text_outlasts_a_reload(server, page):
    page.goto(server.url)
    box = page.get_by_role("textbox")
    box.fill("Hello")
    page.reload()
    expect(box).to_have_value("Hello")
    page.get_by_role("button", name="Send").dblclick()
    expect(bubbles(page)).to_have_text(["Hello", "Hi there."])
    page.reload()
    expect(bubbles(page)).to_have_count(2)
    expect(box).to_have_value("")


def test_a_retried_message_keeps_its_place(server, page):
    page.goto(server.url)
    page.route("**/chat", lambda route: route.abort(), times=2)
    send(page, "Say A")
    send(page, "Say B")
    retry = page.get_by_role("button", name="Try again")
    expect(retry).to_have_count(2)
    double_click(retry.first)
    expect(bubbles(page)).to_have_text(["Say A", "A", "Say B"])
    page.reload()
    expect(bubbles(page)).to_have_text(["Say A", "A", "Say B"])
    expect(retry).to_have_count(1)


def test_a_second_tab_keeps_up(server, page):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(server.url)
    page.route("**/chat", lambda route: route.abort(), times=1)
    send(page, "Call me Ann")
    other.get_by_role("button", name="Try again").click()
    converse(other, "Who am I?", "You are Ann.")
    expect(bubbles(page)).to_have_text(["Call me Ann", "Hello, Ann.", "Who am I?", "You are Ann."])
    expect(page.locator(".failed")).to_have_count(0)
    other.get_by_role("button", name="New conversation").click()
    expect(bubbles(page)).to_have_count(0)
    converse(page, "Who am I?", "A stranger.")


def test_a_new_conversation_is_no_erasure_and_can_be_undone(server, page):
    page.goto(server.url)
    converse(page, "Call me Ann", "Hello, Ann.")
    restart = page.get_by_role("button", name="New conversation")
    restart.click()
    restart.click()
    note = page.get_by_text("not erased")
    expect(note).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(note).to_be_hidden()
    converse(page, "Who am I?", "You are Ann.")
    expect(page.locator(".turn")).to_have_count(2)
    restart.click()
    converse(page, "Who am I?", "A stranger.")
    expect(note).to_be_hidden()


def test_it_says_when_the_first_turns_are_gone(server, page):
    turns = [{"request": f"{n}", "label": "a", "answer": {"reply": "b"}} for n in range(100)]
    stored = json.dumps({"version": 1, "token": "t" * 32, "turns": turns, "switches": {}})
    note = page.get_by_text("Earlier messages are not shown")
    page.goto(server.url)
    page.evaluate("item => localStorage.setItem(...item)", [f"dinah {server.url}/ namer", stored])
    page.reload()
    converse(page, "Hello", "Hi there.")
    expect(note).to_be_hidden()
    page.reload()
    expect(note).to_be_visible()


def test_it_says_so_without_javascript_too(server, browser):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(server.url)
        for letter in "abc":
            expect(tab.get_by_text("Earlier messages are not shown")).to_be_hidden()
            converse(tab, f"Say {letter * 5000}", letter * 5000)
        expect(tab.get_by_text("Earlier messages are not shown")).to_be_visible()


def test_visitors_read_nothing_that_is_meant_for_operators(page):
    failure = {"error": {"code": "internal", "message": "see the log"}}
    with ScriptedNode(lambda frame: failure) as node:
        with Front(node.address) as front:
            page.goto(front.url)
            send(page, "Hello")
            expect(page.locator(".failed")).to_have_text("Something went wrong. Try again")
            page.goto(f"{front.url}/?bot=nobody")
            expect(page.locator("p").first).to_have_text("There is no chat at this address.")
        with Front(node.address, api_keys={"secret": "shop"}) as front:
            refused = front.visitor.get("/", {"Accept": "text/html"}).text
            assert "needs a password" in refused and "Bearer" not in refused


@pytest.mark.parametrize(("width", "height"), [(320, 560), (640, 320), (360, 300)])
def test_the_header_leaves_a_phone_to_the_conversation(page, width, height):
    with ScriptedNode() as node, Front(node.address) as front:
        node.bots = [BOT | {"name": f"b{n}", "title": "A very long title " * 4} for n in range(9)]
        page.set_viewport_size({"width": width, "height": height})
        page.goto(front.url)
        converse(page, "Hello", "Hello")
        assert page.locator(".scroller").bounding_box()["y"] < height / 4
        expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)


def test_it_works_without_javascript(server, browser):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(f"{server.url}/?bot=other")
        converse(tab, "Call me Noscript", "Hello, Noscript.")
        tab.reload()
        converse(tab, MARKUP, "Pardon?")
        converse(tab, "Who am I?", "You are Noscript.")
        expect(tab.locator(".turn")).to_have_count(3)
    turns = [record for record in server.log() if record.input == "Call me Noscript"]
    assert [(turn.bot, turn.client[:4]) for turn in turns] == [("other", "web:")]


def test_it_works_without_storage(server, page):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw 1 } })")
    page.goto(server.url)
    converse(page, "Call me Ann", "Hello, Ann.")
    converse(page, "Who am I?", "You are Ann.")


@pytest.mark.parametrize(("version", "reply"), [(1, "You are Old."), (2, "A stranger.")])
def test_stored_conversations_keep_their_format(server, page, version, reply):
    token, key = "0123456789abcdef0123456789abcdef", f"dinah {server.url}/ namer"
    server.visitor().say("Call me Old", token=token)
    turn = {"request": "r", "text": "a", "label": "a", "answer": {"reply": "b", "fallback": False}}
    stored = json.dumps({"version": version, "token": token, "turns": [turn], "switches": {}})
    page.goto(server.url)
    page.evaluate("([key, value]) => localStorage.setItem(key, value)", [key, stored])
    page.reload()
    converse(page, "Who am I?", reply)
    expect(page.locator(".turn")).to_have_count(2 if version == 1 else 1)
    assert (page.evaluate("key => localStorage.getItem(key)", key) == stored) == (version == 2)


def test_it_fits_a_phone_in_light_and_dark(server, page):
    page.set_viewport_size({"width": 320, "height": 560})
    page.goto(server.url)
    for n in range(5):
        converse(page, f"Say {'w' * 60}{n}", f"{'w' * 60}{n}")
    expect(last_reply(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)
    assert page.locator(".scroller").evaluate("node => node.scrollWidth <= node.clientWidth")
    expect(page.locator(".chat")).to_have_css("background-color", "rgb(255, 253, 248)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".chat")).to_have_css("background-color", "rgb(23, 30, 29)")
