import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinah.servers.client import Answer
from dinah.tools.connect.network import Postbacks, after_name, utf16_length
from dinah.tools.connect.posts import Button, Post, chosen, fit, read_posts, spell_out, split
from support.bots import load

URL = "https://shop.example/a"


@pytest.mark.parametrize(
    ("template", "posts"),
    [
        ("1 &lt; 2 &amp;amp; <b>so</b><br/>on", [Post("1 < 2 &amp; so\non")]),
        (
            "A<split/>B<delay><seconds>2</seconds></delay>C",
            [Post("A"), Post("B"), Post("C", delay=2)],
        ),
        (f'<a href="{URL}">{URL}</a>, <a>bare</a>', [Post(f"{URL}, bare")]),
        (f"<link><text>Here</text><url>{URL}</url></link>.", [Post(f"Here ({URL}).")]),
        (f'<img src="{URL}"/><video>{URL}</video>', [Post(picture=URL), Post(URL)]),
        ("Do:<ul><li>a</li><li>b</li></ul>Done", [Post("Do:\n- a\n- b\nDone")]),
        ("<button><text>Ring</text><url>tel:1</url></button>", [Post("Ring (tel:1)")]),
        (
            "<olist><item>Tea <button>More</button></item><item>Cake</item></olist>",
            [Post("1. Tea\n2. Cake", buttons=[Button("More", "More")])],
        ),
        (
            f"<carousel><card><image>{URL}</image><title>Pot</title><subtitle>Blue</subtitle>"
            f"<button><text>Buy</text><url>{URL}</url></button></card></carousel>",
            [Post(picture=URL), Post("Pot\nBlue", buttons=[Button("Buy", url=URL)])],
        ),
    ],
)
def test_markup_becomes_posts(tmp_path, template, posts):
    reply = load(tmp_path, {"HI": template}).respond("hi")
    answer = Answer(1, reply.text, html=reply.html, media=reply.media)
    assert [post for post in read_posts(answer) if post != Post()] == posts


def test_control_characters_never_reach_a_network():
    assert read_posts(Answer(1, "a\rQUIT\x00\x01\x03b")) == [Post("a QUIT   b")]


@given(
    st.text("ab \né😀"),
    st.integers(4, 20),
    st.sampled_from([len, utf16_length, lambda text: len(text.encode())]),
)
def test_a_split_fits_and_loses_only_spaces(text, limit, size):
    parts = list(split(text, limit, size))
    assert all(0 < size(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    if all(size(word) <= limit for word in text.split()):
        assert " ".join(parts).split() == text.split()


def test_buttons_past_the_limit_go_in_further_posts():
    a, b, c = (Button(each, each) for each in "abc")
    posts = fit(Post("first\nto be", buttons=[a, b, c]), 8, len, 2)
    assert posts == [Post("first"), Post("to be", buttons=[a, b]), Post(buttons=[c])]


def test_choices_are_numbered_through_a_reply_and_a_label_outranks_a_number():
    choices = []
    spell_out(Post(buttons=[Button("2", "two people")]), choices)
    second = spell_out(Post("Or", buttons=[Button("Map", url=URL), Button("Six", "six")]), choices)
    assert second == Post(f"Or\nMap ({URL})\n2. Six")
    typed = ["1.", "2", " SIX", "3"]
    assert [chosen(text, choices) for text in typed] == ["two people", "two people", "six", "3"]


@given(st.text("a=#é😀"), st.integers(0, 99))
def test_any_postback_fits_a_button(postback, number):
    postbacks = Postbacks(32)
    data = postbacks.pack(number, postback)
    assert len(data.encode()) <= 32 and postbacks.unpack(data) == postback


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Helper: hi", "hi"),
        ("helper,hi", "hi"),
        ("helper:shop.example is down", "shop.example is down"),
        ("@helper hi", "hi"),
        ("@helper:test: hi", "hi"),
        ("@helper:elsewhere hi", None),
        ("helper is down", None),
        ("helpers: hi", None),
        ("ask helper: hi", None),
    ],
)
def test_being_addressed_by_name(text, rest):
    assert after_name(text, ["@helper:test", "helper"]) == rest
