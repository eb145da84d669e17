"""Telegram, Discord and Slack on loopback, as far as their API references describe them."""

import asyncio
import html
import itertools
import json
import re
import time
import zlib

from aiohttp import web

from connect.driving import TOKEN, Chat, Heard, until


def json_response(body, status=200, **headers):
    """With no charset, as Discord sends it."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return web.Response(
        body=json.dumps(body).encode(),
        status=status,
        headers=headers,
        content_type="application/json",
    )


class StandIn(Chat):
    """`say` returns what was delivered, for `deliver` to send again."""

    ROOM = "555"

    def __init__(self):
        super().__init__()
        self.variables = {f"DINAH_{self.name.upper()}_TOKEN": TOKEN}
        self.ids = itertools.count(time.time_ns() // 1000)
        self.socket = None
        # Answer the next post with a 429. `waited` is then the time until the one after it.
        self.limit_next = False
        self.limited_at = self.waited = None
        self.takes_pictures = True

    async def __aenter__(self):
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", self.handle)
        self._runner = web.AppRunner(application, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.socket_url = self.url.replace("http", "ws") + "/socket"
        return self

    async def __aexit__(self, *exception):
        await self._runner.cleanup()

    def is_limited(self):
        if self.limit_next:
            self.limit_next, self.limited_at = False, time.monotonic()
            return True
        if self.limited_at and not self.waited:
            self.waited = time.monotonic() - self.limited_at
        return False

    async def say_as_bot(self, text):
        await self.say("99", text, room=True, is_bot=True)

    async def open_socket(self):
        return await until(lambda: self.socket is not None and [self.socket])

    async def hang_up(self):
        socket, self.socket = self.socket, None
        await socket.close(code=4000)


class Telegram(StandIn):
    name = "telegram"
    ME = {"id": 7001, "is_bot": True, "first_name": "Helper", "username": "helper_bot"}  # noqa: RUF012

    def __init__(self):
        super().__init__()
        self.unconfirmed = []
        self.answered_presses = []
        self.is_failing = False

    async def handle(self, request):
        token, method = request.path.removeprefix("/bot").split("/")
        fields = dict(await request.post())
        if token != TOKEN:
            return self._error(401, "Unauthorized")
        result = True
        if method == "getMe":
            result = self.ME
        elif method == "getUpdates":
            offset = int(fields.get("offset", 0))
            self.unconfirmed = [each for each in self.unconfirmed if each["update_id"] >= offset]
            await until(lambda: self.unconfirmed or self.is_failing)
            if self.is_failing:
                self.is_failing = False
                return self._error(502, f"Bad Gateway at {request.path}")
            result = self.unconfirmed
        elif method == "answerCallbackQuery":
            self.answered_presses.append(fields["callback_query_id"])
        else:
            return self._post(method, fields)
        return json_response({"ok": True, "result": result})

    def _post(self, method, fields):
        markup = json.loads(fields.get("reply_markup", '{"inline_keyboard": []}'))
        buttons = {b["text"]: b["callback_data"] for row in markup["inline_keyboard"] for b in row}
        text = fields.get("text", "")
        if self.is_limited():
            return self._error(429, "Too Many Requests", parameters={"retry_after": 1})
        is_valid = {"sendPhoto": self.takes_pictures, "sendMessage": 0 < len(text) <= 4096}[method]
        if not is_valid or any(len(data.encode()) > 64 for data in buttons.values()):
            return self._error(400, "Bad Request")
        message = self._message(self.ME, fields["chat_id"], text) | {"reply_markup": markup}
        heard = Heard(text, fields.get("photo", ""), buttons, fields | {"message": message})
        self.unread[fields["chat_id"]].append(heard)
        return json_response({"ok": True, "result": message})

    def _error(self, code, description, **more):
        body = {"ok": False, "error_code": code, "description": description}
        return json_response(body | more, code)

    def _message(self, user, place, text):
        chat = {"id": int(place), "type": "supergroup" if place == self.ROOM else "private"}
        return {"message_id": next(self.ids), "from": user, "chat": chat, "date": 1, "text": text}

    def address(self, text):
        return f"@Helper_bot {text}"

    async def say(self, person, text, room=False, is_bot=False, **more):
        user = {"id": int(person), "is_bot": is_bot, "first_name": "Someone"}
        message = self._message(user, self.ROOM if room else person, text) | more
        return await self.deliver({"message": message})

    async def press(self, person, heard, label):
        user = {"id": int(person), "is_bot": False, "first_name": "Someone"}
        query = {"id": str(next(self.ids)), "from": user, "chat_instance": "1"}
        query |= {"message": heard.raw["message"], "data": heard.buttons[label]}
        await self.deliver({"callback_query": query})
        await until(lambda: query["id"] in self.answered_presses)

    async def deliver(self, update):
        self.unconfirmed.append({"update_id": next(self.ids), **update})
        return update

    async def hang_up(self):
        self.is_failing = True


class Discord(StandIn):
    name = "discord"
    PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15
    MESSAGE_INTENTS = 1 << 9 | 1 << 12

    def __init__(self):
        super().__init__()
        self.me = self._user("7001", is_bot=True)
        self.answered_presses = []
        self._sequence = itertools.count(1)

    async def handle(self, request):
        if request.path == "/socket":
            return await self._gateway(request)
        if press := re.fullmatch(r"/interactions/(\d+)/press-token/callback", request.path):
            assert (await request.json())["type"] == 6
            self.answered_presses.append(press[1])
            return json_response({"interaction": {"id": press[1], "type": 3}})
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return json_response({"message": "401: Unauthorized", "code": 0}, 401)
        if channel := re.fullmatch(r"/channels/(\d+)/messages", request.path):
            return self._post(channel[1], await request.json())
        application = {"id": "7001", "name": "helper", "description": "", "icon": None}
        application |= {"bot_public": True, "bot_require_code_grant": False, "verify_key": ""}
        bodies = {
            "/users/@me": self.me,
            "/oauth2/applications/@me": application | {"owner": self._user("1")},
            "/gateway": {"url": self.socket_url},
        }
        return json_response(bodies[request.path])

    def _post(self, channel, body):
        if self.is_limited():
            limited = {"message": "You are being rate limited.", "retry_after": 1, "global": False}
            return json_response(limited, 429, Via="1.1 google", Retry_After="1")
        text, embeds = body.get("content") or "", body.get("embeds", [])
        rows = body.get("components", [])
        buttons = {b["label"]: b["custom_id"] for row in rows for b in row["components"]}
        too_long = len(text) > 2000 or len(body["nonce"]) > 25
        too_long |= any(len(data) > 100 for data in buttons.values())
        if too_long or (embeds and not self.takes_pictures):
            return json_response({"message": "Invalid Form Body", "code": 50035}, 400)
        picture = embeds[0]["image"]["url"] if embeds else ""
        self.unread[channel].append(Heard(text, picture, buttons, body))
        message = self._message(self.me, channel, text)
        self._echo = asyncio.create_task(self.deliver(("MESSAGE_CREATE", message)))
        return json_response(message)

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        # Another compression, where the library has one, is answered with plain frames.
        socket.zlib = request.query.get("compress") == "zlib-stream" and zlib.compressobj()
        await self._send(socket, {"op": 10, "d": {"heartbeat_interval": 45000}})
        async for frame in socket:
            op, data = frame.json()["op"], frame.json()["d"]
            if op == 1:
                await self._send(socket, {"op": 11})
            elif op == 2 and data["intents"] & self.PRIVILEGED_INTENTS:
                await socket.close(code=4014)
            elif op == 2 and data["intents"] & self.MESSAGE_INTENTS == self.MESSAGE_INTENTS:
                ready = {"v": 10, "user": self.me, "session_id": "s", "guilds": []}
                self.socket = socket
                await self.deliver(("READY", ready | {"resume_gateway_url": self.socket_url}))
            elif op == 6 and data["session_id"] == "s":
                self.socket = socket
                await self.deliver(("RESUMED", {}))
        return socket

    async def _send(self, socket, payload):
        if stream := socket.zlib:
            data = stream.compress(json.dumps(payload).encode()) + stream.flush(zlib.Z_SYNC_FLUSH)
            await socket.send_bytes(data)
        else:
            await socket.send_json(payload)

    def _user(self, id_, is_bot=False):
        return {"id": id_, "username": "u", "discriminator": "0", "avatar": None, "bot": is_bot}

    def _message(self, user, channel, text):
        message = {"id": str(next(self.ids)), "channel_id": channel, "author": user, "type": 0}
        message |= {"content": text, "mentions": [self.me] if "<@7001>" in text else []}
        message |= {"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None}
        message |= {"tts": False, "pinned": False, "mention_everyone": False}
        message |= {"mention_roles": [], "attachments": [], "embeds": []}
        return message | ({"guild_id": "9"} if channel == self.ROOM else {})

    def address(self, text):
        return f"<@7001> {text}"

    async def say(self, person, text, room=False, is_bot=False):
        message = self._message(self._user(person, is_bot), self.ROOM if room else person, text)
        return await self.deliver(("MESSAGE_CREATE", message))

    async def press(self, person, heard, label):
        press = {"id": str(next(self.ids)), "application_id": "7001", "type": 3, "version": 1}
        press |= {"token": "press-token", "user": self._user(person), "channel_id": person}
        press |= {"channel": {"id": person, "type": 1}, "attachment_size_limit": 1}
        press["data"] = {"component_type": 2, "custom_id": heard.buttons[label]}
        await self.deliver(("INTERACTION_CREATE", press))
        await until(lambda: press["id"] in self.answered_presses)

    async def deliver(self, event):
        (socket,) = await self.open_socket()
        await self._send(socket, {"op": 0, "s": next(self._sequence), "t": event[0], "d": event[1]})
        return event


class Slack(StandIn):
    name = "slack"

    def __init__(self):
        super().__init__()
        self.variables["DINAH_SLACK_APP_TOKEN"] = f"xapp-{TOKEN}"
        self.unacknowledged = set()

    async def handle(self, request):
        if request.path == "/socket":
            return await self._socket_mode(request)
        token = f"xapp-{TOKEN}" if request.path == "/apps.connections.open" else TOKEN
        if request.headers["Authorization"] != f"Bearer {token}":
            return json_response({"ok": False, "error": "invalid_auth"})
        if request.path == "/chat.postMessage":
            return self._post(await request.json())
        bodies = {
            "/auth.test": {"user": "helper", "user_id": "UME", "bot_id": "BME"},
            "/apps.connections.open": {"url": self.socket_url},
        }
        return json_response({"ok": True} | bodies[request.path])

    def _post(self, body):
        if self.is_limited():
            return json_response({"ok": False, "error": "ratelimited"}, 429, Retry_After="1")
        heard = Heard("", raw=body)
        for block in body["blocks"]:
            if block["type"] == "image":
                heard.picture = block["image_url"]
            elif block["type"] == "actions":
                heard.buttons = {b["text"]["text"]: b["value"] for b in block["elements"]}
            else:
                pieces = block["elements"][0]["elements"]
                heard.text = "".join(p[{"text": "text", "link": "url"}[p["type"]]] for p in pieces)
        if len(body["text"]) > 4000 or (heard.picture and not self.takes_pictures):
            return json_response({"ok": False, "error": "invalid_blocks"})
        self.unread[body["channel"][1:]].append(heard)
        if body["channel"].startswith("D"):
            echo = self.say("UME", heard.text, is_bot=True, channel=body["channel"])
            self._echo = asyncio.create_task(echo)
        return json_response({"ok": True, "channel": body["channel"], "ts": self._ts()})

    async def _socket_mode(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self.socket = socket
        async for frame in socket:
            self.unacknowledged.remove(frame.json()["envelope_id"])
        return socket

    def _ts(self):
        return "{}.{:06}".format(*divmod(next(self.ids), 10**6))

    def address(self, text):
        return f"@helper {text}"

    async def say(self, person, text, room=False, is_bot=False, **more):
        text = html.escape(text, quote=False).replace("@helper", "<@UME>")
        event = {"type": "app_mention" if "<@UME>" in text else "message", "user": person}
        event |= {
            "text": text,
            "ts": self._ts(),
            "channel": f"C{self.ROOM}" if room else f"D{person}",
        }
        if event["type"] == "message":
            event["channel_type"] = "channel" if room else "im"
        event |= ({"bot_id": "B1"} if is_bot else {}) | more
        return await self.deliver(("events_api", {"type": "event_callback", "event": event}))

    async def press(self, person, heard, label):
        action = {"type": "button", "value": heard.buttons[label], "action_ts": self._ts()}
        payload = {"type": "block_actions", "user": {"id": person}, "actions": [action]}
        await self.deliver(("interactive", payload | {"channel": {"id": f"D{person}"}}))

    async def deliver(self, event):
        (socket,) = await self.open_socket()
        self.unacknowledged.add(id_ := str(next(self.ids)))
        await socket.send_json({"envelope_id": id_, "type": event[0], "payload": event[1]})
        return event
