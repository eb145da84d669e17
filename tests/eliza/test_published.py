"""Scripts under the names and in the notations that they are published in."""

import pytest

from dinah.interpreter import Bot
from dinah.interpreter.engine import Engine
from support.bots import talk, write_bot

HAYDEN = """initial: Welcome to the garden.
final: Mind the gate.
quit: bye now
pre: i've i have
post: my your
post: you I
synon: pest slugs snails
key: xnone
  decomp: *
    reasmb: Keep digging.
    reasmb: And then?
key: my
  decomp: $ * my *
    reasmb: Back to your (2).
  decomp: * my roses *
    reasmb: Prune them.
key: have 3
  decomp: * i have* @pest *
    reasmb: (3) in (4)? Note: use tape.
    reasmb: goto weeds
key: weeds 1
  decomp: *
    reasmb: Pull them up.
"""
WEIZENBAUM = (
    "; a garden\n(WELCOME)\nSTART\n(WEEDS\n  ((0)\n    (PULL THEM UP)))\n(NONE ((0) (DIG)))"
)


@pytest.mark.parametrize("name", ["doctor.txt", "script", "eliza.script", "garden.eliza"])
@pytest.mark.parametrize(
    ("script", "reply"), [(HAYDEN, "Pull them up."), (WEIZENBAUM, "PULL THEM UP")]
)
def test_a_script_is_told_by_its_look(tmp_path, name, script, reply):
    write_bot(
        tmp_path, {name: script, "notes.txt": "Weeds.\nThey grow.\nSee\n((0) (A))\ndecomp: *"}
    )
    assert talk(Bot.load(tmp_path), "weeds") == talk(Bot.load(tmp_path / name), "weeds") == [reply]
    engine = Engine.load(tmp_path)
    assert (engine.lint(), {rule.file for rule in engine.brain.rules()}) == ([], {name})


def test_haydens_notation(tmp_path):
    bot = Bot.load(write_bot(tmp_path, {"doctor.txt": HAYDEN}))
    conversation = [
        ("Hello", "Keep digging.", True),
        (
            "Well, weeds: I’ve SNAILS my friend! Weeds.",
            "snails in your friend? Note: use tape.",
            False,
        ),
        ("I have some slugs", "Pull them up.", False),
        ("Look at my roses", "Prune them.", False),
        ("Hm", "Back to your roses.", True),
        ("My shed", "Back to your shed.", True),
        ("Hm", "And then?", True),
        ("Bye now!", "Mind the gate.", False),
    ]
    replies = [(said, bot.respond(said)) for said, *_ in conversation]
    assert [(said, reply.text, reply.fallback) for said, reply in replies] == conversation
    assert Engine.load(tmp_path).settings.greeting == "Welcome to the garden."


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("@pest", "@pets", 18, "no synon: line has 'pets'"),
        ("(4)?", "(5)?", 19, "uses part 5, but its pattern has 4"),
        ("goto weeds", "goto weed", 20, "leads to no key; did you mean weeds?"),
        ("key: my", "keys: my", 12, "did you mean key?"),
        ("have 3", "have three", 17, "expected one word and perhaps a rank"),
    ],
)
def test_a_fault_in_haydens_notation_costs_only_its_rule(tmp_path, old, new, line, message):
    write_bot(tmp_path, {"doctor.txt": HAYDEN.replace(old, new)})
    first = Engine.load(tmp_path).lint()[0]
    assert (first.line, message in first.message) == (line, True)
    assert talk(Bot.load(tmp_path), "weeds", "hm") == ["Pull them up.", "Keep digging."]


def test_links_without_end_get_the_safe_reply(tmp_path):
    write_bot(tmp_path, {"doctor.txt": HAYDEN.replace("Pull them up.", "goto weeds")})
    assert "too much" in Bot.load(tmp_path).respond("weeds").text
