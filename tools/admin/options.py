"""The options that the operator's commands share."""

import functools
import re
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from pathlib import Path
from typing import Any

import click

from ...knowledge.errors import DinahError
from ...servers.admin.data import Admin
from ..options.common import data_option, store_option
from ..options.serve import Period

Command = Callable[..., None]


class Name(click.ParamType[str]):
    """Never empty, so that a shell's unset variable cannot turn a filter into "everything"."""

    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not value:
            self.fail("it is empty", param, ctx)
        if re.search("[\ud800-\udfff]", value):
            self.fail("it is not valid UTF-8", param, ctx)
        return str(value)


class Moment(click.ParamType[float]):
    """Seconds since the epoch. A whole day stands for its start or, with `end`, for its end."""

    name = "time"

    def __init__(self, end: bool = False) -> None:
        self._end = end

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip()
        if re.fullmatch(r"[\d.]+[smhdw]", text.lower()):
            return time.time() - Period().convert(text, param, ctx)
        try:
            return self._on_the_calendar(text.upper()).timestamp()
        except (ValueError, OverflowError, OSError):
            examples = "2h, 7d, yesterday, 14:30, 2026-03-01 or 2026-03-01T14:30"
            self.fail(f"{value!r} is not a time, such as {examples}", param, ctx)

    def _on_the_calendar(self, text: str) -> datetime:
        today = date.today()
        if re.match(r"\d\d?:", text):
            clock = time_of_day.fromisoformat(text if text[2:3] == ":" else f"0{text}")
            return datetime.combine(today, clock)
        if ":" in text:
            return datetime.fromisoformat(text)
        named = {"TODAY": today, "YESTERDAY": today - timedelta(days=1)}
        day = named.get(text) or date.fromisoformat(text)
        return datetime.combine(day + timedelta(days=self._end), time_of_day())


class ListsByDefault(click.Group):
    """Runs `list` if no subcommand is named. Options that say where data is may come first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        place = 0
        while place < len(args) and args[place].partition("=")[0] in ("--data", "--store"):
            place += 1 if "=" in args[place] else 2
        word = args[place] if place < len(args) else "-"
        if not word.startswith("-"):
            args = [word, *args[:place], *args[place + 1 :]]
        elif word in ctx.help_option_names:
            args = [word]
        else:
            args = ["list", *args]
        return super().parse_args(ctx, args)


bot_option = click.option("--bot", type=Name(), metavar="NAME", help="Only with this bot.")
client_option = click.option("--client", type=Name(), metavar="KEY", help="Only this client's.")


def text_option(help: str) -> Callable[[Command], Command]:
    return click.option("--text", type=Name(), help=help)


def with_admin(create: bool = False) -> Callable[[Command], Command]:
    """Adds --data and --store, and passes the command an open `admin` in their place."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(data: Path, store: str | None, **given: Any) -> None:
            if not (create or store or data.is_dir()):
                raise DinahError(f"there is no data folder {data}: name it with --data")
            with Admin(data, store) as admin:
                command(admin, **given)

        return data_option(store_option(run))

    return decorate
