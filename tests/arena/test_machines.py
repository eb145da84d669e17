"""Whole contests in this process, with real bots and endpoints and scripted people."""

import asyncio
import json
import socket
import time
from email.utils import formatdate

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from dinah.tools.arena.judge.evidence import Utterance
from dinah.tools.arena.results import read_results
from dinah.tools.arena.runner import opened
from dinah.tools.arena.scoring import score
from dinah.tools.arena.voices import ChatPrompt, LocalBot
from dinah.tools.arena.winograd import WinogradPair
from support.arena import BORE, PARROT, QUICK, write_contest
from support.bots import aiml, write_bot
from support.programs import run_dinah
from support.server import serving
from support.stand_ins import Terse

NO_MODEL = {"error": {"message": "There is no model m", "code": "model_not_found"}}
PAIR = {
    "question_1": "The kite stuck in the tree as it was torn. What was torn?",
    "answer_1": "the kite",
    "question_2": "The kite stuck in the tree as it was leafy. What was leafy?",
    "answer_2": "the tree",
}


def act_for_people(referee, stand_ins):
    """They answer sensibly, and their verdicts are always right."""
    for person in referee.progress.entrants:
        play, seat = referee.seat_of(person) or (None, None)
        for thread in play.threads_of(seat) if play else ():
            if (step := play.step(thread)) and step.seat == seat:
                heard = thread.messages[-1].text if thread.messages else "Hi."
                if step.question:
                    content = step.question.options[step.question.key]
                elif step.kind == "story":
                    content = f"Once upon a time there lived {heard.partition('with')[2]} The end."
                else:
                    stand_in = stand_ins.setdefault((play.game.number, seat), Terse(0))
                    content = WinogradPair(**PAIR) if step.kind == "pair" else stand_in.reply(heard)
                play.move(seat, thread, content)
                referee.save()
        if play and play.choices(seat):
            others = [other for other in play.game.seats if other.player != person]
            human = [other.alias for other in others if other.kind == "human"]
            play.decide(seat, others[0].kind if len(others) == 1 else human[0])


async def play_out(path):
    async with opened(path, path.parent / "data") as runner, asyncio.timeout(60):
        referee, stand_ins = runner.referee, {}
        for person in referee.progress.entrants:
            referee.join(person, adult=True)
        referee.start()
        clock = asyncio.create_task(runner.run())
        while referee.progress.stage != "over" and not clock.done():
            act_for_people(referee, stand_ins)
            await asyncio.sleep(0.01)
        clock.cancel()
        with pytest.raises(asyncio.CancelledError):
            await clock
    return read_results(referee.results_path)


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    monkeypatch.setattr("dinah.tools.arena.runner.TICK_SECONDS", 0.005)


@pytest.fixture
async def endpoint():
    """An OpenAI-style server. Set `.answer`, a function of the last message."""

    async def complete(request):
        body = await request.json()
        server.requests.append((request.headers.get("Authorization"), body))
        answer = server.answer(body["messages"][-1]["content"])
        if not isinstance(answer, str):
            return await answer if asyncio.iscoroutine(answer) else answer
        return web.json_response({"choices": [{"message": {"content": answer}}]})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    async with TestServer(app) as server:
        server.requests = []
        url = server.make_url("/v1")
        server.entry = f'[[machines]]\nid = "Model"\nopenai = "{url}"\nmodel = "m"\n'
        yield server


@pytest.mark.parametrize("format", ["one-to-one", "one-to-two"])
@pytest.mark.parametrize("length", ["exchanges = 8", 'minutes = "open"'])
async def test_in_the_inverted_test_the_built_in_judge_tells_people_from_bots(
    tmp_path, format, length
):
    path = write_contest(tmp_path, f'test = "inverted"\nformat = "{format}"\n{length}')
    results = await play_out(path)
    assert {verdict.judge for verdict in results.verdicts} == {"Polly", "Drone"}
    assert all(machine.passes_inverted for machine in score(results).machines.values())


async def test_meta_lovelace(tmp_path):
    results = await play_out(write_contest(tmp_path, 'test = "lovelace"'))
    assert len(results.verdicts) == 12
    for machine in score(results).machines.values():
        assert (machine.passes_inverted, machine.passes_meta) == (True, False)


async def test_meta_winograd_is_passed_by_a_machine_that_sets_and_answers_well(tmp_path, endpoint):
    def answer(message):
        if "JSON" in message:
            return "Gladly!"
        if "Try again" in message:
            return f"```json\n{json.dumps(PAIR)}\n```"
        assert "Reply with a single option" in message
        if "kite stuck" in message:
            return "the kite" if "torn" in message else "It was the tree."
        cues = {"big": "parcel", "small": "crate", "heavy": "tin", "fragile": "jar"}
        cues |= {"empty": "jug", "full": "bottle", "tiny": "can", "wide": "carton"}
        return next(noun for cue, noun in cues.items() if f"{cue}?" in message)

    endpoint.answer = answer
    settings = 'test = "winograd"\n[winograd]\nwords = [["kite", "tree"]]\npairs = 2'
    machines = score(
        await play_out(write_contest(tmp_path, settings, BORE + endpoint.entry))
    ).machines
    assert machines["Model"].winograd.answered.of == 12
    assert machines["Model"].winograd.passes
    assert machines["Drone"].winograd.answered.count == 0


async def test_an_endpoint_is_briefed_blindly_and_asked_for_its_verdict(
    tmp_path, endpoint, monkeypatch
):
    monkeypatch.setenv("MODEL_KEY", "sesame")
    endpoint.answer = lambda text: (
        "<think>Human?</think>**Machine**, not human." if "VERDICT" in text else "ho\nhum " * 99
    )
    entry = endpoint.entry + 'key_env = "MODEL_KEY"\npersona = "You are Sam."\n'
    results = await play_out(write_contest(tmp_path, "exchanges = 2", BORE + entry))
    assert [v.says for v in results.verdicts if v.judge == "Model"] == ["machine"] * 3
    for key, body in endpoint.requests:
        roles = [message["role"] for message in body["messages"]]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
        assert (key, body["model"]) == ("Bearer sesame", "m")
        assert body["messages"][0]["content"].startswith("You are Sam. You are in a contest")
        assert not any(name in str(body) for name in ("Annika", "Benedict", "Drone"))
    said = [line.text for game in results.games for line in game.conversations[0]]
    assert all(len(text) <= 500 and "\n" not in text for text in said)


async def test_an_endpoint_in_an_open_game_may_be_unsure_and_then_picks(tmp_path, endpoint):
    def answer(message):
        if "VERDICT" not in message:
            return "Well?"
        if message.count("Other:") < 20:
            return "UNSURE"
        return "SECOND" if "interesting" in message.partition("SECOND:")[0] else "first"

    endpoint.answer = answer
    settings = 'test = "inverted"\nformat = "one-to-two"\nminutes = "open"'
    results = await play_out(write_contest(tmp_path, settings, BORE + endpoint.entry, ["Annika"]))
    assert [v.picked for v in results.verdicts if v.judge == "Model"] == ["Annika"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda text: web.Response(status=500), "status 500"),
        (lambda text: web.json_response(NO_MODEL, status=404), "404 (There is no model m)"),
        (lambda text: web.Response(status=401, text="<p>Bad key sesame</p>"), "(Bad key …)"),
        (lambda text: "<think>On and on", "its reasoning and no reply"),
        (lambda text: web.json_response({"choices": []}), "did not send a chat completion"),
        (lambda text: asyncio.sleep(60), "no answer in 0.5 seconds"),
    ],
)
async def test_a_failing_endpoint_forfeits_only_its_own_games(
    tmp_path, endpoint, monkeypatch, answer, reason
):
    monkeypatch.setattr("dinah.tools.arena.machines._RETRY_SECONDS", [0])
    endpoint.answer = answer
    monkeypatch.setenv("MODEL_KEY", "sesame")
    entry = endpoint.entry + 'key_env = "MODEL_KEY"\n'
    entry += "timeout_seconds = 0.5" if "seconds" in reason else ""
    results = await play_out(write_contest(tmp_path, "exchanges = 1", PARROT + entry))
    assert len(results.verdicts) == 6
    assert score(results).machines["Model"].forfeits == 3
    assert reason in str(results.games)
    assert "Model forfeited 3 of its 3 games." in score(results).warnings


@pytest.mark.parametrize("dated", [False, True])
async def test_retry_after_is_obeyed_by_all_of_a_machine_s_games(tmp_path, endpoint, dated):
    times = []

    def answer(message):
        times.append(time.time())
        if len(times) > 1:
            return "Machine"
        wait = formatdate(times[0] + 3, usegmt=True) if dated else "2"
        return web.Response(status=429, headers={"Retry-After": wait})

    endpoint.answer = answer
    async with opened(write_contest(tmp_path, "", endpoint.entry), tmp_path / "data") as runner:
        machine = runner.machines["Model"]
        first = asyncio.create_task(machine.greet())
        while not machine.fault:
            await asyncio.sleep(0.01)
        await asyncio.gather(first, machine.greet())
    assert (len(times), machine.fault) == (3, "")
    assert min(times[1:]) - times[0] > 1.9


@pytest.mark.parametrize(
    "content",
    ["<think>\nAct human.\n</think>\n\nHi!", "Act human.</think>Hi!", "Hi! <Thinking>Now"],
)
async def test_a_model_s_reasoning_is_not_passed_on(tmp_path, endpoint, content):
    endpoint.answer = lambda text: content
    path = write_contest(tmp_path, 'test = "turing"\nexchanges = 1', endpoint.entry, ["Annika"])
    (said,) = (await play_out(path)).games[0].conversations
    assert [line.text for line in said if line.by == "Model"] == ["Hi!"]


async def test_the_built_in_judge_earns_nothing_for_a_machine_that_is_down(
    tmp_path, endpoint, monkeypatch
):
    monkeypatch.setattr("dinah.tools.arena.machines._RETRY_SECONDS", [0])
    endpoint.answer = lambda text: web.Response(status=500)
    settings = 'test = "inverted"\nformat = "one-to-two"\nexchanges = 8'
    entries = f'{BORE}{endpoint.entry}judge = "builtin"'
    model = score(await play_out(write_contest(tmp_path, settings, entries))).machines["Model"]
    assert (model.passes_inverted, model.forfeits) == (False, 4)


async def test_a_machine_that_will_not_decide_loses_only_its_verdict(tmp_path, endpoint):
    endpoint.answer = lambda text: "Who can say?"
    results = await play_out(write_contest(tmp_path, "exchanges = 1", endpoint.entry, ["Annika"]))
    assert [verdict.judge for verdict in results.verdicts] == ["Annika"]
    assert "Model forfeited: it gave no clear verdict." in results.games[0].notes


async def test_a_served_bot_plays_by_aitp_and_by_http_and_one_that_is_down_forfeits(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("dinah.tools.arena.machines._RETRY_SECONDS", [0])
    write_contest(tmp_path)
    with serving(tmp_path, tmp_path / "bore") as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ports = {"Up": server.aitp_port, "Down": deaf.getsockname()[1]}
        entries = [f'[[machines]]\nid = "{n}"\naitp = "127.0.0.1:{p}"\n' for n, p in ports.items()]
        entries.append(f'[[machines]]\nid = "API"\nopenai = "{server.url}/v1"\nmodel = "bore"\n')
        entries.append('judge = "builtin"')
        results = await play_out(write_contest(tmp_path, "exchanges = 2", "".join(entries)))
    machines = score(results).machines
    assert (machines["Up"].forfeits, machines["API"].forfeits) == (0, 0)
    assert machines["Down"].forfeits == 4
    assert machines["Up"].right_on_humans.of == 2
    assert "That is all very interesting." in str(results.games)


async def test_after_a_restart_a_local_bot_remembers_the_conversation(tmp_path):
    write_contest(tmp_path)
    bot = await LocalBot.load(str(tmp_path / "bore"), seed=1)
    lines = [
        Utterance(False, "call me Zed"),
        Utterance(True, "Hello Zed."),
        Utterance(False, "who am I"),
    ]
    assert await bot.reply(ChatPrompt("c", "", lines)) == "Zed"
    await bot.close()


async def test_a_bot_may_give_its_own_verdict(tmp_path):
    write_bot(tmp_path / "own", {"a.aiml": aiml({"*": "Hm.", "ARENA VERDICT *": "Machine"})})
    entry = '[[machines]]\nid = "Own"\nbot = "own"\njudge = "self"'
    results = await play_out(write_contest(tmp_path, "exchanges = 2", entry, ["Annika"]))
    assert [verdict.says for verdict in results.verdicts if verdict.judge == "Own"] == ["machine"]
    assert {said.text for said in results.games[0].conversations[0] if said.by == "Own"} == {"Hm."}


async def test_the_example_contest_plays_to_its_end(tmp_path):
    path = tmp_path / "contest.toml"
    assert run_dinah("arena", "new", path).returncode == 0
    path.write_text("exchanges = 2\n" + path.read_text().replace("\n[pace]\n", QUICK))
    results = await play_out(path)
    assert {game.round for game in results.games} == {1, 2, 3, 4}
    assert len(results.verdicts) == 2 * len(results.games)
