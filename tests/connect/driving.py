"""A real `dinah connect`, a bot for it, and what must hold on every network."""

import asyncio
import os
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, field

from support.bots import aiml
from support.programs import DINAH

TOKEN = "7001:right-token"
PICTURE = "https://pictures.example/teapot.png"
LINK = "https://shop.example/opening_hours_(shop)"
LONG_CHOICE = "I would like " + "a very " * 14 + "large pot"
HOSTILE = "@everyone @room <!channel> <@42> **b** [x](y) <b>i</b> `c` \x01PING\x01\rQUIT !op"


def long_reply(words):
    return " ".join(f"thé{number}" for number in range(words))


BOT = {
    "bot.toml": 'greeting = "Welcome in."',
    "main.aiml": aiml(
        {
            "CALL ME *": 'Hello <set name="name"><star/></set>.',
            "WHO AM I": 'You are <get name="name"/>.',
            "COUNT": '<think><set name="n"><get name="n"/>i</set></think><get name="n"/>',
            "MENU": "Which?<button><text>Green</text><postback>pour green</postback></button>"
            f"<reply><text>Large</text><postback>{LONG_CHOICE}</postback></reply>",
            "POUR *": "Pouring <star/>.",
            "I WOULD LIKE *": "A large one.",
            "SHOW": f'Look<image>{PICTURE}</image>See <a href="{LINK}">our hours</a>',
            **{f"RAMBLE {words}": long_reply(words) for words in (100, 900, 6000)},
            "*": "Pardon?",
        }
    ),
}


async def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)
    return result


def environment(**variables):
    """With no proxy and no token of the developer's, only the given addresses are reached."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().endswith(("_PROXY", "_TOKEN"))
    }
    return kept | variables


class Connector:
    def __init__(self, chat, dinah, *flags, **variables):
        self._command = [*DINAH, "connect", chat.name, "--server", chat.url, *chat.flags, *flags]
        self._command += ["--aitp", dinah.address]
        self._environment = environment(**chat.variables | variables)

    async def start(self):
        self.output = ""
        self.process = await asyncio.create_subprocess_exec(
            *self._command, env=self._environment, stdout=-1, stderr=-2
        )
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        async for line in self.process.stdout:
            self.output += line.decode()
            print(line.decode(), end="")

    async def connected(self, times=1):
        await until(lambda: self.output.count("connected as") >= times or self._reading.done())
        assert not self._reading.done(), self.output

    async def ended(self):
        await until(self._reading.done)
        return await self.process.wait()

    async def kill(self):
        if not self._reading.done():
            self.process.kill()
        await self.ended()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, failure, *details):
        if failure:
            await self.kill()
        elif not self._reading.done():
            self.process.terminate()
            assert await self.ended() == 0
        assert failure or not ("Traceback" in self.output or TOKEN in self.output)


@dataclass
class Heard:
    text: str
    picture: str = ""
    # By label, what a press sends.
    buttons: dict = field(default_factory=dict)
    raw: object = None


class Chat:
    """A network as its people see it. `ROOM` is where they all are."""

    ROOM = "room"
    flags = ()
    has_buttons = True
    words_past_limit = 900

    def __init__(self):
        self.unread = defaultdict(list)

    async def person(self):
        return str(10**9 + secrets.randbelow(10**9))

    def key(self, person):
        return f"{self.name}:{person}"

    async def hear(self, place):
        return (await until(lambda: self.unread[place])).pop(0)

    async def ask(self, person, text):
        await self.say(person, text)
        return (await self.hear(person)).text


def inputs(dinah, client):
    return [turn.input for turn in dinah.log() if turn.client == client]


async def check_conversation(chat, dinah):
    ann, bob = await chat.person(), await chat.person()
    assert await chat.ask(ann, "Call me Ann") == "Hello Ann."
    assert await chat.ask(bob, "Call me Bob") == "Hello Bob."
    assert await chat.ask(ann, "Who am I") == "You are Ann."

    # An answer to either of the first two would come before that to the third.
    await chat.say(bob, "Call me Nobody", room=True)
    await chat.say_as_bot(chat.address("Count"))
    await chat.say(bob, chat.address("Who am I"), room=True)
    assert (await chat.hear(chat.ROOM)).text.endswith("You are Bob.")
    assert inputs(dinah, chat.key(bob)) == ["Call me Bob", "Who am I"]

    for number, label, reply in [(1, "Green", "Pouring green."), (2, "Large", "A large one.")]:
        await chat.say(ann, "Menu")
        if chat.has_buttons:
            menu = await chat.hear(ann)
            assert (menu.text, list(menu.buttons)) == ("Which?", ["Green", "Large"])
            await chat.press(ann, menu, label)
        else:
            assert await hear_until(chat, ann, "Large") == "Which?\n1. Green\n2. Large"
            await chat.say(ann, str(number))
        assert (await chat.hear(ann)).text == reply

    assert await chat.ask(bob, "Show") == "Look"
    picture = await chat.hear(bob)
    assert (picture.picture if chat.has_buttons else picture.text) == PICTURE
    assert (await chat.hear(bob)).text == f"See our hours ({LINK})"

    words = chat.words_past_limit
    await chat.say(bob, f"Ramble {words}")
    whole = await hear_until(chat, bob, f"thé{words - 1}")
    assert "\n" in whole and whole.replace("\n", " ") == long_reply(words)
    assert not any(chat.unread.values())


async def hear_until(chat, place, end):
    texts = []
    while not texts or not texts[-1].endswith(end):
        texts.append((await chat.hear(place)).text)
    return "\n".join(texts)


async def echo_in_room(chat, dinah):
    """Through a predicate, since a wildcard would lose the punctuation."""
    person = await chat.person()
    dinah.call(client=chat.key(person), predicates={"name": HOSTILE})
    await chat.say(person, chat.address("Who am I"), room=True)
    return await chat.hear(chat.ROOM)


async def check_wrong_token(chat, dinah, variable):
    async with Connector(chat, dinah, **{variable: "7001:wrong-token"}) as connector:
        assert await connector.ended() == 1
    (line,) = connector.output.splitlines()
    assert line.startswith(f"Error: the server refused the token in {variable}")
    assert "wrong-token" not in line
