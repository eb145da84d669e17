"""Rich media, the trailer, the eye and the voice, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.bots import aiml, write_bot
from support.browser import browser, page  # noqa: F401
from support.chat import bubbles, converse, double_click, last_reply, send, write_namer
from support.front import BOT, Front, ScriptedNode
from support.server import serving

# ruff: noqa: F811

CARD = (
    "<card><image>assets/icon.svg</image><title>{0}</title><subtitle>Fresh</subtitle>"
    "<button><text>Buy {0}</text><postback>ECHO {0}</postback></button></card>"
)
RULES = {
    "MENU": f"<carousel>{CARD.format('tea')}{CARD.format('jam')}</carousel>",
    "PARTS": "One<split/>Two<delay><seconds>1</seconds></delay>Three "
    "<reply><text>More</text><postback>MENU</postback></reply>",
    "LINKS": "<link><text>Docs</text><url>https://example.org/docs</url></link>"
    "<button><text>Shop</text><url>https://example.org/shop</url></button>"
    "<olist><item>first</item><item>second</item></olist><video>clip.mp4</video>",
    "HTML": '<b onclick="alert(1)" style="color: red">Bold</b><script>alert(1)</script> '
    '<a href="javascript:alert(1)">link</a>',
    "STEPS": "<list><item>Read <link><text>the guide</text><url>/g</url></link> before you "
    '<b>pour</b> <a href="/t">tea</a></item></list>',
    "ORDER *": "Ordered. <button><text>Order</text><postback>ORDER <star/></postback></button>",
    "WAIT": "Wait.<delay>30</delay>" * 3 + "Done.",
    "ECHO *": "<i>Got</i> <star/>",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    files = {
        "rules.aiml": aiml(RULES),
        "bot.toml": 'greeting = "Welcome <in>."',
    }
    with serving(folder, write_bot(folder / "shop", files), write_namer(folder)) as server:
        yield server


def test_a_cards_button_shows_its_label_and_sends_its_postback(server, page):
    page.goto(server.url)
    send(page, "Menu")
    expect(page.locator(".carousel .card strong")).to_have_text(["tea", "jam"])
    expect(page.locator(".card img").first).to_have_js_property("complete", True)
    page.reload()
    page.get_by_role("button", name="Buy jam").click()
    expect(page.locator(".visitor .bubble").last).to_have_text("Buy jam")
    expect(last_reply(page)).to_have_text("Got jam")


def test_split_and_delay_make_bubbles(server, page):
    page.goto(server.url)
    converse(page, "Parts", ["One", "Two", "Three More"])


def test_links_lists_and_video(server, page):
    page.goto(server.url)
    send(page, "Links")
    for name in ("Docs", "Shop"):
        link = last_reply(page).get_by_role("link", name=name)
        expect(link).to_have_attribute("href", f"https://example.org/{name.lower()}")
    expect(last_reply(page).locator("ol li")).to_have_text(["first", "second"])
    expect(last_reply(page).locator("video")).to_have_attribute("src", f"{server.url}/clip.mp4")


def test_an_item_shows_as_it_was_written(server, page):
    page.goto(server.url)
    converse(page, "Steps", "Read the guide before you pour tea")
    expect(last_reply(page).locator("li > :is(a, b)")).to_have_text(["the guide", "pour", "tea"])


def test_two_taps_place_one_order(server, page):
    page.goto(server.url)
    converse(page, "Order scones", "Ordered. Order")
    order = page.get_by_role("button", name="Order").last
    double_click(order)
    converse(page, "Echo that", "Got that")
    assert [record.input for record in server.log()].count("ORDER scones") == 1
    order.click()
    expect(page.locator(".turn")).to_have_count(4)


def test_a_button_pressed_again_while_the_server_is_slow_is_one_order(server, page):
    page.goto(server.url)
    converse(page, "Order buns", "Ordered. Order")
    held = []
    page.route("**/chat", lambda route: held.append(route), times=1)
    for _ in range(2):
        page.get_by_role("button", name="Order").click()
    held[0].continue_()
    converse(page, "Echo that", "Got that")
    assert [record.input for record in server.log()].count("ORDER buns") == 1


def test_a_delay_holds_up_neither_the_next_message_nor_the_next_conversation(server, page):
    page.goto(server.url)
    converse(page, "Wait", "Wait.")
    converse(page, "Echo on", "Got on")
    expect(page.get_by_text("Done.")).to_be_visible()
    converse(page, "Wait", "Wait.")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".typing")).to_be_hidden()
    converse(page, "Echo anew", "Got anew")
    expect(bubbles(page)).to_have_text(["Welcome <in>.", "Echo anew", "Got anew"])


def test_suggestions_stand_below_their_question(page):
    wordings = ["Hours?", "How do I renew a book that someone else has asked for in the meantime?"]
    media = [{"type": "button", "text": text, "postback": text} for text in wordings]
    html = 'Did you mean…<span data-media="0"></span><span data-media="1"></span>'
    answer = {"reply": "Did you mean…", "html": html, "media": media}
    with ScriptedNode(lambda frame: answer) as node, Front(node.address) as front:
        page.set_viewport_size({"width": 320, "height": 560})
        page.goto(front.url)
        send(page, "Renew")
        first, second = (page.get_by_role("button", name=text).bounding_box() for text in wordings)
        assert first["x"] == second["x"] and second["x"] + second["width"] < 320
        assert first["y"] > last_reply(page).bounding_box()["y"] + first["height"] / 2


def test_only_an_authors_safe_html_is_markup(server, page):
    page.goto(server.url)
    expect(page.locator(".greeting .bubble")).to_have_text("Welcome <in>.")
    send(page, "Html")
    expect(last_reply(page).locator("b")).to_have_text("Bold")
    send(page, "Echo a <u>b</u> c")
    expect(last_reply(page)).to_have_text("Got a <u>b</u> c")
    unsafe = "script, u, [onclick], [href^=javascript]"
    expect(page.locator("main").locator(unsafe)).to_have_count(0)


def test_each_bot_keeps_its_own_conversation(server, page):
    page.goto(server.url)
    converse(page, "Echo this", "Got this")
    page.get_by_role("link", name="namer").click()
    expect(page.get_by_role("heading")).to_have_text("namer")
    expect(page.locator(".turn")).to_have_count(0)
    converse(page, "Hello", "Hi there.")
    page.get_by_role("link", name="shop").click()
    expect(last_reply(page)).to_have_text("Got this")


def test_replies_are_read_aloud_only_when_asked(server, page):
    page.add_init_script("spoken = []; speechSynthesis.speak = ({ text }) => spoken.push(text)")
    page.goto(server.url)
    converse(page, "Echo one", "Got one")
    page.get_by_role("switch", name="Read replies aloud").check()
    converse(page, "Echo two", "Got two")
    assert page.evaluate("spoken") == ["Got two"]
    page.reload()
    converse(page, "Echo three", "Got three")
    assert page.evaluate("spoken") == ["Got three"]


def test_the_eye_adds_up_its_moves(page):
    def move(frame):
        kind, degrees = frame["text"].split()
        return {"reply": "Moved.", "actions": [{"type": kind, "degrees": int(degrees)}]}

    with ScriptedNode(move) as node, Front(node.address) as front:
        page.goto(front.url)
        converse(page, "pan 200", "Moved.")
        expect(page.locator(".iris")).to_have_css("transform", "matrix(1, 0, 0, 1, 9, 0)")
        for text, gaze in [("tilt 10", "up and right"), ("pan -100", "up and left")]:
            converse(page, text, "Moved.")
            expect(page.get_by_role("img")).to_have_accessible_name(f"A robot eye, looking {gaze}")


def test_a_steps_details_are_shown(page):
    step = dict.fromkeys(["input", "pattern", "that", "topic", "file", "language"], "")
    step |= {"line": 1, "depth": 0, "captures": [], "details": {"reply frame": "WHY <2>"}}
    with (
        ScriptedNode(lambda frame: {"reply": "Why?", "trace": [step]}) as node,
        Front(node.address) as front,
    ):
        page.goto(front.url)
        converse(page, "Because", "Why?")
        expect(page.locator(".rules dl > *")).to_have_text(["reply frame", "WHY <2>"])


def test_the_trailer_is_below_the_chat(page):
    with ScriptedNode() as node, Front(node.address) as front:
        node.bots = [BOT | {"trailer_html": "Run by <em>the shop</em>"}]
        page.goto(front.url)
        expect(page.locator("footer em")).to_have_text("the shop")
