"""Showing a visitor what is kept of them, or erasing it.

The AITP server runs this as a program, so that reading a long log holds up no turn.
"""

import os
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

import msgspec

from ...interpreter.turn import SERVICE_ERROR
from ...knowledge.clients.records import LearnedRule
from ...knowledge.errors import DinahError
from ...logs.record import DialogRecord
from ..shared.visitors import KeptClient, KeptLesson, KeptTurn
from .data import Admin, Forgotten

Value = TypeVar("Value")

# The latest turns that fit in this much of the log are shown.
SHOWN_BYTES = 4 * 1024 * 1024


class Task(msgspec.Struct):
    """It comes on standard input, since the store's URL may hold a password."""

    op: str
    clients: list[str]
    data: str
    store: str | None
    hidden_predicates: list[str]


class _Report:
    def __init__(self, hidden_predicates: Sequence[str]) -> None:
        self._hidden = [pattern.casefold() for pattern in hidden_predicates]
        self.clients: dict[tuple[str, str], KeptClient] = {}

    def of(self, bot: str, client: str) -> KeptClient:
        return self.clients.setdefault((bot, client), KeptClient(bot, client))

    def visible(self, kept: KeptClient, values: Mapping[str, Value]) -> dict[str, Value]:
        hidden = {
            name
            for name in values
            if any(fnmatchcase(name.casefold(), pattern) for pattern in self._hidden)
        }
        kept.withheld |= bool(hidden)
        # Why a service failed is the operator's business, and no fact about the visitor.
        hidden.add(SERVICE_ERROR)
        return {name: value for name, value in values.items() if name not in hidden}

    def add_turn(self, line: DialogRecord) -> None:
        kept = self.of(line.bot, line.client)
        turn = KeptTurn(line.input, line.reply, line.time, line.ip, line.event)
        turn.predicates = self.visible(kept, line.predicates or {})
        turn.forms = {
            each.form: self.visible(kept, each.values) for each in line.forms if each.values
        }
        kept.turns.append(turn)


def _as_lessons(rules: list[LearnedRule]) -> list[KeptLesson]:
    return [KeptLesson(rule.pattern, rule.shown) for rule in rules]


def kept_of(admin: Admin, clients: Sequence[str], hidden: Sequence[str]) -> list[KeptClient]:
    report = _Report(hidden)
    latest: deque[DialogRecord] = deque()
    size = 0
    first_logged: dict[tuple[str, str], int] = {}
    for line in admin.dialog_of(clients):
        if line.event != "":
            first_logged.setdefault((line.bot, line.client), line.turn)
        latest.append(line)
        size += len(msgspec.json.encode(line))
        while size > SHOWN_BYTES:
            dropped = latest.popleft()
            size -= len(msgspec.json.encode(dropped))
            report.of(dropped.bot, dropped.client).earlier_turns += 1
    for line in latest:
        report.add_turn(line)

    for stored in (each for client in clients for each in admin.clients(client)):
        kept, record = report.of(stored.bot, stored.client), stored.record
        kept.predicates = report.visible(kept, record.predicates)
        kept.lessons = _as_lessons(record.learned)
        # A record may outlive its lines in the log.
        first = first_logged.get((stored.bot, stored.client), record.turns + 1)
        numbered = enumerate(record.history, record.turns - len(record.history) + 1)
        kept.turns[:0] = [KeptTurn(*exchange) for number, exchange in numbered if number < first]

    for lesson in admin.lessons():
        if lesson.rule and lesson.client in clients:
            report.of(lesson.bot, lesson.client).lessons += _as_lessons([lesson.rule])
    for kept in report.clients.values():
        kept.lessons = list(dict.fromkeys(kept.lessons))
    return list(report.clients.values())


def _carry_out(task: Task) -> object:
    with Admin(Path(task.data), task.store) as admin:
        if task.op == "show":
            return {"clients": kept_of(admin, task.clients, task.hidden_predicates)}
        counts = map(msgspec.structs.astuple, admin.forget(*task.clients).values())
        return Forgotten(*map(sum, zip(*counts, strict=True)))


if __name__ == "__main__":
    os.nice(5)
    try:
        outcome = _carry_out(msgspec.json.decode(sys.stdin.buffer.read(), type=Task))
    except DinahError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.json.encode(outcome))
