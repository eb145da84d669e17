"""A conversation on the command line: the interpreter pump's stand-alone form."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from ...interpreter import InputTooLong, Reply
from ...interpreter.bot import any_seed
from ...interpreter.engine import Engine
from ...interpreter.local import LocalTurns
from ...interpreter.request import TurnRequest
from ...interpreter.rule import START_EVENT
from ..options.common import printable
from .calls import allow_calls
from .lines import input_lines


class LocalChat:
    """A bot in this process, with outside calls and, given a data folder, memory and a log."""

    def __init__(
        self,
        bot: str | None,
        seed: int | None,
        data: Path | None,
        commands: Sequence[str],
        cleanup: ExitStack,
        functions: Mapping[str, str] | None = None,
    ) -> None:
        self.engine = engine = Engine.load(bot, any_seed() if seed is None else seed)
        if errors := [problem for problem in engine.problems() if problem.severity == "error"]:
            click.echo(printable(f"{errors[0]} (`dinah lint` lists every problem)"), err=True)
        fetch = allow_calls(engine, commands, functions or {})
        store = None
        if data is not None:
            from ...knowledge.store import FileStore

            store = cleanup.enter_context(FileStore(data))
        self._turns = LocalTurns(engine, store, fetch, logged=store is not None)

    def respond(self, text: str, client: str, trace: bool = False) -> Reply:
        outcome = self._turns.take(TurnRequest(text, client, trace=trace))
        if trace:
            _show_trace(outcome.reply, outcome.notes)
        return outcome.reply

    def greeting(self, client: str) -> str:
        if START_EVENT not in self.engine.brain.part("events"):
            return self.engine.settings.greeting
        return self._turns.take(TurnRequest("", client, event=START_EVENT)).reply.text


def chat_as_filter(conversation: LocalChat, client: str, trace: bool) -> None:
    for number, line in enumerate(input_lines(), 1):
        try:
            click.echo(printable(conversation.respond(line, client, trace).text))
        except InputTooLong as error:
            click.echo(f"line {number}: {error}", err=True)
            click.echo(printable(conversation.engine.settings.safe_reply))


def chat_at_terminal(conversation: LocalChat, client: str, trace: bool) -> None:
    with suppress(ImportError):  # Windows has none, and its console edits lines by itself.
        import readline  # noqa: F401 - importing it gives input() line editing and history

    engine = conversation.engine
    speaker = click.style(f"{printable(engine.name)}>", fg="cyan", bold=True)
    click.secho(f"You are talking to the program {printable(engine.name)}. Ctrl-D ends.", dim=True)
    if greeting := conversation.greeting(client):
        click.echo(f"{speaker} {printable(greeting)}")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if not (line := input("you> ").encode(errors="replace").decode().strip()):
                continue
            try:
                lines = conversation.respond(line, client, trace).text.split("\n")
                click.echo(f"{speaker} " + "\n".join(map(printable, lines)))
            except InputTooLong as error:
                click.echo(f"Error: {error}", err=True)
    click.echo()


def _show_trace(reply: Reply, notes: list[str]) -> None:
    lines = []
    for step in reply.trace:
        context = {"that": step.that, "topic": step.topic}
        facts = [f"{name}: {value}" for name, value in context.items() if value not in ("*", "")]
        facts += [f"*{number}: {text}" for number, text in enumerate(step.captures, 1)]
        facts += [f"{name}: {value}" for name, value in step.details.items()]
        rule = f"{step.input} -> {step.pattern}  ({step.file}:{step.line})"
        lines.append("  " * (step.depth + 1) + "  ".join([rule, *facts]))
    for line in (*lines, *(f"  {note}" for note in notes)):
        click.secho(printable(line), dim=True, err=True)
