import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from support.bots import write_bot
from support.browser import browser, page  # noqa: F401
from support.chat import converse, last_reply, send
from support.forms import BY_SPELLING, FAQ, ROOM
from support.server import serving

SERVICE = """[services.rooms]
url = "http://127.0.0.1:%d/bookings"
method = "POST"
body = { day = "{date}", at = "{time}", people = "{people}" }
store = { reference = "booking.id" }
"""


class Bookings(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self.send_response(201)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"booking": {"id": "R7"}}')


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Bookings) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_booking_with_a_correction_a_question_and_a_restart(tmp_path, page, service):  # noqa: F811
    settings = BY_SPELLING + SERVICE % service.server_port
    files = {"room.form.toml": ROOM, "faq.csv": FAQ, "bot.toml": settings}
    with serving(tmp_path, write_bot(tmp_path / "desk", files), "--pumps", 1) as server:
        page.goto(server.url)
        converse(page, "I need a meeting room for four", "Which day?")
        converse(page, "6 March 2099", "What time?")
        converse(page, "is there any parking?", "Parking is free. What time?")
        server.stop()
        server.start()
        page.reload()
        send(page, "noon")
        expect(last_reply(page)).to_contain_text("4 people on Friday 6 March 2099 at 12:00 pm.")
        send(page, "no, make it three")
        expect(last_reply(page)).to_contain_text("3 people on")
        page.locator(".turn").last.get_by_role("button", name="Yes").click()
        expect(last_reply(page)).to_have_text("Booked. Your reference is R7.")
        send(page, "yes")
        expect(last_reply(page)).to_have_text("I have no answer for that.")
        [submission] = json.loads(server.run("forms", "--json").stdout)["submissions"]
    assert service.requests == [{"day": "2099-03-06", "at": "12:00", "people": "3"}]
    assert submission["values"] == {"date": "2099-03-06", "time": "12:00", "people": "3"}
