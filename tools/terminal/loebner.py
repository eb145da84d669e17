"""The terminal of the 1998 Loebner contest, and its transcript."""

import re
import sys
import time
from contextlib import suppress
from typing import BinaryIO

import click

from ...interpreter import InputTooLong
from ..options.common import printable
from .chat import LocalChat
from .lines import input_lines

_COMMAND = re.compile(r"@@(T|[0-9]+)", re.IGNORECASE)
_SET_UP = "JUDGE00"
_HELP = "Type @@01 to @@99 to sign in a judge."


class Transcript:
    """Each line is written as it happens. Without a file, nothing is."""

    def __init__(self, file: BinaryIO | None, program: str) -> None:
        self._file = file
        self._judge = ""
        if file is not None and file.seekable() and file.tell():
            self._write("")  # The last run may have been cut off in the middle of a line.
        self._write(f"Program: {program} (Dinah)")
        self._write(time.strftime("Start at: [%Y/%m/%d %H:%M:%S]"))

    def change_judge(self, judge: str) -> None:
        self._judge = judge
        self._write(f"***{judge}***")

    def add(self, speaker: str, text: str) -> None:
        if not self._judge:
            self.change_judge(_SET_UP)
        self._write(f"{speaker}[{time.strftime('%H:%M:%S')}] {text}")

    def _write(self, line: str) -> None:
        if self._file is not None:
            self._file.write(f"{printable(line)}\n".encode(errors="replace"))


class Terminal:
    def __init__(self, conversation: LocalChat, transcript: Transcript) -> None:
        self._conversation = conversation
        self._transcript = transcript
        # Empty between conversations.
        self._judge = _SET_UP
        self._message: list[str] = []
        self._is_typed = sys.stdin.isatty()

    def run(self) -> None:
        self._prompt()
        with suppress(KeyboardInterrupt):
            for line in map(str.strip, input_lines()):
                is_ignored = not (line or self._message)
                self._take(line)
                if self._is_typed or not (self._message or is_ignored):
                    self._prompt()
            if self._is_typed:
                click.echo()
            self._answer()

    def _prompt(self) -> None:
        # Nothing echoes the end of a piped line, so the prompt brings its own.
        click.echo({_SET_UP: "+", "": "?"}.get(self._judge, ">"), nl=not self._is_typed)

    def _take(self, line: str) -> None:
        if command := _COMMAND.fullmatch(line):
            self._answer()
            self._obey(command[1].upper())
        elif not line:
            self._answer()
        elif self._judge:
            self._transcript.add(self._judge, line)
            self._message.append(line)
        else:
            click.echo(f"Nobody is signed in. {_HELP}", err=True)

    def _obey(self, command: str) -> None:
        if command == "T":
            self._judge = ""
        elif len(command) <= 2 and (number := int(command)):
            self._judge = f"JUDGE{number:02}"
            self._transcript.change_judge(self._judge)
            self._say(self._conversation.engine.settings.greeting or f"Welcome, judge {number}.")
        else:
            click.echo(f"There is no judge {command[:20]}. {_HELP}", err=True)

    def _answer(self) -> None:
        text, self._message = " ".join(self._message), []
        if not text:
            return
        try:
            self._say(self._conversation.respond(text, self._judge).text)
        except InputTooLong as error:
            click.echo(f"Error: {error}", err=True)
            self._say(self._conversation.engine.settings.safe_reply)

    def _say(self, reply: str) -> None:
        for line in reply.split("\n"):
            self._transcript.add("PROGRAM", line)
            click.echo(printable(line))
