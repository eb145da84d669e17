import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.front import Visitor, wait_for
from support.ledger import write_ledger
from support.programs import run_dinah
from support.server import free_port, is_alive, serving

ANY_PORTS = ("--http-port", 0, "--aitp-port", 0)


def assert_one_message(done, words):
    assert done.returncode == 1
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr


def test_a_detached_server_can_be_seen_and_stopped(tmp_path, ledger):
    data, port = tmp_path / ("long name " * 15), free_port()
    variables = os.environ | {"DINAH_HTTP_PORT": str(port), "DINAH_PUMPS": "3"}
    flags = ("--data", data, "--aitp-port", 0, "--workers", 1, "--detach")
    started = run_dinah("serve", ledger, *flags, env=variables)
    try:
        assert f"http://127.0.0.1:{port}/" in started.stdout, started.stderr
        assert Visitor(port).say("say hello") == "hello"
        processes = json.loads(run_dinah("status", "--json", "--data", data).stdout)["processes"]
        roles = ["supervisor", "http", "aitp", *["normalize", "interpreter"] * 3]
        assert sorted(process["role"] for process in processes) == sorted(roles)
        assert "Serving ledger" in run_dinah("status", "--data", data).stdout
    finally:
        stopped = run_dinah("stop", "--data", data)
    assert stopped.returncode == 0
    assert not any(is_alive(process["pid"]) for process in processes)
    for command in ("stop", "status", "reload"):
        assert_one_message(run_dinah(command, "--data", data), "no server is running")
    assert json.loads(run_dinah("status", "--json", "--data", data).stdout) == {"processes": []}


def test_memory_survives_kill_9_of_everything_and_a_change_of_pumps(tmp_path, ledger):
    with serving(tmp_path, ledger, "--pumps", 3) as server:
        for n in range(8):
            server.ask(f"call me n{n}", f"c{n}", request="r")
        server.kill()
    with serving(tmp_path, ledger, "--pumps", 2) as server:
        for n in range(8):
            assert server.ask("call me again", f"c{n}", request="r") == f"Hello, n{n}."
            assert server.ask("who am i", f"c{n}") == f"You are n{n}."
        assert len(server.log()) == 16


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill), (signal.SIGTERM, os.killpg)],
)
def test_a_signal_finishes_the_turns_in_flight_and_leaves_no_child(tmp_path, number, send):
    script = tmp_path / "slow"
    script.write_text(f'#!/bin/sh\ntouch "{tmp_path}/$1"; sleep 1; echo done\n')
    script.chmod(0o755)
    bot = write_ledger(tmp_path / "bot", {"WAIT *": "<system>slow <star/></system>"})
    with serving(tmp_path, bot, "--allow-command", script) as server:
        pids = server.pids()
        with ThreadPoolExecutor() as threads:
            by_http = threads.submit(server.visitor().say, "wait a")
            by_aitp = threads.submit(server.ask, "wait b")
            wait_for(lambda: (tmp_path / "a").exists() and (tmp_path / "b").exists())
            send(server.process.pid, number)
        assert (by_http.result(), by_aitp.result()) == ("done", "done")
        assert server.process.wait(60) == 0
        assert not any(map(is_alive, pids))
        assert {event["level"] for event in server.events()} == {"info"}


def test_children_exit_when_the_supervisor_is_killed(tmp_path, ledger):
    with serving(tmp_path, ledger) as server:
        pids = server.pids()
        server.process.kill()
        wait_for(lambda: not any(map(is_alive, pids)))
        server.start()
        assert server.ask("say back") == "back"


@pytest.mark.parametrize("detach", [(), ("--detach",)])
def test_a_failure_to_start_is_one_clear_message(tmp_path, ledger, shared_server, detach):
    def serve(*arguments):
        return run_dinah("serve", "--data", tmp_path / "data", *ANY_PORTS, *arguments, *detach)

    assert_one_message(serve(tmp_path / "absent"), "absent")
    assert_one_message(serve(ledger, ledger), "two bots are named 'ledger'")
    assert_one_message(serve(ledger, "--data", shared_server.data), "in use by another Dinah")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for flag in ("--http-port", "--aitp-port"):
            assert_one_message(serve(ledger, flag, port), f"port {port} on 127.0.0.1 is already in")
    lonely = serve("--only", "http", "--aitp", f"127.0.0.1:{port}", "--aitp-wait", 0.1)
    assert_one_message(lonely, f"cannot use the AITP server at 127.0.0.1:{port}")
    assert shared_server.ask("say unharmed") == "unharmed"


def test_the_two_halves_run_apart(tmp_path, ledger):
    with serving(tmp_path / "back", ledger, "--only", "aitp", "--aitp-token", "sesame") as back:
        flags = ("--only", "http", "--aitp", back.address, "--aitp-token")
        refused = run_dinah("serve", "--data", tmp_path / "x", *ANY_PORTS, *flags, "wrong")
        assert_one_message(refused, "the token is wrong")
        with serving(tmp_path / "front", *flags, "sesame") as front:
            assert (back.pids("http"), front.pids("aitp"), front.pids("interpreter")) == (
                [],
                [],
                [],
            )
            assert front.visitor().say("call me Ann") == "Hello, Ann."
            back.stop()
            assert front.visitor().get("/healthz").status == 503
            back.start()
            assert front.visitor().say("who am i") == "You are Ann."
