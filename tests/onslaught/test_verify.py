import json

import pytest

from support.bots import aiml, category, write_bot
from support.onslaught import log_turns
from support.programs import run_dinah

RULES = [
    category("I AM *", '<think><set name="name"><star/></set></think>Noted.'),
    category("WHO AM I", 'You are <get name="name"/>.'),
    category("TOSS", "<random><li>Heads.</li><li>Tails.</li></random>"),
    category("YEAR", '<date format="%Y"/>'),
    category("THE PRICE OF *", "Five pounds."),
    category("_ TEA", "Tea is lovely."),
    category("PLEASE *", "<sr/>"),
    category("*", "Pardon?"),
]
# Format 1, which every later release must read.
PASSING = """\
format: 1
# A comment.
test: Remembers
user: I am Ann
bot: Noted.
user: Who am I?
contains: ann
rule: WHO AM I
user: toss
bot: Heads.
bot: Tails.
time: 2031-05-06 12:00
user: year
bot: 2031

test: Starts afresh
user: who am I
bot: You are .
rule: a.aiml:3
user: zorb
fallback: yes
"""


@pytest.fixture
def verify(tmp_path):
    def verify(tests=None, rules=(), *flags):
        files = {"a.aiml": aiml([*RULES, *rules]), "tests/a.test.txt": tests or ""}
        return run_dinah("verify", write_bot(tmp_path / "desk", files), *flags)

    return verify


def failures(done):
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)["failures"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_passing_tests(verify, codec):
    done = verify(PASSING.replace("\n", "\r\n").encode(codec))
    assert done.stdout == "2 passed, 0 failed (conversations: 2, sample inputs: 0)\n"
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("turn", "problem"),
    [
        ("user: I am Ann\nbot: Noted", 'expected "Noted"'),
        ("user: I am Ann\ncontains: Ann", 'expected a reply that contains "Ann"'),
        ("user: I am Ann\nrule: toss", "expected the rule toss"),
        ("user: I am Ann\nrule: GONE", "the bot has no rule GONE"),
        ("user: I am Ann\nfallback: yes", "expected a fallback"),
        ("user: zorb", "expected an answer, not a fallback"),
    ],
)
def test_each_expectation_can_fail(verify, turn, problem):
    (failure,) = failures(verify(f"test: T\n{turn}", (), "--json"))
    assert (failure["file"], failure["line"], failure["problem"]) == (
        "tests/a.test.txt",
        2,
        problem,
    )
    assert failure["shadowed_by"] is None


@pytest.mark.parametrize("expectation", ["bot: Five pounds.", "rule: THE PRICE OF *"])
def test_a_failing_test_names_the_rule_that_shadows(verify, expectation):
    done = verify(f"user: the price of tea\n{expectation}")
    assert "THE PRICE OF * (a.aiml:6) matches, but is shadowed by _ TEA (a.aiml:7)." in done.stdout


def test_sample_inputs(verify):
    rules = [
        "<!-- #! please open up -->" + category("OPEN *", "Opened."),
        "<!-- #! yes -->" + category("YES", "Good.", that="* READY"),
        "<!-- #! more tea -->" + category("MORE *", "No more."),
        "<!-- #! shut it -->" + category("CLOSE *", "Closed."),
        "<!-- #! twice -->" + category("TWICE", "First."),
        category("TWICE", "Second."),
    ]
    shadowed, unmatched, replaced = failures(verify(None, rules, "--json"))
    assert (shadowed["line"], shadowed["shadowed_by"]["pattern"]) == (12, "_ TEA")
    assert unmatched["shadowed_by"] is None
    assert "the rule needs 'CLOSE *'" in unmatched["reason"]
    assert (replaced["line"], replaced["shadowed_by"]["line"]) == (14, 15)


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("", "nothing to verify"),
        ("user: hi\ncontain: x", "a.test.txt:2: a line must start with"),
        ("bot: hi", "a.test.txt:1: `bot:` must follow a `user:` line"),
        ("test: Empty", "a.test.txt:1: the test has no `user:` line"),
        ("format: 2", "upgrade Dinah"),
    ],
)
def test_a_faulty_test_file(verify, tests, message):
    done = verify(tests)
    assert done.returncode == 1
    assert message in done.stderr


def test_a_logged_conversation_becomes_a_test(verify, tmp_path):
    turns = [
        ("other", "toss", "Heads."),
        ("secret", "I am\nAnn", "Noted."),
        ("secret", "toss", "Tails."),
        ("secret", "zorb", "Pardon?"),
        ("secret", "who am I", "You are Ann."),
    ]
    log_turns(tmp_path / "data", turns)
    record = ["--data", tmp_path / "data", "--record"]
    test = verify(None, (), *record, "secret").stdout
    assert test == verify(None, (), *record, "last").stdout
    assert "secret" not in test
    assert "user: toss\nrule: TOSS\n" in test
    assert verify(test).returncode == 0
    (failure,) = failures(verify(test, [category("WHO AM I", "Nobody.")], "--json"))
    assert failure["problem"] == 'expected "You are Ann."'
    assert "the latest are other, secret" in verify(None, (), *record, "nobody").stderr


def test_sample_inputs_in_chatl(tmp_path):
    script = """\
topic: ~BOATS (boat)
#! Is it fast?
?: (fast) Very. Do you sail?
#! yes
a: (yes) Good for you.
#! Is it fast and cheap?
?: (cheap) No boat is.
"""
    done = run_dinah("verify", write_bot(tmp_path, {"a.chatl": script}), "--json")
    (failure,) = failures(done)
    assert (failure["line"], failure["shadowed_by"]["line"]) == (7, 3)
