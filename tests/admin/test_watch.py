import os
import re
import shlex
import signal
import subprocess

import pytest
from msgspec.structs import replace

from dinah.knowledge.files.dialog import DialogFiles
from dinah.logs.dialog import append_log
from dinah.servers.admin.data import Admin
from dinah.tools.admin.monitor import Monitor
from dinah.tools.admin.screen import draw
from dinah.tools.admin.traffic import Traffic
from support.admin import MARKUP, UNRULY, steers_nothing
from support.dialog import dialog_line
from support.front import wait_for
from support.programs import require_program


def test_rate_and_latency():
    traffic = Traffic()
    turns = [
        replace(dialog_line(1000 + n % 5), duration_ms=n + 1, fallback=n < 25) for n in range(100)
    ]
    traffic.add([replace(dialog_line(900), duration_ms=5000), *turns], now=1005.5)
    assert (traffic.rate(), traffic.turns(), traffic.fallbacks()) == (20, 100, 25)
    assert traffic.percentiles(0.5, 0.95, 0.99, 1) == [50, 95, 99, 100]
    traffic.add([], now=1010)
    assert (traffic.rate(), traffic.turns()) == (0, 100)
    traffic.add([], now=1065)
    assert (traffic.turns(), traffic.percentiles(0.5), len(traffic.latest)) == (0, [], 101)


@pytest.mark.parametrize("size", [(1, 1), (20, 8), (80, 24), (250, 60)])
def test_the_picture_fits_any_window_and_is_only_text(offline, size):
    with Admin(offline.data) as admin:
        monitor = Monitor(offline.data, admin)
        log = DialogFiles(offline.data)
        append_log(log, [replace(dialog_line(0, UNRULY, UNRULY), reply="茶" * 500)] * 100)
        log.close()
        monitor.poll()
    lines = draw(monitor, *size)
    assert len(lines) == size[1] and all(line.cell_len <= size[0] for line in lines)
    assert all(line.plain.isprintable() for line in lines)
    assert size[0] < 250 or MARKUP in lines[-1].plain


def test_it_needs_a_server(offline):
    assert "no server is running" in offline.error("status", "--watch")
    assert "cannot be used with --json" in offline.error("status", "--watch", "--json")


def test_into_a_file_it_prints_plain_pictures(server, operator, tmp_path):
    output = tmp_path / "output"
    server.ask("say earlier", "ann")
    with operator.running(output, "status", "--watch", "--interval", 0.1) as process:
        wait_for(lambda: "say earlier" in output.read_text())
        server.ask("blorp", "bob")
        wait_for(lambda: "Since start  2 turns" in output.read_text())
        wait_for(lambda: re.search(r"bob +blorp +\? Pardon\?", output.read_text()))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert steers_nothing(output.read_text())


@pytest.fixture
def tmux(tmp_path_factory):
    socket = tmp_path_factory.mktemp("tmux") / "socket"
    command = [require_program("tmux"), "-u", "-f", os.devnull, "-S", socket]

    # These would override the size of the window.
    env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}

    def run(*arguments):
        done = subprocess.run([*command, *arguments], capture_output=True, env=env)
        return done.stdout.decode()

    yield run
    run("kill-server")


@pytest.mark.parametrize("operator", ["files"], indirect=True)
def test_on_a_terminal(server, operator, tmux):
    def screen_shows(pattern):
        wait_for(lambda: re.search(pattern, tmux("capture-pane", "-p")))

    watch = shlex.join(operator.command("status", "--watch", "--interval", 0.1))
    review = shlex.join(operator.command("review"))
    script = f"echo before; {watch}; echo status $?; stty -a | grep -c -- -icanon; {review}; read x"
    tmux("new-session", "-d", "-x", "200", "-y", "40", "sh", "-c", script)
    screen_shows("Serving ledger, second")
    server.ask(f"say {UNRULY}", "ann")
    screen_shows(re.escape(MARKUP))
    screen_shows(r"Latency +median [\d.]+ ms")
    assert tmux("display-message", "-p", "#{pane_title}") != "title\n"

    victim = server.pids("interpreter")[0]
    screen_shows(rf"interpreter .* {victim}\b")
    os.kill(victim, signal.SIGKILL)
    screen_shows("1 restart;")
    server.stop()
    screen_shows("No server is running")
    server.start()
    server.ask("say " + "long " * 50, "bob")
    screen_shows(rf"(?s)supervisor .* {server.process.pid}\b.*bob +say long")

    tmux("send-keys", "q")
    screen_shows("before\nstatus 0\n0\n")
    screen_shows(r"reply  long long.*\n {19}long long")
