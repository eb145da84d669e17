"""`dinah verify`"""

from pathlib import Path

import click

from ...interpreter.brain.layers import bot_files
from ...interpreter.engine import Engine
from ...knowledge.errors import DinahError
from ..admin.text import warn
from ..onslaught.logs import Logs
from ..onslaught.options import log_options, seed_option
from ..options.common import json_option, print_json, printable
from ..verify.checks import CheckFailure, check_conversation, check_samples
from ..verify.recording import LAST, find_conversation, record_test
from ..verify.script import SUFFIX, ConversationTest, parse_tests


@click.command()
@click.argument("bot")
@click.argument("tests", nargs=-1, metavar="[TEST]...", type=click.Path(path_type=Path))
@json_option
@seed_option
@click.option(
    "--record",
    metavar="CLIENT",
    help=f"Instead, print a test made from this client's conversation, or the `{LAST}` one.",
)
@click.option(
    "--log", "logs", multiple=True, metavar="LOG", help="Not from the dialog log but this."
)
@log_options
def command(
    bot: str, tests: tuple[Path, ...], as_json: bool, seed: int, record: str | None, logs: Logs
) -> None:
    """Run a bot's conversation tests and sample inputs.

    Tests are the bot's files named *.test.txt, or each TEST file or folder. A sample input is a
    `#! text` comment before the rule that should answer it.

    \b
    Examples:
      dinah verify mybot
      dinah verify mybot --record last >> mybot/logged.test.txt
    """
    engine = Engine.load(bot, seed)
    if record is not None:
        logs.require_a_log()
        test = record_test(engine, find_conversation(logs, record, engine.name))
        warn(*logs.warnings())
        return print_json({"test": test}) if as_json else click.echo(test)

    conversations = _conversations(bot, tests)
    samples = list(check_samples(engine))
    if not (conversations or samples):
        raise DinahError(f"nothing to verify: {bot} has no *{SUFFIX} file and no `#!` sample input")
    results = [*(check_conversation(engine, test) for test in conversations), *samples]
    failures = [failure for failure in results if failure]
    if as_json:
        print_json({"tests": len(conversations), "samples": len(samples), "failures": failures})
    else:
        for failure in failures:
            click.echo(_describe(failure))
        click.echo(
            f"{len(results) - len(failures):,} passed, {len(failures):,} failed "
            f"(conversations: {len(conversations):,}, sample inputs: {len(samples):,})"
        )
    raise SystemExit(1 if failures else 0)


def _conversations(bot: str, paths: tuple[Path, ...]) -> list[ConversationTest]:
    files = [] if paths else [(s.name, s.data) for s in bot_files(bot).sources if _is_test(s.name)]
    for path in paths:
        inside = (file for file in sorted(path.rglob("*")) if _is_test(file.name))
        files += ((str(file), file.read_bytes()) for file in (inside if path.is_dir() else [path]))
    return [test for name, data in files for test in parse_tests(name, data)]


def _is_test(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def _describe(failure: CheckFailure) -> str:
    lines = [
        f"{failure.file}:{failure.line}: {failure.test}: {failure.problem}",
        f"  user: {failure.input}",
        f"  bot: {failure.reply}",
        f"  {failure.reason}",
    ]
    return "".join(f"{printable(line)}\n" for line in lines)
