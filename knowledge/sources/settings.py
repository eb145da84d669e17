"""A bot's settings, from its optional `bot.toml`."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import Annotated, Any, Literal

import msgspec

from ..errors import BotError
from .encoding import decode, legacy_codec
from .files import BotFiles
from .problems import did_you_mean
from .services import Service

SETTINGS_FILE = "bot.toml"
KIB = 1024
Positive = Annotated[int, msgspec.Meta(gt=0)]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    input_bytes: Positive = 8 * KIB
    reply_bytes: Positive = 64 * KIB
    record_bytes: Positive = 256 * KIB
    history_turns: Positive = 20
    recursion_depth: Annotated[int, msgspec.Meta(gt=0, le=1000)] = 200
    # A step is about a microsecond of work. Steps, unlike seconds, are the same in a replay.
    steps: Positive = 200_000
    outside_calls: Positive = 8
    template_depth: Annotated[int, msgspec.Meta(gt=0, le=200)] = 100


class Fallbacks(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Rules and replies that only deflect, and so count as fallbacks."""

    files: list[str] = []
    patterns: list[str] = []
    # Only where one of them is all that a sentence gets.
    replies: frozenset[str] = frozenset()


class Meaning(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # Unless it is given, the compiler sets it by the bot's languages.
    enabled: bool | None = None
    # A name on the model hub, a folder, or "none" for spelling alone.
    model: str = "Xenova/all-MiniLM-L6-v2"
    # The least confidence at which the bot answers.
    threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.5
    did_you_mean: str = "Did you mean…"


class Page(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the chat page and the widget look."""

    title: str = ""
    colour: Annotated[str, msgspec.Meta(pattern=r"^(#([0-9a-fA-F]{3}){1,2})?\Z")] = ""
    # An address, or a file in the bot's folder.
    picture: str = ""


class Public(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a visitor's browser may set, read and raise."""

    predicates: list[str] = []
    events: list[str] = []


class BotSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""
    greeting: str = ""
    no_match_reply: str = "I have no answer for that."
    safe_reply: str = "That was too much for me to work out. Please try something else."
    languages: list[str] = []
    # Globs that choose the files of rules. One that starts with "!" leaves out any file.
    files: list[str] = []
    # Folders whose rules and side files lie beneath the bot's own.
    include: list[str] = []
    # For files that are not Unicode and declare nothing.
    encoding: str = ""
    # A name such as Europe/Paris. Empty is the machine's zone.
    timezone: str = ""
    # How to read 03/04. With none, a form asks.
    date_order: Literal["", "dmy", "mdy"] = ""
    learning: Literal["review", "open", "off"] = "review"
    properties: dict[str, str | int | float] = {}
    defaults: dict[str, str | int | float] = {}
    fallbacks: Fallbacks = Fallbacks()
    services: dict[str, Service] = {}
    limits: Limits = Limits()
    meaning: Meaning = Meaning()
    page: Page = Page()
    public: Public = Public()


def read_settings(file: str, data: bytes) -> BotSettings:
    import tomllib

    text = decode(data)
    try:
        table = tomllib.loads(text)
        settings = msgspec.convert(table, BotSettings)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = place[1] if place else text.rstrip().count("\n") + 1
        raise BotError(f"{file}:{line}: {error}") from error
    except RecursionError as error:
        raise BotError(f"{file}:1: values are nested too deeply") from error
    except msgspec.ValidationError as error:
        raise BotError(_explain(file, text, str(error))) from error
    for key, fault in _faults(settings):
        raise BotError(f"{file}:{line_of(text, key)}: {fault}")
    return settings


def settings_text(files: BotFiles) -> str:
    return next((decode(s.data) for s in files.sources if s.name.lower() == SETTINGS_FILE), "")


def settings_of(files: BotFiles, prefix: str = "") -> BotSettings:
    found = [source for source in files.sources if source.name.lower() == SETTINGS_FILE]
    return read_settings(prefix + found[0].name, found[0].data) if found else BotSettings()


def time_zone(settings: BotSettings) -> tzinfo | None:
    if not settings.timezone:
        return None
    from zoneinfo import ZoneInfo

    return ZoneInfo(settings.timezone)


def _faults(settings: BotSettings) -> Iterator[tuple[str, str]]:
    encoding = settings.encoding
    if encoding and not (legacy_codec(encoding) or encoding.lower().startswith("utf")):
        yield "encoding", f"{encoding!r} is not a known encoding"
    try:
        time_zone(settings)
    except (KeyError, ValueError, OSError):
        yield "timezone", f"{settings.timezone!r} is not a time zone, such as Europe/Paris"
    for name, service in settings.services.items():
        if fault := service.fault():
            yield f"services.{name}", f"in the service {name}, {fault}"


def _explain(file: str, text: str, message: str) -> str:
    if unknown := re.search("unknown field `(.*?)`", message):
        tables: tuple[Any, ...] = (BotSettings, Fallbacks, Limits, Meaning, Page, Public, Service)
        known = [field for table in tables for field in table.__struct_encode_fields__]
        hint = did_you_mean(unknown[1], [field for field in known if field != unknown[1]])
        return f"{file}:{line_of(text, unknown[1])}: there is no setting {unknown[1]!r} here{hint}"
    keys = re.findall(r"\.(\w+)", message.rpartition("`$")[2])
    return f"{file}:{line_of(text, keys[-1]) if keys else 1}: {message.replace('`$.', '`')}"


def line_of(text: str, key: str) -> int:
    found = re.search(rf"^[ \t\[]*{re.escape(key)}\b", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1
