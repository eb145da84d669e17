"""The real libraries of Telegram, Discord and Slack, and through them the shared loop."""

import asyncio
import re

import pytest

from connect.driving import (
    HOSTILE,
    LINK,
    PICTURE,
    Connector,
    check_conversation,
    check_wrong_token,
    echo_in_room,
    inputs,
    until,
)
from connect.stand_ins import Discord, Slack, Telegram
from dinah.tools.connect.connector import BURST, MOST_WAITING
from support.bots import write_bot
from support.server import serving


@pytest.fixture(params=[Telegram, Discord, Slack], ids=lambda kind: kind.name)
async def chat(request):
    async with request.param() as chat:
        yield chat


@pytest.fixture
async def telegram():
    async with Telegram() as chat:
        yield chat


def visible(text):
    return re.sub(r"[\s\x01\u200b]", "", text)


def telegram_shows(heard):
    assert "parse_mode" not in heard.raw and not re.search(r"@\w", heard.text)
    return heard.text


def discord_shows(heard):
    assert heard.raw["allowed_mentions"] == {"parse": []}
    assert not re.search(r"[*<\[`]|@everyone", re.sub(r"\\.", "", heard.text))
    return re.sub(r"\\(.)", r"\1", heard.text)


def slack_shows(heard):
    assert heard.raw["mrkdwn"] is False and "<" not in heard.raw["text"] and heard.raw["thread_ts"]
    return heard.text


SHOWS = {"telegram": telegram_shows, "discord": discord_shows, "slack": slack_shows}


async def test_a_conversation_outlasts_refusals_a_lost_connection_and_a_kill(chat, dinah):
    async with Connector(chat, dinah) as connector:
        await connector.connected()
        await check_conversation(chat, dinah)
        assert visible(HOSTILE) in visible(SHOWS[chat.name](await echo_in_room(chat, dinah)))
        await until(lambda: not getattr(chat, "unacknowledged", None))

        ann = await chat.person()
        chat.limit_next, chat.takes_pictures = True, False
        await chat.say(ann, "Show")
        texts = [(await chat.hear(ann)).text for _ in range(3)]
        assert texts == ["Look", PICTURE, f"See our hours ({LINK})"]
        assert chat.waited >= 1

        await chat.hang_up()
        first = await chat.say(ann, "Count")
        await chat.deliver(first)
        await chat.say(ann, "Count")
        assert [(await chat.hear(ann)).text for _ in range(2)] == ["i", "ii"]

        await until(lambda: not getattr(chat, "unconfirmed", None))
        await connector.kill()
        chat.socket = None
        await connector.start()
        await chat.deliver(first)
        assert (await chat.hear(ann)).text == "i"
        assert await chat.ask(ann, "Count") == "iii"
    assert inputs(dinah, chat.key(ann)) == ["Show", "Count", "Count", "Count"]


async def test_a_wrong_token_ends_it_with_one_line(chat, dinah):
    for variable in chat.variables:
        await check_wrong_token(chat, dinah, variable)


async def test_telegrams_commands_replies_and_growing_wait(telegram, dinah):
    chat, ann = telegram, await telegram.person()
    async with Connector(chat, dinah) as connector:
        assert await chat.ask(ann, "/start") == "Welcome in."
        assert await chat.ask(ann, "/count") == "i"
        await chat.say(ann, "/count", room=True)
        await chat.say(ann, "/count@other_bot @helper_bot", room=True)
        await chat.say(ann, "/count@helper_bot", room=True)
        heard = await chat.hear(chat.ROOM)
        await chat.say(ann, "Pour tea", room=True, reply_to_message=heard.raw["message"])
        assert (heard.text, (await chat.hear(chat.ROOM)).text) == ("ii", "Pouring tea.")

        for times in (2, 3):
            await chat.hang_up()
            await connector.connected(times)
    assert re.findall(r"again in (\S+) s", connector.output) == ["0.5", "1"]
    assert "/bot$DINAH_TELEGRAM_TOKEN/" in connector.output


async def test_a_flood_holds_up_only_its_sender(telegram, dinah):
    chat, ann, bob = telegram, await telegram.person(), await telegram.person()
    for _ in range(MOST_WAITING + 1):
        await chat.say(ann, "Count")
    async with Connector(chat, dinah, "--rate-limit", "0.001") as connector:
        await until(lambda: len(chat.unread[ann]) == BURST)
        assert await chat.ask(bob, "Count") == "i"
    assert [heard.text for heard in chat.unread[ann]] == ["i" * (n + 1) for n in range(BURST)]
    assert connector.output.count("dropped a message") == 1


async def test_it_outlasts_dinah_and_shares_no_rate_limit_there(telegram, tmp_path):
    chat, ann, bob = telegram, await telegram.person(), await telegram.person()
    flags = ["--only", "aitp", "--pumps", 1, "--rate-limit", 0.001, "--rate-burst", 3]
    with serving(tmp_path, write_bot(tmp_path / "faq", FAQ), *flags) as dinah:
        async with Connector(chat, dinah) as connector:
            await chat.say(ann, "which countries do you ship to")
            offer = await chat.hear(ann)
            assert ABROAD in offer.buttons

            dinah.kill()
            await chat.press(ann, offer, ABROAD)
            await until(lambda: "cannot use the AITP server" in connector.output)
            await connector.kill()
            await connector.start()
            await until(lambda: "cannot use the AITP server" in connector.output)
            await asyncio.to_thread(dinah.start)
            assert (await chat.hear(ann)).text == "To most countries."

            for person in (ann, bob, bob, bob):
                assert await chat.ask(person, "Are you open?") == "Until noon."


# Too long for a Telegram button's data.
ABROAD = "Do you ship abroad, and if you do, then to which countries do you ship?"
FAQ = {
    "bot.toml": '[meaning]\nmodel = "none"\nthreshold = 0.99',
    "faq.csv": f'question,answer\nAre you open?,Until noon.\n"{ABROAD}",To most countries.',
}


@pytest.mark.parametrize(
    ("flags", "variables", "error"),
    [
        (["--bot", "nope"], {}, "the server has no bot named 'nope'; it has shop"),
        ([], {"DINAH_TELEGRAM_TOKEN": " "}, "set DINAH_TELEGRAM_TOKEN"),
        (["--server", "127.0.0.1:1"], {}, "telegram needs --server https://HOST[:PORT]"),
    ],
)
async def test_a_wrong_setting_is_named(telegram, dinah, flags, variables, error):
    async with Connector(telegram, dinah, *flags, **variables) as connector:
        assert await connector.ended() != 0
    assert f"Error: {error}" in connector.output


async def test_a_missing_extra_gives_the_command_that_installs_it(telegram, dinah, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['telegram'] = None")
    async with Connector(telegram, dinah, PYTHONPATH=str(tmp_path)) as connector:
        assert await connector.ended() == 1
    assert connector.output == "Error: telegram is not installed; pip install 'dinah[telegram]'\n"
