"""`dinah clients`"""

from collections.abc import Sequence

import click

from ...knowledge.errors import DinahError
from ...servers.admin.data import Admin, Forgotten, StoredClient
from ...servers.shared.state_file import running_servers
from ..admin.exports import STANDARD_STREAM, read_export, write_export
from ..admin.keys import keys_ever_named, keys_to_forget, suggestion, whole_keys
from ..admin.options import ListsByDefault, Name, bot_option, text_option, with_admin
from ..admin.records import print_client, print_summaries, summarize
from ..admin.text import number_of, warn
from ..options.common import json_option, print_json, printable

_FILE = click.Path(dir_okay=False, allow_dash=True)


@click.group("clients", cls=ListsByDefault)
def command() -> None:
    """List, show, export, import and forget what bots remember of their clients.

    All of these work whether or not the server is running.

    \b
    Example:
      dinah clients list
      dinah clients forget 203.0.113.7
    """


def _unknown(client: str, bot: str | None, meant: Sequence[str] = ()) -> DinahError:
    nothing = f"nothing is stored of {client}" + (f" with {bot}" if bot else "")
    hint = suggestion(meant) if meant else "`dinah clients list --text PART` finds whole keys"
    return DinahError(printable(f"{nothing}: {hint}"))


def _records_of(admin: Admin, names: Sequence[str], bot: str | None) -> list[StoredClient]:
    records: dict[tuple[str, str], StoredClient] = {}
    for name in names:
        keys = whole_keys(admin, name, bot)
        found = {(key, each.bot): each for key in keys for each in admin.clients(key, bot)}
        if not found:
            raise _unknown(name, bot)
        records |= dict(sorted(found.items()))
    return list(records.values())


@command.command("list")
@bot_option
@text_option("Only clients whose key or a predicate holds this, in any case.")
@json_option
@with_admin()
def list_(admin: Admin, bot: str | None, text: str | None, as_json: bool) -> None:
    """List clients, the most recently seen first.

    \b
    Example:
      dinah clients list --text ann
    """
    summaries = summarize(admin.clients(bot=bot), text)
    if as_json:
        print_json({"clients": summaries})
    elif summaries:
        print_summaries(summaries)
    else:
        click.echo("No client matches." if bot or text else "There are no clients yet.", err=True)


@command.command()
@click.argument("client", type=Name())
@bot_option
@json_option
@with_admin()
def show(admin: Admin, client: str, bot: str | None, as_json: bool) -> None:
    """Show all that each bot remembers of a client.

    \b
    Example:
      dinah clients show ann@203.0.113.7
    """
    records = _records_of(admin, [client], bot)
    if as_json:
        print_json({"records": records})
        return
    for number, stored in enumerate(records):
        if number:
            click.echo()
        print_client(stored)


@command.command()
@click.argument("clients", nargs=-1, type=Name(), metavar="[CLIENT]...")
@bot_option
@click.option("-o", "--output", type=_FILE, default=STANDARD_STREAM, help="Write to this file.")
@with_admin()
def export(admin: Admin, clients: tuple[str, ...], bot: str | None, output: str) -> None:
    """Write the records of some clients, or of all, as JSON Lines.

    \b
    Example:
      dinah clients export -o clients.jsonl
    """
    records = _records_of(admin, clients, bot) if clients else admin.clients(bot=bot)
    click.echo(f"Exported {number_of(write_export(records, output), 'record')}.", err=True)


@command.command("import")
@click.argument("file", type=_FILE)
@json_option
@with_admin(create=True)
def import_(admin: Admin, file: str, as_json: bool) -> None:
    """Read an export, or - for standard input. A file with any fault changes nothing.

    Each record replaces the one that its client has with that bot.

    \b
    Example:
      dinah clients import clients.jsonl
    """
    records = read_export(file)
    replaced = sum(any(admin.clients(each.client, each.bot)) for each in records)
    try:
        imported = admin.import_clients(records)
    except DinahError as error:
        raise DinahError(f"{error}\nThe import is not complete. It is safe to repeat.") from error
    servers = running_servers(click.get_current_context().params["data"])
    if servers and (served := servers[0].bots):
        for bot in sorted({each.bot for each in records} - set(served)):
            warn(f"the running server has no bot {bot!r}, so those records are not in use")
    if as_json:
        print_json({"imported": imported, "replaced": replaced})
    else:
        click.echo(f"Imported {number_of(imported, 'record')}, replacing {replaced:,}.")


@command.command()
@click.argument("clients", nargs=-1, required=True, type=Name(), metavar="CLIENT...")
@bot_option
@json_option
@with_admin()
def forget(admin: Admin, clients: tuple[str, ...], bot: str | None, as_json: bool) -> None:
    """Remove clients' records, log lines and unapproved lessons, for good.

    \b
    Example:
      dinah clients forget ann@203.0.113.7
    """
    named = keys_ever_named(admin, clients, bot)
    chosen = {name: keys_to_forget(name, keys) for name, keys in named.items()}
    outcomes = admin.forget(*(key for keys in chosen.values() for key in keys), bot=bot)
    removed = {key: gone for key, gone in outcomes.items() if gone != Forgotten(0, 0, 0)}
    for key, gone in removed.items():
        if not as_json:
            click.echo(
                f"Forgot {printable(key)}: {number_of(gone.records, 'record')}, "
                f"{number_of(gone.log_lines, 'log line')}, {number_of(gone.lessons, 'lesson')}."
            )
        if gone.kept:
            warn(
                f"kept the text of {number_of(gone.kept, 'approved lesson')} that {key} taught, "
                "without their key: see `dinah learned`"
            )
    if as_json:
        rows = [
            {"client": key, "records": e.records, "log_lines": e.log_lines, "lessons": e.lessons}
            for key, e in removed.items()
        ]
        print_json({"forgotten": rows})
    # Success here would let a mistyped key pass for a client who has been erased.
    if unknown := [name for name, keys in chosen.items() if removed.keys().isdisjoint(keys)]:
        meant = [key for key in named[unknown[0]] if key != unknown[0]]
        raise _unknown(" or ".join(unknown), bot, meant)
