"""Takes the turns of a conversation, for APIs whose requests name no client.

A request that finds no bookmark gets a new client, to whom its history is retold.
"""

import asyncio
import time
from collections.abc import Sequence

from .backend import Backend, rate_limited
from .bookmarks import Bookmark, Bookmarks, Utterance, after, hash_of
from .identity import NAME_LENGTH, Caller
from .responses import Refusal

# How many of the caller's messages are retold, at most.
RETOLD_MESSAGES = 200


class Conversations:
    """Those of one caller and user with one bot."""

    def __init__(
        self, backend: Backend, caller: Caller, bot: str, user: str, exclusive: bool = False
    ) -> None:
        self._backend = backend
        self._caller = caller
        self._bot = bot
        self._user = user
        # One exchange is too common to tell people apart, unless the caller has named them.
        shortest_ending = 2 if user else 3
        scope = caller.scope, bot, user
        self._bookmarks = Bookmarks(backend.settings, scope, shortest_ending, exclusive)

    async def continue_transcript(self, transcript: Sequence[Utterance]) -> tuple[str, Bookmark]:
        """The reply to a transcript that ends with a line of the caller's, and where it stands."""
        answered = max(
            (n + 1 for n, line in enumerate(transcript) if not line.by_caller), default=0
        )
        history = transcript[:answered]
        taken = self._bookmarks.take(history) if history else None
        bookmark, whole = taken or (Bookmark.start(), True)
        texts = [line.text for line in transcript[answered if taken else 0 :] if line.by_caller]
        try:
            reply = await self._tell(bookmark, texts, retell=not taken)
        except Refusal:
            if taken:
                self._bookmarks.file(bookmark, history, whole)
            raise
        bookmark = after(bookmark)
        self._bookmarks.file(bookmark, [*transcript, Utterance(False, reply)], whole)
        return reply, bookmark

    async def continue_from(self, bookmark: Bookmark, texts: list[str]) -> tuple[str, Bookmark]:
        following = self._bookmarks.advance(bookmark, hash_of((bookmark, texts)))
        if following is None:
            message = "this conversation has gone on; to branch from it, send the history as input"
            raise Refusal(400, "previous_response_not_found", message)
        try:
            return await self._tell(bookmark, texts, retell=False), following
        except Refusal:
            self._bookmarks.restore(bookmark)
            raise

    async def _tell(self, bookmark: Bookmark, texts: list[str], retell: bool) -> str:
        """The reply to the last text, which is never a retold one."""
        client = self._client(bookmark.conversation)
        *earlier, last = enumerate(texts[-RETOLD_MESSAGES - 1 :])

        async def say(place: int, text: str, retold: bool) -> str:
            # With this request id, a retry after a failure does not take the turn twice.
            request = f"{hash_of((bookmark, place, text)):x}"
            answer = await self._backend.turn(
                self._caller, client, text, self._bot, request, retold=retold
            )
            return answer.reply or ""

        deadline = time.monotonic() + self._backend.settings.turn_timeout
        for place, text in earlier:
            await self._keep_pace(deadline)
            try:
                await say(place, text, retell)
            except Refusal as refusal:
                # It was refused the first time too, and so is no part of the conversation.
                if refusal.code != "too_long":
                    raise
        return await say(*last, retold=False)

    def _client(self, conversation: int) -> str:
        name = f"chat-{conversation:016x}"
        if not self._user:
            return self._caller.client(name)
        # The user stands where a named client's name does, so `dinah clients` finds it by that.
        return f"{self._caller.client(self._user[:NAME_LENGTH])}/{name}"

    async def _keep_pace(self, deadline: float) -> None:
        """Each message counts against the rate limit."""
        limiter, caller = self._backend.settings.rate_limiter, self._caller
        while limiter and (delay := limiter.delay(caller.ip, caller.loopback)):
            if time.monotonic() + delay > deadline:
                raise rate_limited(delay)
            await asyncio.sleep(delay)
