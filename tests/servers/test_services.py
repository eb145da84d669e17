"""Services with templates, mail, and Python functions."""

import os
import signal
import threading
from email import message_from_bytes, policy
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from aiosmtpd.controller import Controller

from dinah.interpreter import Bot, BotError
from support.bots import aiml, write_bot
from support.front import wait_for
from support.programs import run_dinah
from support.server import free_port, serving
from support.services import JsonService

ROOMS = """
[services.rooms]
url = "{url}/rooms/{{room}}?note={{note}}"
headers = {{ Authorization = "Bearer ${{ROOMS}}", X-Note = "{{note}}" }}
body = {{ day = "{{date}}", who = {{ people = ["{{people}}"] }}, note = "{{input}} {{note}}" }}
store = {{ reference = "booking.id", floor = "booking.floor" }}
timeout = 60
"""
RULES = {
    "BOOK *": '<sraix service="rooms"><default>Failed: <get name="service_error"/>.</default>'
    '<star/></sraix> <get name="reference"/> <get name="floor"/>'
}
GIVEN = {"room": "oak", "date": "2026-03-02", "people": 4, "note": "hi"}
SECRET = "s3cret/k+y"
ENVIRONMENT = os.environ | {"DINAH_SECRET_ROOMS": SECRET, "OTHER": "private"}


def booked(request):
    return 200, {"booking": {"id": "R-17", "floor": 2}}


def rooms_bot(tmp_path, service):
    files = {"main.aiml": aiml(RULES), "bot.toml": ROOMS.format(url=service.url)}
    return write_bot(tmp_path / "bot", files)


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    with (
        JsonService() as service,
        serving(folder, rooms_bot(folder, service), env=ENVIRONMENT) as server,
    ):
        yield server, service


def book(rooms, client, answer=booked, **predicates):
    server, service = rooms
    service.answer, service.requests = answer, []
    return server.call(text="book it", client=client, predicates=GIVEN | predicates, trace=True)


def test_a_retried_turn_posts_its_fields_once(rooms):
    server, service = rooms
    service.answer, service.requests = booked, []
    fields = {"predicates": GIVEN, "request": "r1", "read": ["reference", "floor"]}
    first, again = (server.call(text="book a quiet one", client="ann", **fields) for _ in range(2))
    assert first == again
    assert (first["reply"], first["predicates"]) == ("R-17 2", {"reference": "R-17", "floor": "2"})
    [request] = service.requests
    assert (request.method, request.path) == ("POST", "/rooms/oak?note=hi")
    assert request.body == {"day": "2026-03-02", "who": {"people": ["4"]}, "note": "a quiet one hi"}
    assert request.headers["Authorization"] == f"Bearer {SECRET}"


def test_a_clients_text_stays_text(rooms):
    text = '"}, {date} ${ROOMS} ${OTHER} /../é?a=b&c#d\r\nX-Evil: 1'
    book(rooms, "eve", room=text, note=text)
    [request] = rooms[1].requests
    address = urlsplit(request.path)
    assert [unquote(part) for part in address.path.split("/")] == ["", "rooms", text]
    assert parse_qs(address.query) == {"note": [text]}
    assert request.headers["X-Note"].encode("latin-1").decode() == text.replace("\r\n", " ")
    assert "X-Evil" not in request.headers
    assert request.body["note"] == f"it {text}"


@pytest.mark.parametrize(
    ("predicates", "cause"), [({"date": None}, "{date} is unknown"), ({"room": ".."}, "only dots")]
)
def test_a_call_that_cannot_be_filled_is_not_sent(rooms, predicates, cause):
    assert cause in book(rooms, cause, **predicates)["reply"]
    assert rooms[1].requests == []


def test_a_rule_reads_why_a_call_failed(rooms):
    assert book(rooms, "a", lambda _: (409, {}))["reply"] == "Failed: it answered with status 409."
    half = book(rooms, "b", lambda _: (200, {"booking": {"id": 1}}))
    assert half["reply"] == "Failed: its answer has no field booking.floor."


def test_a_secret_that_is_echoed_is_hidden(rooms):
    def echo(request):
        return 200, {"booking": {"id": request.headers["Authorization"], "floor": None}}

    assert book(rooms, "spy", echo)["reply"] == "Bearer ***"
    server = rooms[0]
    stored = b"".join(path.read_bytes() for path in server.data.rglob("*") if path.is_file())
    assert SECRET.encode() not in stored + server.output().encode()


@pytest.mark.parametrize("request_id", ["r1", ""])
def test_the_key_is_the_same_after_a_crash_and_differs_between_turns(rooms, request_id):
    server, service = rooms
    release = threading.Event()
    service.answer, service.requests = lambda request: release.wait(60) and booked(request), []
    turn = {"client": f"crash{request_id}", "text": "book it", "request": request_id}
    server.call(client=turn["client"], predicates=GIVEN)
    with server.frames() as wire:
        wire.send(turn)
        wait_for(lambda: service.requests)
        for pid in server.pids("interpreter"):
            os.kill(pid, signal.SIGKILL)
        assert wire.frame()["error"]["code"] == "unavailable"
    release.set()
    wait_for(lambda: "reply" in server.call(**turn))
    server.call(**turn | {"request": request_id * 2})
    first, retry, other = (request.headers["Idempotency-Key"] for request in service.requests)
    assert first == retry != other


def test_an_unset_secret_is_named(tmp_path):
    with JsonService() as service:
        said = run_dinah("chat", rooms_bot(tmp_path, service), stdin="book it\n").stdout
    assert (said, service.requests) == ("Failed: the variable DINAH_SECRET_ROOMS is not set.\n", [])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('url = "http://{host}/a"', "{host} may not stand in a host"),
        ('url = "smtp://127.0.0.1"', "needs `to` and `from`"),
        ('url = "smtp://127.0.0.1"\nfrom = "a@a.example"\nto = "{email}"', "{email} may not"),
        ('url = "http://127.0.0.1"\nbody = "{a}"', "must be a table"),
    ],
)
def test_a_bad_service_is_refused_at_its_line(tmp_path, settings, cause):
    write_bot(tmp_path, {"main.aiml": aiml(RULES), "bot.toml": f"\n[services.s]\n{settings}"})
    with pytest.raises(BotError) as error:
        Bot.load(tmp_path)
    assert str(error.value).startswith("bot.toml:2: ")
    assert cause in str(error.value)


@pytest.mark.parametrize(
    "typed",
    [
        "Hi\r\nBcc: eve@evil.example\r\n.\r\nRCPT TO:<eve@evil.example>\nZoë",
        "=?utf-8?q?a=0D=0ABcc:_eve@evil.example?=",
        "ann@home.example, eve@evil.example\u2028Bcc: eve@evil.example",
    ],
)
def test_a_mail_gets_no_header_or_recipient_from_a_visitor(tmp_path, typed):
    envelopes = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    inbox = Controller(Inbox(), "127.0.0.1", free_port(), ready_timeout=60)
    settings = f"""[services.desk]
        url = "smtp://127.0.0.1:{inbox.port}"
        from = "bot@desk.example"
        to = "Front desk <staff@desk.example>"
        subject = "About {{message}}"
        reply_to = "{{message}}"
        timeout = 60"""
    rules = {"HELLO": "Good day.", "*": '<sraix service="desk"><message/></sraix>Sent.'}
    bot = write_bot(tmp_path / "bot", {"main.aiml": aiml(rules), "bot.toml": settings})
    inbox.start()
    try:
        with serving(tmp_path, bot) as server:
            said = [server.ask(text) for text in ("hello", typed, "ann@home.example")]
    finally:
        inbox.stop()
    assert said == ["Good day.", "Sent.", "Sent."]
    assert [each.rcpt_tos for each in envelopes] == [["staff@desk.example"]] * 2
    mail, plain = (message_from_bytes(each.content, policy=policy.default) for each in envelopes)
    assert set(plain) - set(mail) == {"Reply-To"}
    assert set(mail) <= set(plain)
    assert mail.get_content().split()[: len(typed.split())] == typed.split()
    assert "Visitor: hello\r\nbot: Good day." in mail.get_content()


FUNCTIONS = """
import os

def work(fields):
    print("chatter")
    if fields["input"] == "crash":
        os._exit(1)
    while fields["input"] == "spin":
        pass
    return {"die": int(fields["input"]) + int(fields["bonus"])}
"""


def test_a_function_that_hangs_or_crashes_costs_only_its_own_turn(tmp_path):
    rules = {"*": '<sraix service="work" default="No: "><star/></sraix><srai>SHOW</srai>'}
    rules["SHOW"] = '<get name="service_error"/><get name="die"/>'
    files = {"bot/main.aiml": aiml(rules), "bot/bot.toml": "defaults.bonus = 1"}
    write_bot(tmp_path, files | {"game.py": FUNCTIONS})
    flags = ["--service", "work=game:work", "--command-timeout", 2, "--pumps", 1]
    with serving(tmp_path, "bot", *flags, cwd=tmp_path) as server, server.frames() as wire:
        pumps = server.pids("interpreter")
        wire.send({"id": 1, "client": "slow", "text": "spin"})
        assert server.ask("crash", "a") == "No:its process ended"
        assert server.ask("x", "b") == "No:it raised ValueError"
        assert server.ask("3", "c") == "4"
        assert wire.frame()["reply"] == "No:it took longer than 2 seconds"
        assert server.pids("interpreter") == pumps
    assert "4" in run_dinah("chat", "bot", *flags[:2], stdin="3\n", cwd=tmp_path).stdout
    missing = run_dinah("chat", "bot", "--service", "work=game:rest", cwd=tmp_path)
    assert "game:rest cannot be imported" in missing.stderr
