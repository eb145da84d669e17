import re

import pytest

from support.bots import write_bot
from support.programs import run_dinah
from support.scripts import paragraphs

RULES = {
    "^MY NAME IS": "Hello, +~setname(star2()) +.",
    "^WHAT IS MY NAME": "You are +~getpred('YNI', get_ip(), 'a stranger') +.",
    "^VERSE": "One<br>Two",
}


@pytest.fixture
def judge(tmp_path):
    bot = write_bot(tmp_path / "polly", {"a.alice": paragraphs(RULES)})
    file = tmp_path / "transcript.txt"

    def run(typed):
        done = run_dinah("judge", bot, "--transcript", file, stdin=typed)
        assert done.returncode == 0, done.stderr
        text = re.sub(r"\[\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\]", "[DATE]", file.read_text("utf-8"))
        return done, re.sub(r"\[\d\d:\d\d:\d\d\]", "[T]", text).splitlines()

    return run


def test_two_judges_share_no_memory(judge):
    question = "What is\nmy name?\n\n"
    done, transcript = judge(
        f"@@04\n\nMy name is Ann\n\n@@T\n\n@@07\n{question}@@T\n@@04\n{question}"
    )
    assert transcript == [
        "Program: polly (Dinah)",
        "Start at: [DATE]",
        "***JUDGE04***",
        "PROGRAM[T] Welcome, judge 4.",
        "JUDGE04[T] My name is Ann",
        "PROGRAM[T] Hello, Ann.",
        "***JUDGE07***",
        "PROGRAM[T] Welcome, judge 7.",
        "JUDGE07[T] What is",
        "JUDGE07[T] my name?",
        "PROGRAM[T] You are a stranger.",
        "***JUDGE04***",
        "PROGRAM[T] Welcome, judge 4.",
        "JUDGE04[T] What is",
        "JUDGE04[T] my name?",
        "PROGRAM[T] You are Ann.",
    ]
    assert done.stdout.splitlines()[:6] == ["+", "Welcome, judge 4.", ">", "Hello, Ann.", ">", "?"]


def test_set_up_is_judge_00_and_a_second_run_appends(judge):
    _, first = judge("verse\r\n")
    assert first[2:] == ["***JUDGE00***", "JUDGE00[T] verse", "PROGRAM[T] One", "PROGRAM[T] Two"]
    assert judge("")[1] == [*first, "", *first[:2]]


def test_mistakes_are_explained_and_the_contest_goes_on(judge):
    done, transcript = judge(
        f"@@T\nhello\n@@00\n@@100\n@@01\n{'a' * 9000}\n\nmy name is \x1b[2J\n\n"
    )
    for message in ("Nobody is signed in", "no judge 00", "no judge 100", "longer than the limit"):
        assert message in done.stderr
    assert transcript[2] == "***JUDGE01***"
    assert transcript[-1].startswith("PROGRAM[T] Hello,")
    assert "\x1b" not in done.stdout + "".join(transcript)


def test_a_transcript_that_cannot_be_written_is_one_clear_error(tmp_path):
    done = run_dinah("judge", "eliza", "--transcript", tmp_path / "missing" / "t.txt")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and "t.txt" in done.stderr
