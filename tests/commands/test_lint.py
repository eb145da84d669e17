import json

from support.bots import aiml, category, write_bot
from support.programs import run_dinah

FAULTS = [
    (category("A", "one"), None),
    (category("a", "two"), "duplicate: A replaces the rule at main.aiml:2"),
    (category("_ NOW", "urgent"), None),
    (category("GO NOW", "go"), "GO NOW never fires: _ NOW (main.aiml:4) always wins"),
    (category("* GO *", "sometimes"), None),
    (category("B", "<srai>nowhere</srai>"), "<srai>nowhere</srai> reaches only a catch-all"),
    (category("C", "<srai>d</srai>"), "srai cycle: C -> D -> C"),
    (category("D", "x <srai>c</srai>"), None),
    (category("E", "<random><li><srai>e</srai></li><li>done</li></random>"), None),
    (category("F <set>colour</set>", "f"), "there is no set named 'colour'; did you mean color?"),
    (category("G", '<map name="m">g</map>'), "there is no map named 'm'"),
    (category("H", '<bot name="age"/>'), "there is no property named 'age'"),
    (category(" ", "i"), "the pattern has no words, so it never fires"),
    (category("*", "?"), None),
]


def test_each_kind_of_fault_is_found_at_its_line(tmp_path):
    write_bot(tmp_path, {"main.aiml": aiml([rule for rule, _ in FAULTS]), "color.set": "red"})
    result = run_dinah("lint", tmp_path, "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["rules"]) == (0, len(FAULTS))
    assert [(p["file"], p["line"], p["severity"], p["message"]) for p in report["problems"]] == [
        ("main.aiml", line, "warning", message)
        for line, (_, message) in enumerate(FAULTS, 2)
        if message
    ]
    assert run_dinah("lint", tmp_path, "--strict").returncode == 1


def test_an_error_reads_like_a_compilers_and_fails(tmp_path):
    write_bot(tmp_path / "bot", {"main.aiml": aiml({"A": "<b>", "B": "b"})})
    result = run_dinah("lint", "bot", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "bot/main.aiml:2: error: <b> from line 2 meets the wrong end tag; the category is skipped",
        "1 rule, 1 error, 0 warnings.",
    ]


def test_a_new_bot_is_clean_and_talks(tmp_path):
    assert run_dinah("new", 'My "bot"', cwd=tmp_path).returncode == 0
    bot = tmp_path / 'My "bot"'
    assert run_dinah("lint", bot, "--strict").returncode == 0
    replies = run_dinah("chat", bot, stdin="What's your name?\nI like sky blue\n").stdout
    assert replies == 'My name is My "bot".\nSky blue is a fine color.\n'
    again = run_dinah("new", bot)
    assert again.returncode == 1
    assert "already exists" in again.stderr
