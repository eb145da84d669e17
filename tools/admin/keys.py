"""From the name that an HTTP caller gave to the key under which its client is kept."""

from collections.abc import Sequence

import click

from ...servers.admin.data import Admin
from ..options.common import printable

_MOST_SHOWN = 5


def keys_named(admin: Admin, name: str, bot: str | None) -> list[str]:
    """Such as ann@203.0.113.7 and ann@key:shop for ann."""
    keys = {stored.client for stored in admin.clients(bot=bot)}
    return sorted(key for key in keys if key.rpartition("@")[0] == name)


def suggestion(keys: Sequence[str]) -> str:
    return f"did you mean {' or '.join(keys[:_MOST_SHOWN])}?"


def whole_key(admin: Admin, given: str, bot: str | None) -> str:
    """For commands that only read: a name stands for the one client that has it."""
    if any(admin.clients(given, bot)) or not (keys := keys_named(admin, given, bot)):
        return given
    if len(keys) > 1:
        click.echo(printable(f"Several clients are named {given}; {suggestion(keys)}"), err=True)
        return given
    click.echo(printable(f"Taking {given} as {keys[0]}."), err=True)
    return keys[0]
