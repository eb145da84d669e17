"""Scores for people to read: as a page, and in a terminal."""

from importlib.resources import files
from typing import NamedTuple

import jinja2

from ..options.common import printable
from .results import TEST_NAMES, Results
from .scoring import Scores, Share, Standing, share_of

Cell = str | bool | Share

pages = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
pages.globals["test_names"] = TEST_NAMES


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[Cell]]


def tables_of(scores: Scores) -> list[Table]:
    machines = {name: _columns(scores, standing) for name, standing in scores.machines.items()}
    people = {name: _columns(scores, standing) for name, standing in scores.humans.items()}
    for name, passes in passes_of(scores).items():
        (machines.get(name) or people[name]).update(passes)
    return [
        Table(
            title,
            ["Player", *next(iter(rows.values()))],
            [[name, *columns.values()] for name, columns in rows.items()],
        )
        for title, rows in (("Machines", machines), ("People", people))
        if rows
    ]


def _columns(scores: Scores, standing: Standing) -> dict[str, Cell]:
    columns: dict[str, Cell] = {}
    if scores.test != "winograd":
        if scores.test != "inverted":
            columns["Taken for a person"] = standing.as_human
        # As they really were: whoever was fooled is not told that they were right.
        on_machines = standing.right_on_machines
        right = share_of(n < on_machines.count - standing.excused for n in range(on_machines.of))
        if scores.format == "one-to-one":
            columns["Right about people"] = standing.right_on_humans
            columns["Right about machines"] = right
        else:
            columns["Right picks"] = right
    if standing.winograd:
        columns["Answered right"] = standing.winograd.answered
        columns["People on its questions"] = standing.winograd.people_on_its_questions
        columns["Failing machines let through"] = ", ".join(standing.winograd.let_through) or "none"
    return columns | {"Forfeits": str(standing.forfeits)}


def passes_of(scores: Scores) -> dict[str, dict[str, bool]]:
    """For each player, the tests that this contest put to it."""
    passes: dict[str, dict[str, bool]] = {}
    for name, machine in scores.machines.items():
        turing, inverted = {"Turing": machine.passes_turing}, {"Inverted": machine.passes_inverted}
        passes[name] = {
            "turing": turing,
            "inverted": inverted,
            "meta": turing | inverted | {"Meta": machine.passes_meta},
            "lovelace": {"Meta-Lovelace": machine.passes_meta},
        }.get(scores.test, {})
    for name, human in scores.humans.items():
        passes[name] = {"Reverse": human.passes_reverse} if scores.test == "reverse" else {}
    standings: dict[str, Standing] = {**scores.machines, **scores.humans}
    for name, standing in standings.items():
        if standing.winograd:
            passes[name]["Meta-Winograd"] = standing.winograd.passes
    return passes


def headline(scores: Scores) -> str:
    passed = [
        name
        for name, passes in passes_of(scores).items()
        if passes
        and list(passes.values())[-1]
        and (name in scores.machines) != (scores.test == "reverse")
    ]
    nobody = "Nobody" if scores.test == "reverse" else "No machine"
    who, test = ", ".join(passed) or nobody, TEST_NAMES[scores.test]
    if scores.provisional:
        return f"The contest is not over. {who} would pass the {test} on the games so far."
    return f"{who} passed the {test}."


def notes_of(scores: Scores) -> list[str]:
    notes = []
    if scores.left_out:
        notes.append(f"Left out, being within a team or on oneself: {scores.left_out}.")
    if excused := [name for name, machine in scores.machines.items() if machine.excused]:
        notes.append(
            "Taking a machine that passes the Turing test for a person costs no judge its pass. "
            f"That excuses mistakes by {', '.join(excused)}."
        )
    return notes


def _outcomes(scores: Scores) -> dict[bool, str]:
    if scores.provisional:
        return {True: "passing so far", False: "not so far"}
    return {True: "passes", False: "fails"}


def results_page(results: Results, scores: Scores, served: bool) -> str:
    """A page that is not `served` holds its own style sheet."""
    style = "" if served else files(__package__).joinpath("pages/arena.css").read_text("utf-8")
    return pages.get_template("results.html").render(
        title=results.title or "Contest",
        results=results,
        scores=scores,
        headline=headline(scores),
        tables=tables_of(scores),
        notes=notes_of(scores),
        outcomes=_outcomes(scores),
        style=style,
    )


def print_scores(scores: Scores) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 140
    console.print(printable(headline(scores)), style="bold")
    tables = tables_of(scores)
    if scores.test != "winograd":
        ranks: list[list[Cell]] = [[rank.id, f"{rank.score:.3f}"] for rank in scores.peerrank]
        tables.append(Table("PeerRank", ["Player", "Score"], ranks))
    for table in tables:
        shown = RichTable(title=table.title, title_justify="left", box=box.SIMPLE_HEAD)
        for heading in table.headings:
            shown.add_column(heading, overflow="fold")
        for row in table.rows:
            shown.add_row(*(_as_text(cell, scores) for cell in row))
        console.print()
        console.print(shown)
    console.print(f"Threshold {scores.threshold * 100:g}%. Brackets hold 95% confidence intervals.")
    for note in notes_of(scores) + scores.warnings:
        console.print(printable(note))


def _as_text(cell: Cell, scores: Scores) -> str:
    if isinstance(cell, Share):
        low, high = cell.interval
        return f"{cell.count}/{cell.of} [{low * 100:.0f}–{high:.0%}]" if cell.of else "–"
    return printable(cell) if isinstance(cell, str) else _outcomes(scores)[cell]
