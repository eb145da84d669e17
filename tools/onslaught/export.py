"""The findings as one CSV file that a spreadsheet can open safely."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..options.common import printable
from .findings import Findings
from .rules import RuleName

COLUMNS = "section count input pattern file line direct reduced old_reply new_reply note".split()
# A spreadsheet set to another separator starts a cell after a semicolon, a tab or a line end.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@＝＋－＠])""")

Row = dict[str, object]


def write_csv(found: Findings, path: Path) -> None:
    write_table(path, COLUMNS, _rows(found))


def write_table(path: Path, columns: list[str], rows: Iterable[Row]) -> None:
    # The BOM tells Excel that this is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        for row in rows:
            writer.writerow({name: inert(cell) for name, cell in row.items()})


def inert(cell: object) -> object:
    return _FORMULA.sub(r"\1'", printable_lines(cell)) if isinstance(cell, str) else cell


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _rule(rule: RuleName | None) -> Row:
    return {"pattern": rule.shown, "file": rule.file, "line": rule.line} if rule else {}


def _rows(found: Findings) -> Iterator[Row]:
    groups = {item.text: group for group in found.groups for item in group.inputs}
    for item in found.unanswered:
        row: Row = {"section": "unanswered", "count": item.count, "input": item.text}
        if group := groups.get(item.text):
            row |= {"note": f"group: {group.text}", **_rule(next(iter(group.nearest), None))}
        yield row
    for answer in found.by_meaning:
        row = {"section": "by meaning", "count": answer.count, "input": answer.text}
        row |= {"new_reply": answer.reply, "note": f"confidence {answer.confidence:.2f}"}
        yield row | _rule(answer.rule)
    for change in found.changes:
        for turn in change.turns:
            row = {"section": "changed", "count": turn.count, "input": turn.text}
            row |= {"old_reply": turn.old, "new_reply": turn.new, "note": change.cause}
            yield row | _rule(change.rule)
    for rule in found.rules:
        row = {"section": "fired", "count": rule.count}
        yield row | {"direct": rule.direct, "reduced": rule.reduced, **_rule(rule)}
    for name in found.never_fired:
        yield {"section": "never fired", "count": 0, **_rule(name)}
