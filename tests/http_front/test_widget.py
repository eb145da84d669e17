"""The widget on other origins, in Chromium."""

import functools
import http.server
import threading

import pytest
from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.chat import converse, write_namer
from support.server import serving

# ruff: noqa: F811


def serve_folder(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    site.url = f"http://127.0.0.1:{site.server_port}"
    threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
    return site


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    listed, unlisted = serve_folder(folder), serve_folder(folder)
    bots = write_namer(folder), write_namer(folder, "other")
    with listed, unlisted, serving(folder, *bots, "--cors", listed.url) as server:
        (folder / "index.html").write_text(
            "<!doctype html><style>* { font-size: 40px; color: red }</style>"
            f'<script src="{server.url}/widget.js" data-bot="other" async></script>'
            "<button class=launcher>The site's own</button>"
        )
        yield server, listed.url, unlisted.url
        listed.shutdown()
        unlisted.shutdown()


def test_it_works_from_a_listed_origin(sites, page):
    server, listed, _ = sites
    page.goto(listed)
    page.evaluate("document.addEventListener('dinah:reply', (e) => window.heard = e.detail)")
    launcher = page.get_by_role("button", name="Chat", exact=True)
    launcher.click()
    expect(page.get_by_role("textbox")).to_be_focused()
    converse(page, "Call me Widget", "Hello, Widget.")
    assert page.evaluate("[heard.bot, heard.reply]") == ["other", "Hello, Widget."]
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher).to_be_focused()

    page.reload()
    launcher.click()
    converse(page, "Who am I?", "You are Widget.")
    expect(page.locator(".turn")).to_have_count(2)
    assert {(record.bot, record.client[:4]) for record in server.log()} == {("other", "web:")}
    expect(page.locator(".bubble").first).to_have_css("font-size", "16px")
    expect(page.get_by_text("The site's own")).to_have_css("color", "rgb(255, 0, 0)")


def test_it_is_refused_from_an_origin_that_is_not_listed(sites, page):
    server, _, unlisted = sites
    page.goto(unlisted)
    page.get_by_role("button", name="Chat", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text(f"{unlisted} is not on its CORS list")
    expect(page.get_by_role("textbox")).to_have_count(0)
    for method in ("GET", "POST"):
        page.evaluate(
            "([url, method]) => fetch(url, { method, mode: 'no-cors' }).catch(() => {})",
            [f"{server.url}/chat?input=Unlisted", method],
        )
    assert "Unlisted" not in [record.input for record in server.log()]
