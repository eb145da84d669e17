"""Against Synapse. It is slow to start, so one test holds everything."""

import asyncio
import base64
import json
import os
import secrets
import socket
import subprocess

import aiohttp
import pytest

from connect.driving import (
    Chat,
    Connector,
    Heard,
    check_conversation,
    check_wrong_token,
    echo_in_room,
    environment,
    inputs,
)
from support.front import wait_for
from support.programs import require_program
from support.server import free_port

HELPER = "@helper:test"
POSITION = f"user/{HELPER}/account_data/dinah.connect.position"


@pytest.fixture
def synapse(tmp_path):
    program = require_program(os.environ.get("SYNAPSE") or "synapse_homeserver")
    port, unlimited = free_port(), {"per_second": 1000, "burst_count": 1000}
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
    settings = {
        "server_name": "test",
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key": f"ed25519 a {base64.b64encode(os.urandom(32)).decode().rstrip('=')}",
        "macaroon_secret_key": "test",
        # It talks to no other server.
        "report_stats": False,
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        **dict.fromkeys(["rc_message", "rc_registration", "rc_room_creation"], unlimited),
        "rc_joins": {"local": unlimited},
        "rc_invites": dict.fromkeys(["per_room", "per_user", "per_issuer"], unlimited),
    }
    (tmp_path / "synapse.yaml").write_text(json.dumps(settings))
    log = tmp_path / "synapse.log"

    def is_listening():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [program, "--config-path", "synapse.yaml"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=tmp_path, stderr=output, env=environment()) as process,
    ):
        try:
            wait_for(is_listening, 300)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


class Matrix(Chat):
    name = "matrix"
    has_buttons = False
    words_past_limit = 6000

    def __init__(self, url, session):
        super().__init__()
        self.url, self._session = url, session
        self._tokens, self.rooms, self._heard = {}, {}, set()

    async def call(self, user, method, path, body=None):
        headers = {"Authorization": f"Bearer {self._tokens[user]}"} if user else {}
        url = f"{self.url}/_matrix/client/v3/{path}"
        async with self._session.request(method, url, json=body, headers=headers) as response:
            assert response.ok, await response.text()
            return await response.json()

    async def register(self, name):
        body = {"username": name, "password": name, "auth": {"type": "m.login.dummy"}}
        account = await self.call(None, "POST", "register", body)
        self._tokens[account["user_id"]] = account["access_token"]
        return account["user_id"]

    async def open(self):
        self.variables = {"DINAH_MATRIX_TOKEN": self._tokens[await self.register("helper")]}
        self.host = await self.register("host")
        room = {"preset": "public_chat", "room_alias_name": "room"}
        self.rooms[self.ROOM] = (await self.call(self.host, "POST", "createRoom", room))["room_id"]

    async def person(self):
        user = await self.register(f"p{secrets.token_hex(4)}")
        await self.call(user, "POST", f"join/{self.rooms[self.ROOM]}", {})
        room = {"is_direct": True, "invite": [HELPER]}
        self.rooms[user] = (await self.call(user, "POST", "createRoom", room))["room_id"]
        return user

    def address(self, text):
        return f"helper: {text}"

    async def say(self, person, text, room=False, **more):
        path = f"rooms/{self.rooms[self.ROOM if room else person]}/send/m.room.message"
        content = {"msgtype": "m.text", "body": text} | more
        return (await self.call(person, "PUT", f"{path}/{secrets.token_hex()}", content))[
            "event_id"
        ]

    async def say_as_bot(self, text):
        await self.say(self.host, text, room=True, msgtype="m.notice")

    async def hear(self, place):
        reader = self.host if place == self.ROOM else place
        async with asyncio.timeout(120):
            while True:
                page = await self.call(reader, "GET", f"rooms/{self.rooms[place]}/messages?dir=b")
                for event in reversed(page["chunk"]):
                    is_reply = (event["sender"], event["type"]) == (HELPER, "m.room.message")
                    if is_reply and event["event_id"] not in self._heard:
                        self._heard.add(event["event_id"])
                        return Heard(event["content"]["body"], raw=event["content"])
                await asyncio.sleep(0.05)


async def test_people_on_a_real_homeserver(synapse, dinah):
    async with aiohttp.ClientSession() as session:
        chat = Matrix(synapse, session)
        await chat.open()
        await check_wrong_token(chat, dinah, "DINAH_MATRIX_TOKEN")
        await chat.say(chat.host, chat.address("Pour history"), room=True)
        async with Connector(chat, dinah, "--join", "#room:test") as connector:
            await connector.connected()
            await check_conversation(chat, dinah)
            await check_rooms(chat, dinah)
            assert inputs(dinah, chat.key(chat.host)) == ["Pour tea"]

            ann = await chat.person()
            assert await chat.ask(ann, "Count") == "i"
            earlier = await chat.call(HELPER, "GET", POSITION)
            assert await chat.ask(ann, "Count") == "ii"
            await connector.kill()
            # As if it had died before it stored its position.
            await chat.call(HELPER, "PUT", POSITION, earlier)
            await chat.say(ann, "Count")
            bob = await chat.person()
            await chat.say(bob, "Call me Early")
            await connector.start()
            assert (await chat.hear(ann)).text == "iii"
            assert (await chat.hear(bob)).text == "Hello Early."

            await connector.kill()
            await chat.call(HELPER, "PUT", POSITION, {"v": 1, "since": "unknown"})
            await connector.start()
            await connector.connected()
            assert await chat.ask(ann, "Count") == "iiii"
        assert inputs(dinah, chat.key(ann)) == ["Count"] * 4


async def check_rooms(chat, dinah):
    echo = await echo_in_room(chat, dinah)
    assert echo.raw["m.mentions"] == {} and "formatted_body" not in echo.raw
    assert "@room" not in echo.text and "<b>i</b>" in echo.text

    root = await chat.say(chat.host, "Tea, anyone?", room=True, **{"m.mentions": {}})
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": root}}
    await chat.say(chat.host, chat.address("Pour edits"), room=True, **edit)
    thread = {"rel_type": "m.thread", "event_id": root, "m.in_reply_to": {"event_id": root}}
    fields = {"m.relates_to": thread, "m.mentions": {"user_ids": [HELPER]}}
    await chat.say(chat.host, "> <@host:test> Tea, anyone?\n\nPour tea", room=True, **fields)
    reply = await chat.hear(chat.ROOM)
    assert (reply.text, reply.raw["m.relates_to"]["event_id"]) == ("Pouring tea.", root)
