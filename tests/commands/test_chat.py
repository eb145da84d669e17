import os
import pty
import select
import subprocess
import sys

import pytest

from dinah.tools.cli import dinah
from support.bots import aiml, write_bot
from support.programs import DINAH, run_dinah

RULES = {
    "CALL ME *": '<set name="name"><star/></set>',
    "WHO": '[<get name="name"/>]',
    "LINES": "one<br/>two",
    "RUN *": "<system>echo <star/></system>",
    "*": "heard <star/>",
}


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path / "bot", {"main.aiml": aiml(RULES)})


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_normalize_is_a_line_filter(codec):
    result = run_dinah("normalize", stdin="I'm here, OK?\r\n\r\nCafé. Non".encode(codec))
    assert result.stdout.decode() == "I AM HERE OK\n\nCAFÉ NON\n"


def test_piped_input_gets_one_line_for_each_line_and_nothing_else(bot):
    result = run_dinah("chat", bot, "--trace", stdin=b"lines\n\n" + b"x" * 9000 + b"\ncaf\xe9")
    lines = result.stdout.decode().splitlines()
    assert (len(lines), lines[:2], lines[3]) == (4, ["one two", "heard"], "heard café")
    assert "LINES -> LINES  (main.aiml:4)" in result.stderr.decode()
    assert "line 3: the input is longer than the limit" in result.stderr.decode()


def test_chat_remembers_only_with_a_data_folder(bot, tmp_path):
    for options, expected in (([], "[]\n"), (["--data", "kept"], "[Ann]\n")):
        run_dinah("chat", bot, *options, stdin="call me Ann\n", cwd=tmp_path)
        assert run_dinah("chat", bot, *options, stdin="who\n", cwd=tmp_path).stdout == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot", "kept"]


def test_a_command_runs_only_when_listed(bot):
    assert run_dinah("chat", bot, stdin="run a; b\n").stdout == "\n"
    assert run_dinah("chat", bot, "--allow-command", "echo", stdin="run a; b\n").stdout == "a; b\n"


def test_a_terminal_has_line_editing_and_history(bot):
    terminal, child_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_end)
    environment = os.environ | {"TERM": "xterm"}

    def read_until(*texts):
        seen = b""
        for text in texts:
            while text not in seen:
                assert select.select([terminal], [], [], 60)[0], seen
                seen += os.read(terminal, 4096)
            seen = seen.partition(text)[2]

    with subprocess.Popen([*DINAH, "chat", bot], env=environment, **streams) as process:
        try:
            read_until(b"you> ")
            os.write(terminal, b"tea\n")
            read_until(b"heard tea", b"you> ")
            os.write(terminal, b"\x1b[A\x01green \n")  # Up, then to the start of the line.
            read_until(b"heard green tea", b"you> ")
            os.write(terminal, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(terminal)
            os.close(child_end)


def test_a_lost_rule_is_mentioned_beside_the_replies(bot):
    result = run_dinah("chat", write_bot(bot, {"bad.aiml": aiml({"A": "<b>"})}), stdin="tea\n")
    assert result.stdout == "heard tea\n"
    assert result.stderr.startswith("bad.aiml:2: error:")


def test_a_missing_bot_is_one_message(tmp_path):
    result = run_dinah("chat", tmp_path / "nowhere")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "there is no bot at" in result.stderr


@pytest.mark.parametrize("name", dinah.list_commands(None))
def test_every_command_has_help_with_an_example(name):
    command = dinah.get_command(None, name)
    for each in (command, *getattr(command, "commands", {}).values()):
        assert f"dinah {name}" in f"{each.help}{each.epilog}"


def test_every_command_loads_without_posix_modules():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'termios', 'uvloop']));"
        "from dinah.tools.cli import main; main()"
    )
    listing = subprocess.check_output([sys.executable, "-P", "-c", script, "--help"], text=True)
    assert all(name in listing for name in dinah.list_commands(None))
