"""The widget on other origins, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.bots import aiml, write_bot
from support.browser import browser, page, site  # noqa: F401
from support.chat import converse, double_click, last_reply, launcher, send, write_namer, write_site
from support.server import serving

# ruff: noqa: F811

PHONE = {"width": 360, "height": 640}
UNAVAILABLE = "The chat is not available. Please try again later."
LIBRARY = {
    "rules.aiml": aiml(
        {
            "MAP": '<a href="a">a</a><link><text>b</text><url>/b</url></link><img src="c.png"/>'
            '<list><item><a href="d">d</a></item></list><image>e.png</image>'
        }
    ),
    "trailer.html": '<a href="f">f</a>',
    "bot.toml": '[page]\ncolour = "#fc0"\npicture = "logo.svg"',
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    bots = write_namer(folder), write_namer(folder, "other"), write_bot(folder / "library", LIBRARY)
    with (
        site(folder) as listed,
        site(folder) as unlisted,
        serving(folder, *bots, "--cors", listed) as server,
    ):
        write_site(folder, server, "index", 'data-bot="other"')
        write_site(folder, server, "open", "data-open")
        write_site(folder, server, "library", 'data-bot="library" data-open')
        write_site(folder, server, "mistaken", 'data-bot="nobody"')
        yield server, listed, unlisted


def test_it_works_from_a_listed_origin(sites, page):
    server, listed, _ = sites
    page.goto(listed)
    page.evaluate("document.addEventListener('dinah:reply', (e) => window.heard = e.detail)")
    launcher(page).click()
    expect(page.get_by_role("textbox")).to_be_focused()
    converse(page, "Call me Widget", "Hello, Widget.")
    assert page.evaluate("[heard.bot, heard.reply]") == ["other", "Hello, Widget."]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher(page)).to_be_focused()

    page.reload()
    launcher(page).click()
    converse(page, "Who am I?", "You are Widget.")
    expect(page.locator(".turn")).to_have_count(2)
    turns = [record for record in server.log() if record.input == "Call me Widget"]
    assert [(turn.bot, turn.client[:4]) for turn in turns] == [("other", "web:")]
    expect(page.locator(".bubble").first).to_have_css("font-size", "16px")
    expect(page.get_by_text("The site's own")).to_have_css("color", "rgb(255, 0, 0)")


def test_it_is_refused_from_an_origin_that_is_not_listed(sites, page):
    server, _, unlisted = sites
    page.goto(unlisted)
    with page.expect_console_message(lambda said: f"{unlisted} is not on its CORS" in said.text):
        launcher(page).click()
    expect(page.get_by_role("alert")).to_have_text(UNAVAILABLE)
    expect(page.get_by_role("textbox")).to_have_count(0)
    for method in ("GET", "POST"):
        page.evaluate(
            "([url, method]) => fetch(url, { method, mode: 'no-cors' }).catch(() => {})",
            [f"{server.url}/chat?input=Unlisted", method],
        )
    assert "Unlisted" not in [record.input for record in server.log()]


def test_a_wrong_bot_is_explained_only_in_the_console(sites, page):
    page.goto(f"{sites[1]}/mistaken.html")
    with page.expect_console_message(lambda said: "there is no such bot" in said.text):
        launcher(page).click()
    expect(page.get_by_role("alert")).to_have_text(UNAVAILABLE)


def test_a_double_click_opens_it(sites, page):
    page.goto(sites[1])
    launcher(page).wait_for()
    double_click(launcher(page))
    expect(page.get_by_role("textbox")).to_be_focused()


def test_on_a_phone_it_keeps_the_focus_until_escape(sites, page):
    page.goto(sites[1])
    launcher(page).click()
    expect(page.get_by_role("textbox")).to_be_focused()
    page.set_viewport_size(PHONE)
    expect(page.locator(":modal")).to_be_visible()
    expect(page.get_by_role("textbox")).to_be_focused()
    for key in ["Tab"] * 9 + ["Shift+Tab"] * 9:
        page.keyboard.press(key)
        assert page.locator("dialog :focus").count() == 1
    page.evaluate("document.querySelector('dinah-chat').shadowRoot.activeElement.blur()")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")
    page.get_by_text("The site's own").click()


def test_once_closed_it_does_not_open_by_itself_again(sites, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{sites[1]}/open.html")
    page.get_by_role("button", name="Close the chat").click()
    page.reload()
    expect(launcher(page)).to_be_visible()
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")


def test_typing_does_not_reach_the_site(sites, page):
    page.goto(f"{sites[1]}/open.html")
    box = page.get_by_role("textbox")
    box.wait_for()
    expect(box).not_to_be_focused()
    page.evaluate(
        """heard = [];
        for (const type of ["keydown", "keypress", "keyup", "input"])
          for (const capture of [false, true])
            if (type !== "input" || !capture)
              document.addEventListener(type, (event) => heard.push(event.key), capture)"""
    )
    box.press_sequentially("Hello\n")
    expect(last_reply(page)).to_have_text("Hi there.")
    page.get_by_text("The site's own").press("x")
    assert set(page.evaluate("heard")) == {"x"}


def test_relative_addresses_are_the_same_as_on_the_page(sites, page):
    server, listed, _ = sites
    for address in (f"{server.url}/?bot=library", f"{listed}/library.html"):
        page.goto(address)
        send(page, "Map")
        found = page.locator(":is(.bubble, footer) :is(a, img)")
        expect(found).to_have_count(6)
        assert found.evaluate_all("all => all.map((each) => each.href ?? each.src)") == [
            f"{server.url}/{name}" for name in ("a", "b", "c.png", "d", "e.png", "f")
        ]


def test_it_has_the_bots_colour_and_picture(sites, page):
    page.goto(f"{sites[1]}/library.html")
    expect(launcher(page)).to_have_css("background-color", "rgb(255, 204, 0)")
    for picture in (launcher(page).locator("img"), page.locator(".picture")):
        expect(picture).to_have_js_property("naturalWidth", 7)
