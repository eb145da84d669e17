import sys
from contextlib import ExitStack
from pathlib import Path

import click

from ..options.common import service_option
from ..terminal.chat import LocalChat, chat_as_filter, chat_at_terminal


@click.command()
@click.argument("bot", required=False)
@click.option("--client", default="local", show_default=True, help="Whose memory to use.")
@click.option("--seed", type=int, help="Make the bot's random choices repeatable.")
@click.option("--trace", is_flag=True, help="Show the rules behind each reply, on standard error.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Remember and log the conversation in this folder.",
)
@click.option(
    "--allow-command",
    multiple=True,
    metavar="[NAME=]PROGRAM",
    help="Let the bot run this program, with no shell. May be repeated.",
)
@service_option
def command(
    bot: str | None,
    client: str,
    seed: int | None,
    trace: bool,
    data: Path | None,
    allow_command: tuple[str, ...],
    functions: dict[str, str],
) -> None:
    """Talk to a bot. Piped input gets exactly one line of reply for each line.

    \b
    Example:
      dinah chat alice --trace
    """
    with ExitStack() as cleanup:
        conversation = LocalChat(bot, seed, data, allow_command, cleanup, functions)
        (chat_at_terminal if sys.stdin.isatty() else chat_as_filter)(conversation, client, trace)
