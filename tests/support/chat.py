"""A small bot with a memory, and the moves of a visitor to the chat page."""

from playwright.sync_api import expect

from support.bots import aiml, write_bot

RULES = {
    "HELLO": "Hi there.",
    "CALL ME *": "<srai>MY NAME IS <star/></srai>",
    "MY NAME IS *": 'Hello, <set name="name"><star/></set>.',
    "WHO AM I": '<condition name="name"><li value="*">You are <get name="name"/>.</li>'
    "<li>A stranger.</li></condition>",
    "SAY *": "<star/>",
    "LOOP": "<srai>LOOP</srai>",
    "*": "Pardon?",
}


def write_namer(folder, name="namer"):
    return write_bot(folder / name, {"rules.aiml": aiml(RULES)})


def send(page, text):
    box = page.get_by_role("textbox", name="Your message")
    box.fill(text)
    box.press("Enter")


def last_reply(page):
    return page.locator(".turn").last.locator(".bot .bubble")


def converse(page, text, reply):
    send(page, text)
    expect(page.locator(".turn").last.locator(".visitor .bubble")).to_have_text(text)
    expect(last_reply(page)).to_have_text(reply)


def bubbles(page):
    return page.locator(".bubble:visible")


def double_click(button):
    """Two clicks 120 ms apart, on whatever has its label by then. The page times them itself."""
    button.evaluate(
        """async (button) => {
            const root = button.getRootNode();
            button.click();
            await new Promise((done) => setTimeout(done, 120));
            const buttons = [...root.querySelectorAll("button")];
            buttons.findLast((each) => each.textContent === button.textContent)?.click();
        }"""
    )


def write_site(folder, server, name="index", attributes=""):
    (folder / f"{name}.html").write_text(
        '<!doctype html><meta name="viewport" content="width=device-width">'
        "<style>* { font-size: 40px; color: red }</style>"
        f'<script src="{server.url}/widget.js" {attributes} async></script>'
        "<button class=launcher>The site's own</button>"
    )


def launcher(page):
    return page.get_by_role("button", name="Chat", exact=True)
