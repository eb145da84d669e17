from contextlib import ExitStack
from pathlib import Path

import click

from ..terminal.chat import LocalChat
from ..terminal.loebner import Terminal, Transcript


@click.command()
@click.argument("bot", required=False)
@click.option(
    "--transcript",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append the conversations to this file.",
)
@click.option("--seed", type=int, help="Make the bot's random choices repeatable.")
def command(bot: str | None, transcript: Path | None, seed: int | None) -> None:
    """Run the terminal of the 1998 Loebner contest.

    An empty line ends a message. @@01 to @@99 signs in a judge, and @@T ends a conversation.

    \b
    Example:
      dinah judge eliza --transcript contest.txt
    """
    with ExitStack() as cleanup:
        conversation = LocalChat(bot, seed, None, (), cleanup)
        file = cleanup.enter_context(transcript.open("ab", buffering=0)) if transcript else None
        Terminal(conversation, Transcript(file, conversation.engine.name)).run()
