"""Whole contests in Chromium, against a real `dinah arena run`."""

import json
import re
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from dinah.tools.arena.game import ALIASES
from support.arena import BORE, running, send, start_alone, write_contest

NAMES = {"Annika", "Benedict", "Polly", "Drone", "parrot", "bore"}
ALIAS = re.compile("|".join(ALIASES))
MARKUP = "<img src=x onerror=alert(1)> hello"


class Player:
    """Plays by keyboard, and keeps all that its browser receives."""

    def __init__(self, tab, link):
        self.tab = tab
        self.finished = []
        self.faults = []
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.on("requestfinished", lambda request: self.finished.append(request))
        tab.goto(link)

    def join(self):
        expect(self.tab.get_by_text("Machines take part in this contest.")).to_be_visible()
        self.press("Tab", "Enter")
        expect(self.tab.get_by_text("You are in", exact=True)).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def act(self):
        """Make a move if one is due. A turn waits for its player, so it cannot go stale."""
        tab = self.tab
        for pane in tab.query_selector_all(".thread.turn:visible"):
            mine = len(pane.query_selector_all(".you"))
            pane.query_selector("input").fill(MARKUP)
            self.press("Enter")
            tab.wait_for_function(
                "([pane, n]) => !pane.offsetParent || pane.querySelectorAll('.you').length > n",
                arg=[pane, mine],
            )
        if option := tab.query_selector("#verdict input:visible"):
            assert tab.locator(".lines img").count() == 0
            expect(tab.locator("legend")).to_be_focused()
            self.press("Tab", "Space", "Tab", "Enter")
            option.wait_for_element_state("hidden")

    def received(self):
        responses = [request.response() for request in self.finished]
        return [(each.url, each.all_headers(), each.text()) for each in responses]


def blanked(view):
    """A game's view without its aliases and what was said."""
    game = json.loads(ALIAS.sub("alias", json.dumps(view["game"])))
    for thread in game["threads"]:
        thread["lines"] = sorted(json.dumps(line | {"text": ""}) for line in thread["lines"])
    return json.dumps(game)


def check_blinding(name, received, link):
    """Gives the last view of each game in which the player judged."""
    last_views, aliases = {}, {}
    for url, headers, body in received:
        assert urlsplit(url).netloc == urlsplit(link).netloc
        assert not re.search(rf"\b({'|'.join(NAMES - {name})})\b", f"{url} {headers} {body}")
        if "/view" in url and "game" in (view := json.loads(body)):
            assert set(view) == set("screen round rounds seconds forfeits_in digest game".split())
            aliases.setdefault(view["round"], set()).update(ALIAS.findall(body))
            if view["game"]["choices"]:
                last_views[view["round"]] = view
            # The two words occur only where they must, whoever the other is.
            rest = blanked({"game": view["game"] | {"briefing": "", "choices": []}})
            assert not re.search("human|machine", rest)
    assert sum(map(len, aliases.values())) == len(set().union(*aliases.values()))
    return list(last_views.values())


@pytest.mark.parametrize(
    ("format", "games", "verdicts", "judged_by_people"),
    [("one-to-one", 6, 12, 6), ("one-to-two", 8, 8, 4)],
)
def test_a_whole_contest_gives_nobody_away(
    browser, page, tmp_path, format, games, verdicts, judged_by_people
):
    path = write_contest(tmp_path, f'format = "{format}"\nexchanges = 2\nseed = 3')
    with running(path) as links, browser.new_context() as context:
        players = {name: Player(context.new_page(), url) for name, url in links["players"].items()}
        for player in players.values():
            player.join()
        page.goto(links["organiser"])
        expect(page.get_by_text("2 of 2 people have joined")).to_be_visible()
        expect(page.get_by_text("under a dozen of each")).to_be_visible()
        page.get_by_role("button", name="Start the contest").press("Enter")

        deadline = time.monotonic() + 180
        while not page.get_by_text("The contest is over").is_visible():
            assert time.monotonic() < deadline
            for player in players.values():
                player.act()

        final_views = []
        for name, player in players.items():
            link = links["players"][name]
            final_views += check_blinding(name, player.received(), link)
            assert player.faults == []
            assert context.request.get(link.replace("/play/", "/results/")).status == 403
            assert context.request.get(link.replace("/play/", "/organise/")).status == 404
        # At the moment of judging, games with people and games with machines look the same.
        assert len(final_views) == judged_by_people
        assert len({blanked(view) for view in final_views}) == 1

        page.get_by_role("button", name="Show the results to the players").click()
        tab = players["Annika"].tab
        tab.get_by_role("link", name="See who was who").click()
        expect(tab.locator(".ranking li")).to_have_count(4)
        expect(tab.locator("details.game")).to_have_count(games)
        assert MARKUP in tab.locator("main").text_content()
        assert page.locator("img").count() == 0

    results = json.loads((tmp_path / links["results"]).read_text("utf-8"))
    assert len(results["verdicts"]) == verdicts


def test_a_game_survives_a_killed_server_and_a_reloaded_page(page, tmp_path):
    path = write_contest(
        tmp_path, 'test = "turing"\nadults_only = true', f"{BORE}imitates_adult = true", ["Annika"]
    )
    with running(path) as links:
        start_alone(page, links)
        send(page, "call me Zed")
        expect(page.get_by_text("Hello Zed.")).to_be_visible()
        page.get_by_role("textbox").fill("who am I")
        links["process"].kill()
        expect(page.get_by_text("The connection is lost.")).to_be_visible()
    with running(path, urlsplit(links["organiser"]).port) as again:
        assert again["players"] == links["players"]
        expect(page.get_by_text("The connection is lost.")).to_be_hidden()
        page.keyboard.press("Enter")
        expect(page.locator(".line.other").last).to_have_text(re.compile("Zed$"))
        page.reload()
        expect(page.locator(".line.you")).to_have_text(["Youcall me Zed", "Youwho am I"])


def test_a_winograd_pair_is_written_corrected_and_answered(page, tmp_path):
    settings = 'test = "winograd"\n[winograd]\nwords = [["kite", "tree"]]'
    with running(write_contest(tmp_path, settings, BORE, ["Annika"])) as links:
        start_alone(page, links)
        boxes = page.get_by_role("textbox")
        for number, text in enumerate(["Is the kite red?", "yes", "Is the kite blue?", "no"]):
            boxes.nth(number).fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("Use “tree” in your questions.")
        boxes.nth(2).fill("Is the tree blue?")
        page.keyboard.press("Enter")
        expect(boxes).to_have_count(0)
        for _ in range(2):
            option = page.get_by_role("radio").first.element_handle()
            option.check()
            page.get_by_role("button", name="Send").click()
            option.wait_for_element_state("hidden")
        expect(page.get_by_text("The contest is over")).to_be_visible()
    assert len(json.loads((tmp_path / links["results"]).read_text("utf-8"))["answers"]) == 4


def test_bad_requests_are_refused_and_change_nothing(page, tmp_path):
    with running(write_contest(tmp_path, 'test = "lovelace"', BORE, ["Annika"])) as links:
        link, post = links["players"]["Annika"], page.request.post
        assert post(links["organiser"], data={"do": "start"}).status == 409
        start_alone(page, links)
        move = {"do": "move", "round": 1, "thread": 0, "step": 7, "content": "hi"}
        for address, data, status in [
            (link + "é", move, 404),
            (link, b"{\xff", 400),
            (link, {"do": "start"}, 400),
            (link, b" " * 40_000, 413),
            (link, move, 409),
            (link, move | {"thread": -1}, 409),
            (link, {"do": "decide", "round": 1, "verdict": "human"}, 409),
            (links["organiser"], {"do": "publish"}, 409),
            (links["organiser"], {"do": "remove", "value": "nobody"}, 409),
        ]:
            assert post(address, data=data).status == status
        expect(page.locator(".thread.turn")).to_have_count(2)
        expect(page.locator(".line.you")).to_have_count(0)


def test_the_organiser_steers_a_game_whose_players_choose_topics(browser, page, tmp_path):
    settings = 'test = "reverse"\n[topics]\nset_by = "players"\nsubjects = ["owls"]'
    with (
        running(write_contest(tmp_path, settings, BORE, ["Annika"])) as links,
        browser.new_context() as context,
    ):
        start_alone(page, links)
        expect(page.get_by_text("Try to pass as a machine.")).to_be_visible()
        prompt = page.locator(".thread.turn .prompt")
        if "topic" in prompt.text_content():
            send(page, "owls")
        expect(page.locator(".thread h3")).to_contain_text("Topic: owls")
        expect(prompt).to_have_text("Your turn.")
        send(page, "beep")
        expect(page.locator(".line.you")).to_have_count(1)
        expect(prompt).to_have_text("Your turn.")

        organiser = context.new_page()
        organiser.goto(links["organiser"])
        organiser.get_by_label("New topic").fill(MARKUP)
        organiser.keyboard.press("Enter")
        expect(page.locator(".thread h3")).to_contain_text(f"Topic: {MARKUP}")
        expect(organiser.locator("#games")).to_contain_text(MARKUP)
        organiser.once("dialog", lambda dialog: dialog.accept())
        organiser.get_by_role("button", name="Call time").click()
        page.get_by_label("A machine").check()
        page.keyboard.press("Enter")
        with organiser.expect_download() as download:
            organiser.get_by_role("link", name="Download").click()
        verdicts = json.loads(download.value.path().read_text("utf-8"))["verdicts"]
    assert verdicts == [{"judge": "Annika", "subject": "Drone", "says": "machine"}]
