"""Telling from their names which columns of a table, or keys of an object, hold what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from .entries import LogError, LogSource, Message
from .notices import DISCORD_NOTICE
from .speakers import BOT_ROLES, CLIENT_ROLES, ROLES

_SAID = "input text message msg question query utterance prompt request sentence content said says"
_WHO = ("", "user", "client", "customer", "visitor", "human", "input", "message", "query")
_INPUT = frozenset(who + said for who in _WHO for said in _SAID.split()) | frozenset(
    "inputs messages questions queries utterances frage eingabe nachricht pregunta mensaje".split()
)
_LIKELY_INPUT = frozenset("body messagebody contents texte texto".split())
# Failing those, a column named for the speaker may hold their words, as in `user,bot`.
_CLIENTS_WORDS = frozenset(("user", "human", "customer", "visitor"))
_PEOPLE = ("client", "user", "visitor", "customer", "sender")
_PERSON = [
    *(kind + suffix for kind in _PEOPLE for suffix in ("id", "")),
    *(kind + "name" for kind in _PEOPLE),
    *("fromid", "authorid"),
]
_CLIENT = [
    *("conversationid", "conversation", "sessionid", "session"),
    *(kind + suffix for kind in _PEOPLE for suffix in ("id", "")),
    *("chatid", "username", "ip", *_PERSON, "clientcontextuserid"),
]
_TIME = "timestamp datetime createdat dateunixtime time date created ts when".split()
_SPEAKER = "role speaker sender from author authorname authorusername sendername who".split()
_BOT_MARK = ("isbot", "frombot", "authorisbot", "authorbot", "fromisbot")
_REPLY = (
    "reply response answer bot output assistant robot chatbot agent botresponse botreply".split()
)
_KNOWN = {
    *(*_INPUT, *_LIKELY_INPUT, *_CLIENTS_WORDS, *_CLIENT, *_TIME, *_SPEAKER, *_REPLY),
    *("id", "intent", "label"),
}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_CLOCK = re.compile(r"\d\d?:")
# The rows that are looked at to tell what a column holds.
SAMPLE_ROWS = 200


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).casefold() or name.strip()


def input_columns(names: Sequence[str], wanted: str = "") -> list[int]:
    """The columns that could hold the input."""
    plain = [plain_name(name) for name in names]
    choices = [frozenset([plain_name(wanted)])] if wanted else [_INPUT, _LIKELY_INPUT]
    # Beside a column of unknown use, `user` is as likely to hold names.
    if not wanted and (_KNOWN.issuperset(filter(None, plain)) or set(plain) & set(_REPLY)):
        choices.append(_CLIENTS_WORDS)
    for known in choices:
        if found := [index for index, name in enumerate(plain) if name in known]:
            return found
    return []


def known_columns(names: Sequence[str]) -> int:
    return len(_KNOWN.intersection(map(plain_name, names)))


def is_client_column(name: str) -> bool:
    return plain_name(name) in _CLIENT


def is_time_column(name: str) -> bool:
    return plain_name(name.rpartition(".")[2]) in _TIME


@dataclass
class Columns:
    source: LogSource
    text: int
    client: int | None
    # One, or a date and a time of day.
    times: list[int | None]
    speaker: int | None
    bot_mark: int | None
    is_discord: bool

    @classmethod
    def choose(
        cls,
        names: Sequence[str],
        sample: Sequence[Sequence[str]],
        source: LogSource,
        line: int,
        has_header: bool = True,
    ) -> "Columns":
        options = source.options

        def pick(wanted: str, flag: str) -> int:
            found = input_columns(names, wanted)
            if not found and wanted.isdecimal() and 0 < int(wanted) <= len(names):
                found = [int(wanted) - 1]
            if len(found) == 1:
                return found[0]
            if found:
                problem = "more than one column could be meant"
            elif wanted:
                problem = f"there is no column {wanted!r}"
            else:
                problem = "no column is named like an input"
            choices = ", ".join(f"{i + 1} {names[i][:40]!r}" for i in found or range(len(names)))
            raise LogError(
                f"{source.place}:{line}: {problem}: {choices}. "
                f"Choose one with {flag} NAME or {flag} NUMBER"
            )

        def first(known: Sequence[str]) -> int | None:
            return next((others[name] for name in known if name in others), None)

        text = pick(options.column, "--column")
        # Beside `message.text` stand `message.date` and the rest.
        parent = names[text].rpartition(".")[0] + "."
        others = {
            plain_name(written): index
            for index, name in enumerate(names)
            if index != text and has_header
            for written in (name.removeprefix(parent), name)
        }
        wanted = options.client_column
        client = pick(wanted, "--client-column") if wanted else first(_CLIENT)
        speaker = role_column(sample, text)
        if speaker in (None, text):
            speaker = first(_SPEAKER)
        # A row that holds the reply too is a client's, whatever its speaker is called.
        has_replies = first(_REPLY) is not None
        if speaker is None and not has_replies:
            speaker = first([*_PERSON, "name"])
            client = speaker if client is None else client
        if has_replies and client is None and speaker == first(_SPEAKER[1:]):
            client = speaker
        times = [first(_TIME)]
        if times == [others.get("time")] and "date" in others:
            times.insert(0, others["date"])
        chosen = {"The input is": text, "speaker": speaker, "client": client}
        source.choices.append(
            ", ".join(
                f"{role} in {names[index][:40]!r}"
                for role, index in chosen.items()
                if index is not None and (role != "speaker" or index != client)
            )
        )
        return cls(source, text, client, times, speaker, first(_BOT_MARK), "authorid" in others)

    def message(self, cells: Sequence[str]) -> Message | None:
        """None for a row that holds nothing typed."""

        def cell(index: int | None) -> str:
            return cells[index].strip() if index is not None and index < len(cells) else ""

        text = cell(self.text)
        if not text or (self.is_discord and DISCORD_NOTICE.fullmatch(text)):
            self.source.untyped += 1
            return None
        stamp = cell(self.times[-1])
        if len(self.times) > 1 and _CLOCK.match(stamp):
            stamp = f"{cell(self.times[0])} {stamp}"
        from_bot = cell(self.bot_mark).casefold() in ("true", "1", "yes")
        return Message(text, cell(self.client), stamp, cell(self.speaker), from_bot=from_bot)


def role_column(sample: Sequence[Sequence[str]], text: int = 0) -> int | None:
    """One that holds `user` and `bot` or the like, whatever it is named."""
    spoken = [row for row in sample if len(row) > text and row[text].strip()]
    for index, cells in enumerate(zip_longest(*spoken, fillvalue="")):
        roles = [role for cell in cells if (role := cell.strip().casefold()) in ROLES]
        has_both = BOT_ROLES.intersection(roles) and CLIENT_ROLES.intersection(roles)
        if has_both and len(roles) * 2 > len(cells):
            return index
    return None
