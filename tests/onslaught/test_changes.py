import pytest

from support.bots import aiml, category, write_bot
from support.onslaught import findings, write_log
from support.programs import run_dinah

DICE = "<random>" + "".join(f"<li>{number}</li>" for number in range(50)) + "</random>"
OLD = {
    "ROLL *": DICE,
    "HELLO": "Hello.",
    "HI": "<srai>HELLO</srai>",
    "BYE": "Bye.",
    "AGE": '<bot name="age"/>',
    "WHY": "Why not?",
    "*": "Pardon?",
}
FOLLOW_UP = category("YES", "Good.", that="HELLO")


@pytest.fixture
def bots(tmp_path):
    def write(name, rules, age, file):
        categories = [FOLLOW_UP, *(category(*rule) for rule in rules.items())]
        return write_bot(
            tmp_path / name, {file: aiml(categories), "bot.toml": f"properties.age = {age}"}
        )

    new = {"NEWS": "None.", **OLD, "HELLO": "Welcome.", "ROLL 7": "<srai>ROLL ON</srai>"}
    del new["BYE"]
    return write("new", new, 2, "moved.aiml"), write("old", OLD, 1, "a.aiml")


def test_changed_turns_are_grouped_by_cause(bots, tmp_path):
    lines = ["hi", "yes", "", "hello", "", "news", "", "bye", "", "age", "", "why"]
    found = findings(bots[0], write_log(tmp_path, lines), "--against", bots[1], "--conversations")
    causes = {
        (group["kind"], group["rule"] and group["rule"]["pattern"]): [
            (turn["text"], turn["effect"]) for turn in group["turns"]
        ]
        for group in found["changes"]
    }
    assert causes == {
        ("edited", "HELLO"): [("hello", "changed"), ("hi", "changed")],
        ("earlier", None): [("yes", "lost")],
        ("added", "NEWS"): [("news", "gained")],
        ("removed", "BYE"): [("bye", "lost")],
        ("other", None): [("age", "changed")],
    }
    assert (found["changed"], found["fallbacks"], found["old_fallbacks"]) == (6, 2, 1)


def test_chance_and_moved_rules_make_no_noise(bots, tmp_path):
    log = write_log(tmp_path, [f"roll {number}" for number in range(200)])
    assert findings(bots[0], log, "--against", bots[1], "--fail-on-change")["changed"] == 0


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--max-fallback", "25%"], 0),
        (["--max-fallback", "0.25"], 0),
        (["--max-fallback", "24"], 1),
        (["--max-fallback", "0"], 1),
        (["--max-fallback", "nan"], 2),
        (["--fail-on-change"], 2),
    ],
)
def test_exit_codes(bots, tmp_path, flags, status):
    log = write_log(tmp_path, ["hi", "hi", "why", "zorb"])
    assert run_dinah("onslaught", bots[0], log, *flags).returncode == status


def test_a_change_fails_and_is_still_reported(bots, tmp_path):
    log = write_log(tmp_path, ["hi"])
    done = run_dinah("onslaught", bots[0], log, "--against", bots[1], "--fail-on-change")
    assert done.returncode == 1
    assert done.stderr.endswith("Error: the reply changed in 1 of 1 turns\n")
    assert "- Hello." in done.stdout
    assert "+ Welcome." in done.stdout


def test_an_empty_log_passes_no_gate(bots, tmp_path):
    done = run_dinah("onslaught", bots[0], write_log(tmp_path, []), "--max-fallback", "50%")
    assert done.returncode == 1
    assert "nothing was checked" in done.stderr
