"""A sheet in a real server."""

import os
import signal

import pytest
from playwright.sync_api import expect

from dinah.servers.pump.meaning import MOST_WAITING
from support.bots import write_bot
from support.browser import browser, page  # noqa: F401
from support.front import wait_for
from support.server import serving
from support.sheets import AMBIGUOUS, CAFE, PARKING, SHEET, WIFI


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = write_bot(tmp_path_factory.mktemp("served"), {"help.csv": SHEET})
    with serving(folder, folder / "help.csv", "--pumps", 1) as server:
        yield server


def test_replies_carry_confidence_and_suggestions_when_they_are_set(server):
    for ask in (
        lambda text: server.visitor().post_json("/chat", input=text).json,
        lambda text: server.call(text=text),
    ):
        assert 0.5 <= ask("where can I leave my car")["confidence"] <= 1
        assert "When is the cafe open?" in ask(AMBIGUOUS)["suggestions"]
        assert not {"confidence", "suggestions"} & ask("where can I park").keys()


def test_a_did_you_mean_button_leads_to_the_answer(server, page):  # noqa: F811
    page.goto(server.url)
    page.get_by_role("textbox").fill(AMBIGUOUS)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="When is the cafe open?").click()
    expect(page.get_by_text(CAFE).first).to_be_visible()


def test_only_one_process_holds_the_model(server):
    server.ask("do you have wfii")
    holders = [pid for pid in server.pids() if "onnxruntime" in open(f"/proc/{pid}/maps").read()]  # noqa: PTH123, SIM115
    assert holders == server.pids("meaning")


def test_others_do_not_wait_for_meaning_and_a_flood_is_refused(server):
    [pid] = server.pids("meaning")
    os.kill(pid, signal.SIGSTOP)
    with server.frames() as wire:
        try:
            wire.send(*({"client": f"c{n}", "text": "wfii"} for n in range(MOST_WAITING + 1)))
            assert wire.frame()["error"]["code"] == "overloaded"
            assert server.ask("where can I park") == PARKING
        finally:
            os.kill(pid, signal.SIGKILL)
        assert {wire.frame()["reply"] for _ in range(MOST_WAITING)} == {WIFI}
    wait_for(lambda: server.pids("meaning") not in ([], [pid]))


def test_a_reload_can_bring_meaning_in(tmp_path):
    bot = write_bot(tmp_path / "bot", {"main.chatl": "topic: ~A (*)\nu: (hello) Hi."})
    with serving(tmp_path, bot) as server:
        assert server.pids("meaning") == []
        write_bot(bot, {"faq.csv": SHEET})
        assert server.run("reload").returncode == 0
        wait_for(lambda: server.ask("do you have wfii") == WIFI)
