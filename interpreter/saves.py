"""A save: all that a bot in this process remembers, as plain JSON data."""

from typing import Any

import msgspec

from ..knowledge.clients.formats import NewerFormat
from ..knowledge.clients.records import ClientRecord, LearnedRule
from ..knowledge.errors import DinahError
from .languages.registry import languages

SAVE_VERSION = 1


class Save(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    # With a client's count of turns, it decides the random choices.
    seed: int
    clients: dict[str, ClientRecord]
    lessons: list[LearnedRule] = []


def write_save(save: Save) -> dict[str, Any]:
    """By way of JSON, so that it shares nothing with the live records."""
    return msgspec.json.decode(msgspec.json.encode(save), type=dict)


def read_save(data: object) -> Save:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > SAVE_VERSION:
        raise NewerFormat(
            f"the save is in format version {version}, and this release of Dinah reads up to "
            f"version {SAVE_VERSION}: upgrade Dinah"
        )
    try:
        save = msgspec.json.decode(msgspec.json.encode(data), type=Save)
    except (msgspec.MsgspecError, TypeError, ValueError, RecursionError) as error:
        raise DinahError(f"this is not a save from `snapshot`: {error}") from error
    for rules in (save.lessons, *(record.learned for record in save.clients.values())):
        for rule in rules:
            if not all(language.can_hold(rule) for language in languages().values()):
                raise DinahError(f"the save's learned rule {rule.pattern!r:.60} is malformed")
    return save
