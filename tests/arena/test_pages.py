"""What can go wrong on the pages, in Chromium against a real `dinah arena run`."""

import json
import re
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from support.arena import BORE, PARROT, join, running, send, start_alone, write_contest
from support.programs import run_dinah

TURING = 'test = "turing"'
WINOGRAD = 'test = "winograd"\n[winograd]\nwords = [["kite"]]'


@pytest.fixture
def organiser(page):
    """A second tab, which agrees to every question and keeps them."""
    tab = page.context.new_page()
    tab.questions = []
    tab.on("dialog", lambda dialog: (tab.questions.append(dialog.message), dialog.accept()))
    return tab


def edited(path, old, new):
    path.write_text(path.read_text().replace(old, new))
    return path


def test_a_double_click_starts_the_contest_and_calling_time_asks_first(page, organiser, tmp_path):
    with running(write_contest(tmp_path, TURING)) as links:
        organiser.goto(links["organiser"])
        start = organiser.get_by_role("button", name="Start the contest")
        start.click()
        expect(organiser.get_by_role("alert")).to_have_text("Nobody has joined yet.")
        join(page, links)
        expect(organiser.locator("#error")).to_be_empty()

        start.hover()
        for click_count in (1, 2):
            organiser.mouse.down(click_count=click_count)
            organiser.mouse.up(click_count=click_count)
            expect(organiser.get_by_role("button", name="Call time")).to_be_visible()
        # Benedict never joined, so is nobody's partner.
        send(page, "hello")
        expect(organiser.locator("#games")).to_contain_text("hello")
        expect(organiser.locator("#stage")).to_have_text("Round 1: 0 of 1 games finished")
        expect(organiser.locator("#round")).to_have_text("Round 1 of 2")
        assert organiser.questions == []

        assert page.request.post(links["organiser"], data={"do": "time", "round": 0}).status == 409
        expect(page.locator(".thread.turn")).to_be_visible()
        organiser.get_by_role("button", name="Call time").press("Enter")
        expect(page.get_by_label("A machine")).to_be_visible()
        assert len(organiser.questions) == 1


def test_unsent_text_survives_a_reload_and_sent_text_goes_once(page, organiser, tmp_path):
    with running(write_contest(tmp_path, TURING, BORE, ["Annika"])) as links:
        start_alone(page, links)
        organiser.goto(links["organiser"])
        for tab, button in ((page, "Send"), (organiser, "Announce")):
            tab.get_by_role("textbox").fill("owls")
            tab.reload()
            expect(tab.get_by_role("textbox")).to_have_value("owls")
            expect(page.locator(".thread.turn")).to_be_visible()
            tab.get_by_role("button", name=button).dblclick()
            expect(tab.get_by_role("textbox")).to_be_empty()
            tab.reload()
            expect(tab.get_by_role("textbox")).to_be_visible()
            expect(tab.get_by_role("textbox")).to_be_empty()
        expect(page.locator(".line.you")).to_have_count(1)
        expect(page.locator(".line.organiser")).to_have_count(1)

        page.get_by_role("textbox").focus()
        page.keyboard.insert_text("x" * 501)
        page.keyboard.press("Enter")
        expect(page.locator("#error")).to_have_text("Keep it to 500 characters: this has 501.")
        page.keyboard.press("Backspace")
        expect(page.locator("#error")).to_be_empty()


def test_a_silent_witness_is_warned_and_forfeits_while_the_judge_waits(page, tmp_path):
    path = write_contest(tmp_path, f'{TURING}\nformat = "one-to-two"', BORE)
    with running(edited(path, "[pace]", "[pace]\npatience_seconds = 16")) as links:
        tabs = {"Annika": page, "Benedict": page.context.new_page()}
        for name, tab in tabs.items():
            join(tab, links, name)
        page.request.post(links["organiser"], data={"do": "start"})
        expect(page.locator(".thread").first).to_be_visible()
        judge, witness = tabs if page.locator(".thread").count() == 2 else reversed(tabs)
        for box in (0, 1):
            tabs[judge].get_by_role("textbox").nth(box).fill("Who are you?")
            tabs[judge].keyboard.press("Enter")
        warning = tabs[witness].get_by_text("Are you still there?")
        tabs[witness].get_by_role("button", name="I am still here").click()
        expect(warning).to_be_hidden()
        expect(warning).to_be_visible()
        expect(tabs[judge].get_by_text("Are you still there?")).to_be_hidden()
        expect(tabs[judge].get_by_text("The contest is over")).to_be_visible()
        page.goto(links["organiser"].replace("/organise/", "/results/"))
        expect(page.locator(".notes li").first).to_have_text(
            f"{witness} forfeited: did not answer in time."
        )


def test_a_story_that_is_still_held_when_time_is_called_is_judged(page, organiser, tmp_path):
    path = write_contest(tmp_path, 'test = "lovelace"', BORE, ["Annika"])
    with running(edited(path, "second = 100000", "second = 40")) as links:
        start_alone(page, links)
        page.locator(".thread.turn input").fill("A poem")
        page.keyboard.press("Enter")
        story = "La " * 633 + "!"
        page.locator("textarea").fill(story)
        page.reload()
        expect(page.locator(".line.other")).to_have_count(2)
        page.get_by_role("button", name="Send").click()
        expect(page.locator(".line.you")).to_have_count(2)
        page.request.post(links["organiser"], data={"do": "time"})
        expect(page.get_by_label("A machine")).to_be_visible()
        organiser.goto(links["organiser"])
        expect(organiser.locator("#games")).to_contain_text(story)
        expect(organiser.locator("#games")).to_contain_text("Its story left out")


def test_the_organiser_sees_a_machine_that_is_down_before_and_after_play(page, organiser, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        entry = f'[[machines]]\nid = "Down"\nopenai = "{url}"\nmodel = "m"\njudge = "builtin"'
        settings = 'test = "inverted"\nformat = "one-to-two"'
        with running(write_contest(tmp_path, settings, BORE + entry, ["Annika"])) as links:
            organiser.goto(links["organiser"])
            up, down = (organiser.locator("#machines li").nth(number) for number in (0, 1))
            expect(up).to_contain_text("answering")
            expect(down).to_contain_text("the endpoint cannot be reached")
            start_alone(page, links)
            expect(down).to_contain_text("Games forfeited: 2.")
            organiser.get_by_role("link", name="Results", exact=True).click()
            expect(organiser.locator(".headline")).to_contain_text("No machine passed")
            expect(organiser.get_by_text("Down forfeited 2 of its 2 games.")).to_be_visible()


def test_results_in_mid_contest_say_so_and_a_fooled_judge_is_not_right(page, organiser, tmp_path):
    with running(write_contest(tmp_path, f"{TURING}\nexchanges = 1", people=["Annika"])) as links:
        start_alone(page, links)
        send(page, "hello")
        page.get_by_label("A person").check()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Round 2 of 2")).to_be_visible()
        organiser.goto(links["organiser"])
        organiser.get_by_role("link", name="Results so far").click()
        expect(organiser.locator(".headline")).to_contain_text("The contest is not over.")
        expect(organiser.locator("td .pill")).to_contain_text(["so far", "so far"])
        expect(organiser.get_by_role("row", name="Annika")).to_contain_text("0% 0 of 1")


def test_a_parrot_gets_no_winograd_answer_right_and_the_options_are_shown(page, tmp_path):
    with running(write_contest(tmp_path, WINOGRAD, PARROT, ["Annika"])) as links:
        start_alone(page, links)
        boxes, asked = page.get_by_role("textbox"), "The kite hit the tree as it was {0}. What was?"
        for number, text in enumerate([asked.format("low"), "kite", asked.format("tall"), "tree"]):
            boxes.nth(number).fill(text)
        page.reload()
        boxes.last.press("Enter")
        organiser = page.context.new_page()
        organiser.goto(links["organiser"])
        expect(organiser.locator("#games .line", has_text="(wrong)")).to_have_count(2)
        expect(organiser.locator("#games")).to_contain_text("What was? 1: ")


class Endpoint(BaseHTTPRequestHandler):
    """It has one model, which thinks aloud."""

    def do_POST(self):
        model = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"]
        found = {"choices": [{"message": {"content": "<think>Seem human.</think>Hiya"}}]}
        self.send_response(200 if model == "m" else 404)
        self.end_headers()
        self.wfile.write(json.dumps(found if model == "m" else {"error": "<No> model"}).encode())


def test_an_endpoint_s_reasoning_is_hidden_and_its_refusal_is_shown(page, organiser, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        entry = f'[[machines]]\nopenai = "http://127.0.0.1:{server.server_port}/v1"\n'
        entries = f'{entry}id = "M"\nmodel = "m"\n{entry}id = "X"\nmodel = "x"\nteam = "t"'
        path = write_contest(tmp_path, TURING, entries, ["Annika"])
        with running(edited(path, '"Annika"', '{ id = "Annika", team = "t" }')) as links:
            organiser.goto(links["organiser"])
            expect(organiser.locator("#machines")).to_contain_text("status 404 (<No> model)")
            start_alone(page, links)
            send(page, "hello")
            expect(page.locator(".line.other").last).to_have_text(re.compile(r"^\w+ \w+Hiya$"))
        server.shutdown()


def test_the_example_is_played_as_lovelace_without_its_topics(page, tmp_path):
    path = tmp_path / "contest.toml"
    run_dinah("arena", "new", path)
    edited(path, 'test = "meta"', 'test = "lovelace"')
    with running(edited(path, '"Ann"', '"Annika"')) as links:
        start_alone(page, links)
        expect(page.get_by_text("Ask for a short story or poem")).to_be_visible()
        expect(page.locator(".line.organiser")).to_have_count(0)
