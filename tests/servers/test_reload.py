import os
import shutil
import signal

from dinah.servers.admin.data import Admin
from support.bots import aiml, write_bot
from support.front import wait_for
from support.ledger import write_ledger
from support.load import Crowd, reload_repeatedly, write_chain_bot
from support.server import serving


async def test_reloads_under_load_fail_no_request_and_lose_no_memory(tmp_path):
    bot = write_chain_bot(tmp_path / "bot")
    with serving(tmp_path, bot) as server:
        async with Crowd(10, server.url, server.address) as crowd:
            assert await reload_repeatedly(server, bot, 4) == []
        with Admin(server.data) as admin:
            assert (crowd.audit(admin), crowd.retries) == ([], {})
        assert len(list(server.data.glob("run/brains/*"))) <= 3


def test_the_old_bot_outlives_broken_sources_a_lost_cache_and_its_pumps(tmp_path, ledger):
    variables = os.environ | {"DINAH_CACHE": str(tmp_path / "cache")}
    with serving(tmp_path, ledger, "--pumps", 1, env=variables) as server:
        shutil.rmtree(tmp_path / "cache")
        write_ledger(ledger, {"VERSION": "second"}, "greeting = ")
        done = server.run("reload")
        assert done.returncode == 1
        assert "bot.toml:1" in done.stderr and "still being served" in done.stderr
        assert "failed: bot.toml:1" in server.run("status").stdout
        [pump] = server.pids("interpreter")
        os.kill(pump, signal.SIGKILL)
        wait_for(lambda: server.pids("interpreter") not in ([], [pump]))
        assert server.ask("version") == "first"

        write_ledger(ledger, {"VERSION": "second"}, 'greeting = "New!"\n[limits]\ninput_bytes = 9')
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda: server.ask("version") == "second")
        assert server.call(op="bots")["result"][0]["greeting"] == "New!"
        assert server.call(text="ten bytes!")["error"]["code"] == "too_long"


def test_a_reload_may_lose_a_rule_but_not_a_whole_file(tmp_path, ledger):
    more, rules = ledger / "more.aiml", ledger / "rules.aiml"
    more.write_text(aiml({"MORE": "first"}))
    with serving(tmp_path, ledger, "--pumps", 1) as server:
        for ruin in ("<aiml><category><pattern>MORE", "<aiml><category></aiml>"):
            more.write_text(ruin)
            done = server.run("reload")
            assert done.returncode == 1 and "more.aiml:1: error" in done.stderr, ruin
            assert server.ask("more") == "first"

        more.write_text(aiml({"MORE": "second"}).replace("</aiml>", "<category><pattern>CUT"))
        done = server.run("reload")
        assert done.returncode == 0 and "Warning" in done.stderr
        assert server.ask("more") == "second"

        more.unlink()
        assert server.run("reload").returncode == 0
        rules.write_text("")
        assert server.run("reload").returncode == 1
        assert server.ask("version") == "first"


def test_watching_follows_a_folder_that_is_included_later(tmp_path, ledger):
    common = write_bot(tmp_path / "common", {"shared.aiml": aiml({"SHARED": "one"})})
    with serving(tmp_path, ledger, "--watch") as server:
        settings = ledger / "bot.toml"
        earlier = settings.read_text() if settings.exists() else ""
        settings.write_text(f"include = [{str(common)!r}]\n{earlier}")
        wait_for(lambda: server.ask("shared") == "one")
        write_bot(common, {"shared.aiml": aiml({"SHARED": "two"})})
        wait_for(lambda: server.ask("shared") == "two")


def test_watching_follows_edits_and_ignores_the_data_folder_inside_the_bot(tmp_path, ledger):
    with serving(tmp_path, ledger, "--watch", data=ledger / "dinah-data") as server:
        for version in ("second", "third"):
            write_ledger(ledger, {"VERSION": version})
            wait_for(lambda version=version: server.ask("version") == version)
        assert server.metric('dinah_reloads_total{result="ok"}') <= 5
        assert {process.role for process in server.state().processes}.isdisjoint({"watcher"})
