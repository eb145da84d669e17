"""A bot's title, colour and picture."""

import base64
import re
import shutil

import pytest
from playwright.sync_api import expect

from dinah.interpreter.engine import Engine
from support.bots import aiml, write_bot
from support.browser import browser, page  # noqa: F401
from support.chat import converse
from support.front import BOT, Front, ScriptedNode
from support.server import serving

# ruff: noqa: F811

LOGO = b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
TITLE = "de Vere's <b>library</b>"


def write_pictured(folder, picture, files=None):
    settings = f"# The picture is ours.\n[page]\npicture = '{picture}'"
    rules = {"rules.aiml": aiml({"HI": "Hello."}), "bot.toml": settings}
    return write_bot(folder, rules | (files or {}))


def test_an_owner_decides_what_stands_in_the_header(tmp_path, page):
    rules = {"rules.aiml": aiml({"HI": "Hello."})}
    bots = (
        write_bot(tmp_path / "titled", rules | {"bot.toml": f'[page]\ntitle = "{TITLE}"'}),
        write_pictured(tmp_path / "pictured", "logo.svg", {"logo.svg": LOGO.ljust(256 * 1024)}),
        write_pictured(tmp_path / "linked", "https://example.org/é b.png"),
        write_bot(
            tmp_path / "sheet",
            {"faq.csv": "question,answer\nHi,Hello.", "bot.toml": '[meaning]\nmodel = "none"'},
        ),
        write_bot(tmp_path / "plain", rules),
    )
    with serving(tmp_path, *bots) as server:
        page.goto(server.url)
        expect(page).to_have_title(TITLE)
        assert page.get_by_role("heading").inner_text() == TITLE
        eye = server.visitor().get("/assets/icon.svg").text
        for name in ("titled", "sheet", "plain", "pictured"):
            page.goto(f"{server.url}/?bot={name}")
            converse(page, "Hi", "Hello.")
            expect(page.locator(".eye")).to_have_count(int(name == "plain"))
            icon = page.locator("[rel=icon]").get_attribute("href")
            assert (server.visitor().get(f"/{icon}").text == eye) == (name == "plain")
        expect(page.locator(".picture")).to_have_js_property("naturalWidth", 7)
        moved = server.visitor().get("/assets/picture", bot="linked")
        assert moved.headers["Location"] == "https://example.org/%C3%A9%20b.png"


def test_the_theme_needs_the_key_that_the_page_needs():
    with ScriptedNode() as node, Front(node.address, api_keys={"secret": "shop"}) as front:
        for path in ("/assets/picture", "/assets/theme.css"):
            assert front.visitor.get(path).status == 401
            assert front.visitor.get(path, {"X-API-Key": "secret"}).status == 200


@pytest.mark.parametrize("name", ["art/Café.svg", "./art/Café.svg", "art\\Café.svg"])
def test_the_picture_is_read_from_a_folder_or_a_zip(tmp_path, name):
    folder = write_pictured(tmp_path / "bot", name, {"art/Cafe\u0301.svg": LOGO})
    zips = [
        shutil.make_archive(tmp_path / "flat", "zip", folder),
        shutil.make_archive(tmp_path / "nested", "zip", tmp_path, "bot"),
    ]
    expected = f"data:image/svg+xml;base64,{base64.b64encode(LOGO).decode()}"
    assert [Engine.load(bot).brain.part("picture") for bot in (folder, *zips)] == [expected] * 3
    write_bot(folder, {"art/Cafe\u0301.svg": b"GIF89a"})
    assert Engine.load(folder).brain.part("picture").startswith("data:image/gif;")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("missing.png", "neither a file of this bot"),
        ("../outside.svg", "neither a file of this bot"),
        ("link.svg", "neither a file of this bot"),
        ("rules.aiml", "not a PNG"),
        ("huge.png", "over 256 KiB"),
    ],
)
def test_a_bad_picture_is_reported_and_left_out(tmp_path, name, reason):
    folder = write_pictured(tmp_path / "bot", name, {"huge.png": b"\x89PNG" * 70_000})
    (tmp_path / "outside.svg").write_bytes(LOGO)
    (folder / "link.svg").symlink_to(tmp_path / "outside.svg")
    engine = Engine.load(folder)
    [problem] = engine.problems()
    assert (problem.file, problem.line, engine.brain.part("picture")) == ("bot.toml", 3, "")
    assert reason in problem.message


def luminance(css):
    shares = [int(number) / 255 for number in re.findall(r"\d+", css)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
    return sum(c * weight for c, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


def test_text_can_be_read_on_any_colour(page):
    colours = ["#fff", "#000", "#777", "#FFD400", "#00f", "#e00034"]
    answer = {"reply": "a", "html": '<a href="/a">a</a>'}
    with ScriptedNode(lambda frame: answer) as node, Front(node.address) as front:
        node.bots = [BOT | {"name": f"b{n}", "colour": each} for n, each in enumerate(colours)]
        for bot in node.bots:
            page.goto(f"{front.url}/?bot={bot['name']}")
            converse(page, "Hello", "a")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                for pair in page.locator(".visitor .bubble, .bubble a, [type=submit]").evaluate_all(
                    """all => all.map((each) => [
                        getComputedStyle(each).color,
                        getComputedStyle(each.closest(".bubble, button")).backgroundColor,
                    ])"""
                ):
                    darker, lighter = sorted(map(luminance, pair))
                    assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (bot["colour"], scheme)
        expect(page.locator(".visitor .bubble")).to_have_css("background-color", "rgb(224, 0, 52)")
