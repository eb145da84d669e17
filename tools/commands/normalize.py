import click

from ...interpreter.brain.compiled import Brain, make_normalizer
from ...interpreter.brain.compiler import compile_bot
from ...normalize import Normalizer
from ..terminal.lines import input_lines


@click.command()
@click.option("--bot", help="Use this bot's substitutions instead of the built-in English ones.")
def command(bot: str | None) -> None:
    """Write each line of standard input as patterns see it.

    \b
    Example:
      echo "I'm here, OK?" | dinah normalize      # I AM HERE OK
    """
    if bot is None:
        normalizer = Normalizer()
    else:
        brain = Brain(compile_bot(bot))
        normalizer = make_normalizer(brain.substitutions, brain.properties)
    for line in input_lines():
        click.echo(" ".join(sentence.normalized for sentence in normalizer.sentences(line)))
