import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from support.bots import talk
from support.programs import run_dinah


@pytest.fixture(scope="module")
def alice():
    return Bot.load("alice", seed=1)


def test_alice_remembers_a_name(alice):
    assert "Ottoline" in talk(alice, "Call me Ottoline", "What is my name?", client="ann")[1]
    assert "Ottoline" not in alice.respond("What is my name?", "bob").text


def test_alice_knows_where_she_is_from(alice):
    assert "Bethlehem" in alice.respond("Where were you born?").text


def test_all_of_alice_is_read_and_every_property_she_uses_is_set():
    assert Engine.load("alice").brain.rule_count == 98_794
    result = run_dinah("lint", "alice")
    assert result.returncode == 0
    assert "property" not in result.stdout
    assert len(result.stdout.splitlines()) <= 24


def test_alice_has_something_to_talk_about(alice):
    for question in ("What do you want to talk about?", "What do you like to talk about?"):
        reply = alice.respond(question, client=question)
        assert (reply.text.startswith("Let's talk about"), reply.fallback) == (True, False)


@pytest.mark.parametrize(
    ("text", "fallback"), [("It did", True), ("Another one", True), ("So, how old are you?", False)]
)
def test_alices_stock_deflections_are_fallbacks(alice, text, fallback):
    assert alice.respond(text, client=text).fallback is fallback
