"""The files that the onslaught writes when asked."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...interpreter.brain.layers import bot_files
from ...interpreter.engine import Engine
from ...knowledge.errors import DinahError
from .drafting.drafts import draft_file
from .export import write_csv
from .findings import Findings


def check_outputs(outputs: Mapping[str, Path], bot: str, logs: Sequence[str]) -> None:
    """Before any slow work: each can be written, and none would destroy what is being read."""
    if not outputs:
        return
    files = bot_files(bot)
    taken = {Path(name).resolve(): "one of the logs" for name in logs}
    taken[files.location.resolve()] = "the bot"
    for source in files.sources:
        if source.path.suffix != ".html":
            taken[(files.location / source.name).resolve()] = "part of the bot"
    for flag, path in outputs.items():
        if not path.parent.is_dir():
            raise DinahError(f"--{flag} {path}: there is no folder {path.parent}")
        if flag == "draft" and path.suffix.lower() in (".tsv", ".xlsx", ".ods"):
            raise DinahError(f"--draft {path}: a sheet is drafted as CSV, so name it FILE.faq.csv")
        if role := taken.get(path.resolve()):
            raise DinahError(f"--{flag} would overwrite {path}, which is {role}: choose a new name")
        taken[path.resolve()] = f"the file for --{flag}"


def write_outputs(outputs: Mapping[str, Path], found: Findings, engine: Engine) -> None:
    if found.drafted and found.drafted.are_wordings:
        from .drafting.wordings import write_sheet

        write_sheet(found.drafted, engine, outputs["draft"])
    elif found.drafted:
        outputs["draft"].write_text(draft_file(found.drafted), "utf-8")
    if "csv" in outputs:
        write_csv(found, outputs["csv"])
    if "html" in outputs:
        from .report import render_report

        outputs["html"].write_text(render_report(found), "utf-8")
