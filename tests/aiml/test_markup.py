import pytest

from dinah.interpreter.markup.rendering import sanitize_html
from support.bots import category, load, talk

LINK = 'target="_blank" rel="noopener noreferrer"'


def reply_to(folder, template, text="go"):
    return load(folder, {"*": template}).respond(text)


@pytest.mark.parametrize(
    ("template", "text", "html"),
    [
        ("no markup &lt;b&gt;", "no markup <b>", None),
        ("a <b>b &amp; c</b> <html:br/> d", "a b & c\nd", "a <b>b &amp; c</b> <br> d"),
        ("<ul><li>a</li> <html:li>b</html:li></ul>", "a\nb", "<ul><li>a</li> <li>b</li></ul>"),
        (
            '<a href="/x?a=1&amp;b" onclick="x()">go</a>',
            "go",
            f'<a href="/x?a=1&amp;b" {LINK}>go</a>',
        ),
        ('<a href=" Java&#9;Script:x()" style="y">go</a>', "go", "<a>go</a>"),
        ('<img src="data:x" onerror="x()" alt="&quot;"/>', "", '<img alt="&quot;">'),
        ("a<script>x()</script><style>y</style>", "a", None),
        ('<think><set name="x">a<br/><b>b</b></set></think><get name="x"/>', "a\nb", None),
    ],
)
def test_html_is_kept_sanitized_and_out_of_the_text(tmp_path, template, text, html):
    reply = reply_to(tmp_path, template)
    assert (reply.text, reply.html) == (text, html)


def test_what_a_client_types_is_never_markup(tmp_path):
    typed = "a <i>b</i> \ufdd0html:u\ufdd3 c"
    reply = reply_to(tmp_path, "<b><star/></b>", typed)
    assert reply.html == "<b>a &lt;i&gt;b&lt;/i&gt; html:u c</b>"


BUTTON = {"type": "button", "text": "Yes", "postback": "say yes"}
BUTTON_XML = "<button><text>Yes</text><postback>say yes</postback></button>"
CARD = {"type": "card", "image": "/a.png", "title": "T", "subtitle": "S", "buttons": [BUTTON]}
CARD_XML = f"<card><image>/a.png</image><title>T</title><subtitle>S</subtitle>{BUTTON_XML}</card>"
ITEMS = [{"text": "go", "media": []}, {"text": "b", "media": [BUTTON]}]
ITEMS_XML = f"<item><star/></item><item>b{BUTTON_XML}</item>"


@pytest.mark.parametrize(
    ("template", "media", "text"),
    [
        (BUTTON_XML, BUTTON, "[Yes]"),
        (
            '<button text="Map" url="/m"/>',
            {"type": "button", "text": "Map", "url": "/m"},
            "[Map (/m)]",
        ),
        ("<reply>No</reply>", {"type": "reply", "text": "No", "postback": "No"}, "[No]"),
        (
            "<link><text>L</text><url>/<star/></url></link>",
            {"type": "link", "text": "L", "url": "/go"},
            "L (/go)",
        ),
        (
            "<link><text>L</text><url>javascript:x()</url></link>",
            {"type": "link", "text": "L", "url": ""},
            "L",
        ),
        ("<image>/a.png</image>", {"type": "image", "url": "/a.png"}, "/a.png"),
        ("<video>/a.mp4</video>", {"type": "video", "url": "/a.mp4"}, "/a.mp4"),
        (CARD_XML, CARD, "T\nS\n[Yes]"),
        (
            f"<carousel>{CARD_XML * 2}</carousel>",
            {"type": "carousel", "cards": [CARD] * 2},
            "T\nS\n[Yes]\nT\nS\n[Yes]",
        ),
        ("<delay><seconds>2</seconds></delay>", {"type": "delay", "seconds": 2}, ""),
        ("<delay>1e9</delay>", {"type": "delay", "seconds": 30}, ""),
        ("<split/>", {"type": "split"}, ""),
        (f"<list>{ITEMS_XML}</list>", {"type": "list", "items": ITEMS}, "- go\n- b [Yes]"),
        (f"<olist>{ITEMS_XML}</olist>", {"type": "olist", "items": ITEMS}, "1. go\n2. b [Yes]"),
    ],
)
def test_rich_media(tmp_path, template, media, text):
    reply = reply_to(tmp_path, template)
    assert (reply.media, reply.text, reply.html) == ([media], text, '<span data-media="0"></span>')


GUIDE = {"type": "link", "text": "the guide", "url": "/g"}
GUIDE_XML = "<link><text>the guide</text><url>/g</url></link>"
PLACE = '<span data-media="0"></span>'


@pytest.mark.parametrize(
    ("content", "text", "item"),
    [
        (
            f"Read {GUIDE_XML} first",
            "- Read the guide (/g) first",
            {"text": "Read the guide first", "media": [GUIDE], "html": f"Read {PLACE} first"},
        ),
        (
            f"{BUTTON_XML} or no",
            "- [Yes] or no",
            {"text": "or no", "media": [BUTTON], "html": f"{PLACE} or no"},
        ),
        (
            '<b>a</b> &lt; <a href="/b">b</a>',
            "- a < b",
            {"text": "a < b", "media": [], "html": f'<b>a</b> &lt; <a href="/b" {LINK}>b</a>'},
        ),
    ],
)
def test_an_item_is_as_it_was_written(tmp_path, content, text, item):
    reply = reply_to(tmp_path, f"<list><item>{content}</item></list>")
    assert (reply.text, reply.media[0]["items"]) == (text, [item])


@pytest.mark.parametrize(
    ("address", "typed", "url"),
    [
        ("/s?q=<star/>&amp;n=1", "é &x=1/5%#b", "/s?q=%C3%A9%20%26x%3D1%2F5%25%23b&n=1"),
        ("/<lowercase><star/></lowercase>", "A/B", "/a%2Fb"),
        ("/<random><li>a/<star/></li></random>", "b/c", "/a/b%2Fc"),
        ('<think><set name="q"><star/></set></think>/<get name="q"/>', "a&b", "/a%26b"),
        ("<star/>", "https://example.org/a?b=c", "https://example.org/a?b=c"),
        ("mailto:<star/>", "a+b@example.org", "mailto:a+b@example.org"),
    ],
)
@pytest.mark.parametrize("form", ["<link><url>{}</url></link>", "<image>{}</image>"])
def test_a_clients_text_is_encoded_in_an_address(tmp_path, form, address, typed, url):
    assert reply_to(tmp_path, form.format(address), typed).media[0]["url"] == url


def test_lists_nest_deeply(tmp_path):
    reply = reply_to(tmp_path, "<list><item>a" * 19 + "</item></list>" * 19)
    assert reply.text == "\n".join(["- a"] * 19)


def test_a_link_in_a_cards_text_is_spelled_out(tmp_path):
    reply = reply_to(tmp_path, f"<card><subtitle>See {GUIDE_XML}.</subtitle></card>")
    assert reply.media[0]["subtitle"] == "See the guide (/g)."


def test_buttons_are_no_part_of_the_that(tmp_path):
    rules = [category("ASK", f"Tea? {BUTTON_XML}"), category("SAY YES", "Poured", that="TEA")]
    assert talk(load(tmp_path, rules), "ask", "say yes") == ["Tea? [Yes]", "Poured"]


def test_out_of_band_actions_pass_through_reductions_and_stay_out_of_the_text(tmp_path):
    oob = '<oob><sms via="x"><to><star/></to><map>Oz</map></sms></oob>'
    rules = {
        "TEXT *": f"Sent.{oob}",
        "PING": "<srai>text Ann</srai><think><oob><no/></oob></think>",
    }
    reply = load(tmp_path, rules).respond("ping")
    parts = [
        {"name": name, "text": text, "attributes": {}, "children": []}
        for name, text in (("to", "Ann"), ("map", "Oz"))
    ]
    assert reply.text == "Sent."
    assert reply.actions == [
        {"type": "oob", "name": "sms", "text": "", "attributes": {"via": "x"}, "children": parts}
    ]


def test_loose_html_comes_out_balanced():
    assert sanitize_html("<P class=x>a &amp; <b>b</p></i><script>x</script><![x") == (
        "<p>a &amp; <b>b</b></p>&lt;![x"
    )
