"""Telegram's Bot API, by long polling."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import timedelta

import telegram
from telegram import error as errors

from .network import (
    ZERO_WIDTH_SPACE,
    Message,
    Network,
    Postbacks,
    RateLimited,
    Receive,
    Rejected,
    Settings,
    WrongToken,
    log,
    read_token,
    utf16_length,
    without_mention,
)
from .posts import Post

_TOKEN = "DINAH_TELEGRAM_TOKEN"
_POLL = timedelta(seconds=30)
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?!\S)")


class Adapter(Network):
    limit = 4096
    most_buttons = 100

    def __init__(self, settings: Settings) -> None:
        # The library warns of each `retry_after` that is read as a number.
        os.environ["PTB_TIMEDELTA"] = "1"
        self._bot = telegram.Bot(read_token(_TOKEN), base_url=f"{settings.server}/bot")
        self._postbacks = Postbacks(64)

    def size(self, text: str) -> int:
        return utf16_length(_escape(text))

    async def listen(self, receive: Receive) -> None:
        with _translated_errors():
            await self._bot.get_me()
            log.info("connected as @%s", self._bot.username)
            offset = None
            while True:
                # An offset confirms the updates before it. The rest are delivered again.
                updates = await self._bot.get_updates(
                    offset, timeout=_POLL, allowed_updates=["message", "callback_query"]
                )
                await receive([each for update in updates if (each := await self._read(update))])
                offset = updates[-1].update_id + 1 if updates else None

    async def _read(self, update: telegram.Update) -> Message | None:
        if press := update.callback_query:
            # This only stops the button's spinner, and fails for an old press.
            with contextlib.suppress(errors.TelegramError):
                await press.answer()
            if not press.message:
                return None
            if keyboard := getattr(press.message, "reply_markup", None):
                # A long postback that is also its label can be learned again after a restart.
                for row in keyboard.inline_keyboard:
                    self._postbacks.pack(0, row[0].text)
            text = self._postbacks.unpack(press.data or "")
            return _message(press.id, press.from_user, text, press.message)

        said = update.message
        if not said or not said.from_user or said.from_user.is_bot or said.sender_chat:
            return None
        text, event, name = said.text or said.caption or "", None, self._bot.username
        quoted = said.reply_to_message and said.reply_to_message.from_user
        mention = rf"(?<!\w)@{name}\b"
        is_addressed = bool(
            re.search(mention, text, re.I) or (quoted and quoted.id == self._bot.id)
        )
        if command := _COMMAND.match(text):
            if command[2] and command[2].lower() != name.lower():
                return None
            is_addressed |= bool(command[2])
            text = command[1] + text[command.end() :]
            event = "start" if command[1] == "start" else None
        if not is_addressed and said.chat.type != "private":
            return None
        # Each bot numbers its chats' messages for itself.
        id_ = f"{self._bot.id}:{said.chat.id}:{said.message_id}"
        return _message(id_, said.from_user, without_mention(text, mention), said, event)

    async def send(self, to: Message, post: Post, key: str) -> None:
        thread = int(to.thread) if to.thread else None
        reply = telegram.ReplyParameters(int(to.reply_to), allow_sending_without_reply=True)
        rows = [
            [
                telegram.InlineKeyboardButton(text, url=url)
                if url
                else telegram.InlineKeyboardButton(
                    text, callback_data=self._postbacks.pack(number, postback)
                )
            ]
            for number, (text, postback, url) in enumerate(post.buttons)
        ]
        with _translated_errors():
            if post.picture:
                await self._bot.send_photo(to.room, post.picture, message_thread_id=thread)
                return
            await self._bot.send_message(
                to.room,
                # Buttons cannot be sent without a text.
                (post.text if to.is_direct else _escape(post.text)) or "…",
                message_thread_id=thread,
                reply_parameters=None if to.is_direct else reply,
                reply_markup=telegram.InlineKeyboardMarkup(rows) if rows else None,
            )


def _message(
    id_: str,
    user: telegram.User,
    text: str,
    at: telegram.MaybeInaccessibleMessage,
    event: str | None = None,
) -> Message:
    topic = isinstance(at, telegram.Message) and at.is_topic_message and at.message_thread_id
    thread = str(topic or "")
    is_direct = at.chat.type == "private"
    return Message(
        id_, str(user.id), text, str(at.chat.id), is_direct, str(at.message_id), thread, event
    )


def _escape(text: str) -> str:
    """Even in plain text, `@name` notifies a member of the group."""
    return re.sub(r"(?<![\w/])@(?=\w)", f"@{ZERO_WIDTH_SPACE}", text)


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except errors.InvalidToken:
        raise WrongToken(_TOKEN) from None
    except errors.RetryAfter as error:
        wait = error.retry_after
        raise RateLimited(wait.total_seconds() if isinstance(wait, timedelta) else wait) from None
    except (errors.BadRequest, errors.Forbidden, errors.ChatMigrated) as error:
        raise Rejected(error.message) from None
