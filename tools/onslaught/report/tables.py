"""The report's tables. The page draws and searches them from this data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..export import printable_lines
from ..findings import Findings
from ..groups import Group

_EXAMPLES = 5

Table = dict[str, Any]


def _table(title: str, columns: str, rows: Iterable[Sequence[str | float]]) -> Table:
    """A `#` marks a column of numbers, and a backquote one of code."""
    kinds = {"#": "number", "`": "code"}
    return {
        "id": title.lower().replace(" ", "-"),
        "title": title,
        "columns": [(name.lstrip("#`"), kinds.get(name[0], "text")) for name in columns.split(",")],
        "rows": [[printable_lines(c) if isinstance(c, str) else c for c in row] for row in rows],
    }


def _groups(title: str, groups: list[Group]) -> Table:
    rows = (
        (
            group.count,
            "\n".join(item.text for item in group.inputs[:_EXAMPLES]),
            "\n".join(map(str, group.nearest)) or "none",
        )
        for group in groups
    )
    return _table(title, "#Times,Inputs,`Nearest rules", rows)


def tables(found: Findings) -> list[Table]:
    return [table for table in _all_tables(found) if table["rows"]]


def _all_tables(found: Findings) -> Iterator[Table]:
    yield _table(
        "Changed replies",
        "#Times,Input,Before,After,Cause,`Rule",
        (
            (turn.count, turn.text, turn.old, turn.new, group.cause, str(group.rule or ""))
            for group in found.changes
            for turn in group.turns
        ),
    )
    yield _groups("Unanswered groups", found.groups)
    yield _table(
        "Answered by meaning",
        "#Confidence,#Times,Input,Reply,`Rule",
        ((round(a.confidence, 2), a.count, a.text, a.reply, str(a.rule)) for a in found.by_meaning),
    )
    yield _table(
        "Forms",
        "Form,#Started,#Finished,Left at",
        ((form.form, form.started, form.finished, form.leavers) for form in found.forms),
    )
    if drafted := found.drafted:
        yield _table(
            "Drafted rules",
            "#Gain,`Pattern,`Reduces to,Samples,Reply",
            ((d.gain, d.pattern, d.target, "\n".join(d.samples), d.reply) for d in drafted.rules),
        )
        yield _groups("Rules to write", drafted.to_write)
    yield _table("Unanswered inputs", "#Times,Input", ((u.count, u.text) for u in found.unanswered))
    yield _table(
        "Rules that fired",
        "#Fired,#Direct,#Reduced,`Pattern,`Where",
        ((r.count, r.direct, r.reduced, r.shown, r.place) for r in found.rules),
    )
    yield _table(
        "Files",
        "`File,#Fired,#Direct,#Reduced,#Rules used,#Rules",
        ((f.file, f.count, f.direct, f.reduced, f.fired, f.rules) for f in found.files),
    )
    for title, turns in (("Slowest turns", found.slowest), ("Deepest turns", found.deepest)):
        rows = ((turn.steps, turn.depth, turn.text, turn.rule) for turn in turns)
        yield _table(title, "#Steps,#Depth,Input,`Rule", rows)
    yield _table(
        "Rules that never fired", "`Pattern,`Where", ((r.shown, r.place) for r in found.never_fired)
    )
