"""Against ngircd."""

import asyncio
import contextlib
import secrets
import socket
import ssl
import subprocess

import pytest

from connect.driving import (
    TOKEN,
    Chat,
    Connector,
    Heard,
    check_conversation,
    check_wrong_token,
    echo_in_room,
    inputs,
    until,
)
from support.certificates import make_certificate
from support.front import wait_for
from support.programs import require_program
from support.server import free_port

CONFIGURATION = """
[Global]
Name = irc.test
Info = test
Listen = 127.0.0.1
Ports = {port}
Password = {password}
MotdPhrase = Hello
[Limits]
MaxConnectionsIP = 0
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
IncludeDir = {empty}
"""


@pytest.fixture
def ngircd(tmp_path):
    program, port = require_program("ngircd", "/usr/sbin/ngircd"), free_port()
    (empty := tmp_path / "empty").mkdir()
    (file := tmp_path / "ngircd.conf").write_text(
        CONFIGURATION.format(port=port, password=TOKEN, empty=empty)
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "--nodaemon", "--config", file]) as process:
        try:
            wait_for(is_listening)
            yield port
        finally:
            process.kill()


class Irc(Chat):
    name = "irc"
    flags = ("--nick", "helper", "--join", "room", "--lines-per-second", "20")
    has_buttons = False
    words_past_limit = 100

    def __init__(self, port, scheme="irc"):
        super().__init__()
        self._port = port
        self.url = f"{scheme}://127.0.0.1:{port}"
        self.variables = {"DINAH_IRC_TOKEN": TOKEN}
        self.lines, self.writers, self._readers = [], {}, []

    async def person(self, nick=None, mode="+w"):
        nick = nick or f"P{secrets.token_hex(3)}"
        reader, self.writers[nick] = await asyncio.open_connection("127.0.0.1", self._port)
        self._readers.append(asyncio.create_task(self._read(nick, reader, not self._readers)))
        self.write(nick, f"PASS {TOKEN}\r\nNICK {nick}\r\nUSER someone 0 * :Someone")
        await self.saw(f" 376 {nick} ")
        self.write(nick, f"MODE {nick} {mode}\r\nJOIN #room")
        await self.saw(f" 366 {nick} ")
        return nick

    async def _read(self, nick, reader, minds_room):
        async for line in reader:
            self.lines.append(line := line.decode().removesuffix("\r\n"))
            if line.startswith(":helper!") and " PRIVMSG " in line:
                _, _, target, text = line.split(" ", 3)
                if target == nick or minds_room:
                    self.unread[target.removeprefix("#")].append(Heard(text[1:]))

    async def saw(self, text):
        await until(lambda: any(text in line for line in self.lines))

    def write(self, nick, line):
        self.writers[nick].write(f"{line}\r\n".encode())

    def key(self, person):
        return f"irc:127.0.0.1/{person.lower()}"

    def address(self, text):
        return f"Helper: {text}"

    async def say(self, person, text, room=False):
        self.write(person, f"PRIVMSG {'#room' if room else 'helper'} :{text}")

    async def say_as_bot(self, text):
        await self.say(await self.person("robot", "+B"), text, room=True)
        await self.saw(":robot!~someone@127.0.0.1 PRIVMSG")


async def test_people_on_a_real_server(ngircd, dinah):
    chat = Irc(ngircd)
    ann = await chat.person()
    await check_wrong_token(chat, dinah, "DINAH_IRC_TOKEN")
    async with Connector(chat, dinah) as connector:
        await chat.saw(":helper!~dinah@127.0.0.1 JOIN")
        await check_conversation(chat, dinah)
        nick, _, echo = (await echo_in_room(chat, dinah)).text.partition(": ")
        assert nick in chat.writers and echo.isprintable() and echo.endswith("QUIT !op.")
        chat.write(ann, "WHOIS helper")
        await chat.saw(f" 335 {ann} helper ")

        assert await chat.ask(ann, "\x02Count\x02") == "i"
        await connector.kill()
        await chat.saw(":helper!~dinah@127.0.0.1 QUIT")
        # Someone else has the nick for a while.
        await chat.person("HELPER")
        await connector.start()
        await until(lambda: "the nick helper is in use" in connector.output)
        chat.write("HELPER", "QUIT")
        await connector.connected()
        assert await chat.ask(ann, "Count") == "ii"
    assert inputs(dinah, chat.key(ann)) == ["Count", "Count"]
    assert not inputs(dinah, chat.key("robot"))
    for writer in chat.writers.values():
        writer.close()


async def test_tls_and_the_tags_for_accounts_ids_bots_and_history(dinah, tmp_path):
    """ngircd has no tags, so this server is scripted."""
    heard = []
    script = {
        "CAP LS": ":s CAP * LS * :account-tag batch\r\n:s CAP * LS :message-tags",
        "CAP REQ": ":s CAP * ACK :account-tag batch message-tags",
        "CAP END": "\r\n".join(
            [
                ":s 001 helper :Hello",
                "@batch=1;account=Ann :ann!a@h PRIVMSG #room :helper: Count",
                "@bot;account=Ann :ann!a@h PRIVMSG helper :Count",
                *["@msgid=m1;account=Ann :ann!a@h PRIVMSG helper :Count"] * 2,
                "@msgid=m2;account=Ann :away!a@h PRIVMSG helper :Count",
            ]
        ),
    }

    async def serve(reader, writer):
        with contextlib.closing(writer):
            async for line in reader:
                heard.append(line.decode().split())
                if reply := script.get(" ".join(heard[-1][:2])):
                    writer.write(f"{reply}\r\n".encode())

    certificate, key = make_certificate(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)
    chat = Irc(server.sockets[0].getsockname()[1], "ircs")
    async with Connector(chat, dinah) as untrusting:
        await until(lambda: "CERTIFICATE_VERIFY_FAILED" in untrusting.output)
    async with server, Connector(chat, dinah, SSL_CERT_FILE=str(certificate)):
        await until(lambda: any(words[:2] == ["PRIVMSG", "away"] for words in heard))
    assert [words[1:] for words in heard if words[0] == "PRIVMSG"] == [["ann", "i"], ["away", "ii"]]
    (request,) = [words[2:] for words in heard if words[:2] == ["CAP", "REQ"]]
    assert {word.lstrip(":") for word in request} == {"account-tag", "batch", "message-tags"}
    assert inputs(dinah, "irc:127.0.0.1/account/ann") == ["Count", "Count"]
