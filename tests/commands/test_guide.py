"""docs/guide.md, followed step by step."""

import re
import shlex
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

from support.bots import write_bot
from support.browser import browser, page  # noqa: F401
from support.programs import DINAH, run_dinah
from support.server import free_port

GUIDE = (Path(__file__).parents[2] / "docs/guide.md").read_text("utf-8")


def test_a_sheet_becomes_a_widget_that_takes_a_message(tmp_path, page, monkeypatch):  # noqa: F811
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    site, port = ThreadingHTTPServer(("127.0.0.1", 0), handler), str(free_port())
    threading.Thread(target=site.serve_forever, daemon=True).start()
    monkeypatch.setenv("DINAH_HTTP_PORT", port)
    monkeypatch.setenv("DINAH_AITP_PORT", "0")
    guide = GUIDE.replace(":1991", f":{port}").replace(":8000", f":{site.server_port}")
    new, trial, reply, serve, html, afterwards = re.findall(r"(?s)```\w+\n(.*?)```", guide)

    def run(commands):
        script = f'set -e\ndinah() {{ {shlex.join(DINAH)} "$@"; }}\n{commands}'
        return subprocess.check_output(["sh", "-c", script], cwd=tmp_path, text=True)

    try:
        assert run(new + trial).endswith(reply)
        run(serve)
        write_bot(tmp_path, {"site/index.html": html})
        page.goto(f"http://localhost:{site.server_port}")
        page.get_by_role("button", name="Chat").click()
        for typed, said in [
            ("do you have wfii", "Ask at the desk"),
            ("Are llamas ticklish?", "Sorry"),
            ("can I speak to a human", "What is your message?"),
            ("I left my umbrella.", "Which e-mail address"),
            ("ann@example.org", "We will reply to ann@example.org"),
        ]:
            page.get_by_role("textbox").fill(typed)
            page.keyboard.press("Enter")
            expect(page.locator(".bot .bubble").last).to_contain_text(said)
        output = run(afterwards)
        assert "I left my umbrella." in output
        assert "llamas" in output.lower()
    finally:
        run_dinah("stop", cwd=tmp_path)
        site.shutdown()
        site.server_close()
