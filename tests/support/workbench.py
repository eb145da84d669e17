"""Driving the workbench, by its page or as its page does."""

import http.client
import json
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from .onslaught import QUESTIONS
from .programs import DINAH

OWN_FILE = "zz-workbench.aiml"


@contextmanager
def workbench(bot, *log):
    command = [*DINAH, "workbench", bot, *(log or [QUESTIONS])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()
            assert process.wait(60) == 0


def post(address, action, headers=None, **fields):
    parts = urlsplit(address)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        headers = {"Authorization": f"Bearer {parts.fragment}"} | (headers or {})
        connection.request("POST", f"/api/{action}", json.dumps(fields), headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def say(tab, text):
    tab.get_by_label("Message").fill(text)
    press(tab, "Send")
