"""From the name that an HTTP caller gave to the keys under which its clients are kept."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import click

from ...servers.admin.data import Admin
from ..options.common import printable

_MOST_SHOWN = 5
# Each conversation of an OpenAI client's `user` is a client, such as ann@key:shop/chat-….
_CONVERSATION = re.compile(r"(.+@[^@]+)/chat-[0-9a-f]{16}", re.DOTALL)


def person_of(key: str) -> str:
    """A key without its conversation."""
    found = _CONVERSATION.fullmatch(key)
    return found[1] if found else key


def suggestion(keys: Iterable[str]) -> str:
    return f"did you mean {' or '.join(sorted(set(map(person_of, keys)))[:_MOST_SHOWN])}?"


def keys_named(names: Iterable[str], keys: Iterable[str]) -> dict[str, list[str]]:
    """For ann: the key ann, or else such keys as ann@203.0.113.7 and ann@key:shop/chat-…."""
    found: dict[str, set[str]] = {name: set() for name in names}
    for key in keys:
        person = person_of(key)
        for name in (key, person, person.rpartition("@")[0]):
            if name in found:
                found[name].add(key)
    return {
        name: sorted([key for key in near if name in (key, person_of(key))] or near)
        for name, near in found.items()
    }


def _is_one_person(keys: Iterable[str]) -> bool:
    return len(set(map(person_of, keys))) == 1


def whole_keys(admin: Admin, given: str, bot: str | None) -> list[str]:
    """For commands that only read: a name stands for the one person who has it."""
    if any(admin.clients(given, bot)) or not (keys := keys_named([given], admin.keys(bot))[given]):
        return [given]
    if not _is_one_person(keys):
        click.echo(printable(f"Several clients are named {given}; {suggestion(keys)}"), err=True)
        return [given]
    if given != person_of(keys[0]):
        click.echo(printable(f"Taking {given} as {person_of(keys[0])}."), err=True)
    return keys


def whole_key(admin: Admin, given: str, bot: str | None) -> str:
    """The same as one key, for `is_key_of`."""
    first = whole_keys(admin, given, bot)[0]
    return given if first == given else person_of(first)


def is_key_of(given: str | None, key: str) -> bool:
    """Whether a key passes a --client filter."""
    return given in (None, key) or given == person_of(key)


def keys_ever_named(admin: Admin, names: Sequence[str], bot: str | None) -> dict[str, list[str]]:
    """Also from the log, which may outlast a record."""
    # A stored key with no "@" stands for itself alone, which spares reading everything.
    if all("@" not in name and any(admin.clients(name, bot)) for name in names):
        return keys_named(names, names)
    logged = (line.client for line in admin.dialog() if bot in (None, line.bot))
    return keys_named(names, chain(admin.keys(bot), logged))


def keys_to_forget(name: str, keys: list[str]) -> list[str]:
    """A name is enough only for an OpenAI client's user, whose keys nobody chose or saw."""
    is_user = _is_one_person(keys) and any(key != person_of(key) for key in keys)
    return keys if is_user else [name]
