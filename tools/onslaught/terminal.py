"""The findings as a person reads them at a terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..admin.text import number_of
from ..options.common import printable
from .drafting.drafts import Drafted
from .findings import Findings

_WIDTH_IN_A_PIPE = 120
_LONGEST_CELL = 160
_EXAMPLES = 3

# A list is a cell of several lines.
Cell = str | int | list[str]


def new_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    return console


def percent(part: float, whole: float) -> str:
    return f"{part / (whole or 1):.1%}"


def print_table(
    console: Console, title: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Nothing, if there are no rows."""
    if not (rows := list(rows)):
        return
    table = Table(box=None, header_style="dim")
    for heading, cell in zip(headings, rows[0], strict=True):
        is_number = isinstance(cell, int)
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_text, row))
    console.print(f"\n{title}", style="bold")
    console.print(table)


def _text(cell: Cell) -> Text:
    if isinstance(cell, int):
        return Text(f"{cell:,}")
    lines = [cell] if isinstance(cell, str) else cell
    cut = (line if len(line) <= _LONGEST_CELL else f"{line[:_LONGEST_CELL]}…" for line in lines)
    return Text("\n".join(map(printable, cut)))


def print_findings(found: Findings, top: int, written: Sequence[Path]) -> None:
    console = new_console()
    _print_summary(console, found)
    print_table(
        console,
        "Rules that fired most",
        ("Fired", "Direct", "Reduced", "Pattern", "Where"),
        ((r.count, r.direct, r.reduced, r.shown, r.place) for r in found.rules[:top]),
    )
    if len(found.files) > 1:
        print_table(
            console,
            "Busiest files",
            ("Fired", "Direct", "Reduced", "Rules used", "Of", "File"),
            ((f.count, f.direct, f.reduced, f.fired, f.rules, f.file) for f in found.files[:top]),
        )
    print_table(
        console,
        "Commonest unanswered inputs",
        ("Times", "Input"),
        ((item.count, item.text) for item in found.unanswered[:top]),
    )
    print_table(
        console,
        "Unanswered inputs, grouped by likeness",
        ("Times", "Inputs", "Nearest rules"),
        (
            (
                group.count,
                [item.text for item in group.inputs[:_EXAMPLES]],
                list(map(str, group.nearest)) or "none",
            )
            for group in found.groups[:top]
        ),
    )
    print_table(
        console,
        "Answered by meaning, least sure first",
        ("Times", "Confidence", "Input", "Reply"),
        ((a.count, f"{a.confidence:.2f}", a.text, a.reply) for a in found.by_meaning[:top]),
    )
    print_table(
        console,
        "Forms",
        ("Started", "Finished", "Form", "Left at"),
        ((form.started, form.finished, form.form, form.leavers) for form in found.forms),
    )
    costly = {turn.text: turn for turn in found.slowest[:_EXAMPLES] + found.deepest[:_EXAMPLES]}
    print_table(
        console,
        "Slowest and deepest turns",
        ("Steps", "Depth", "Input", "Rule"),
        ((turn.steps, turn.depth, turn.text, turn.rule) for turn in costly.values()),
    )
    print_table(
        console,
        "Changed replies, by cause",
        ("Turns", "Cause", "For example"),
        (
            (
                group.count,
                [group.cause, str(group.rule)] if group.rule else group.cause,
                [group.turns[0].text, f"- {group.turns[0].old}", f"+ {group.turns[0].new}"],
            )
            for group in found.changes[:top]
        ),
    )
    if found.drafted:
        _print_drafts(console, found.drafted, found, top)
    if found.compared_by:
        console.print(f"\n{found.comparison}.", style="dim")
    if written:
        console.print(f"\nWrote {', '.join(map(str, written))}")


def _print_drafts(console: Console, drafted: Drafted, found: Findings, top: int) -> None:
    noun = "wording" if drafted.are_wordings else "rule"
    print_table(
        console,
        f"Drafted {noun}s",
        ("Gain", "Pattern", "Reduces to", "For example"),
        ((d.gain, d.pattern, d.target, d.samples[:1]) for d in drafted.rules[:top]),
    )
    print_table(
        console,
        "Rules to write: the bot has nothing near these",
        ("Times", "Inputs"),
        ((g.count, [item.text for item in g.inputs[:_EXAMPLES]]) for g in drafted.to_write[:top]),
    )
    console.print(
        f"\nDrafted {number_of(len(drafted.rules), noun)}, for {drafted.gain:,} of "
        f"{number_of(found.fallbacks, 'unanswered input')}. The fallback rate would be "
        f"{percent(found.fallbacks - drafted.gain, found.inputs)}."
    )
    excuses = {"state the bot's size": drafted.size_replies, "meaning chose": drafted.shifted}
    but = "".join(f", but for {count:,} that {why}" for why, count in excuses.items() if count)
    if drafted.rules and not drafted.are_wordings:
        console.print(f"A replay with them changed no reply to an input that had an answer{but}.")
    if drafted.withdrawn:
        console.print(
            f"Left out {number_of(drafted.withdrawn, 'rule')} that would have changed one."
        )


def _print_summary(console: Console, found: Findings) -> None:
    matching, rules = found.matching, sum(file.rules for file in found.files)
    console.print(f"{printable(found.bot)}: {number_of(found.inputs, 'input')}", style="bold")
    others = rules - len(found.rules) - len(found.never_fired)
    lines = [
        f"Fallbacks: {found.fallbacks:,} ({percent(found.fallbacks, found.inputs)})",
        f"Rules: {len(found.rules):,} of {rules:,} fired, {len(found.never_fired):,} never did"
        + f", {others:,} are other wordings of those that did" * bool(others),
        f"Words: {percent(matching.by_words, matching.words)} matched by words, "
        f"{percent(matching.by_wildcards, matching.words)} by wildcards",
    ]
    if count := sum(answer.count for answer in found.by_meaning):
        lines.append(f"Answered by meaning: {count:,} ({percent(count, found.inputs)})")
    if found.old_fallbacks is not None:
        lines.append(
            f"Changed replies: {found.changed:,}; the old bot had "
            f"{number_of(found.old_fallbacks, 'fallback')}"
        )
    if found.out_of_budget:
        lines.append(f"Out of budget: {number_of(found.out_of_budget, 'turn')}")
    console.print("\n".join(lines))
