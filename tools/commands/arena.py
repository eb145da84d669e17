from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...knowledge.errors import DinahError
from ..options.common import data_option, json_option, print_json, printable

if TYPE_CHECKING:
    from ..arena.referee import Referee
    from ..arena.web import Site

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def command() -> None:
    """Run Turing and meta-Turing contests between people and bots.

    \b
    Example:
      dinah arena new contest.toml
      dinah arena run contest.toml
    """


@command.command()
@click.argument("file", type=_FILE, default="contest.toml")
def new(file: Path) -> None:
    """Write a contest file that works as it is.

    \b
    Example:
      dinah arena new contest.toml
    """
    example = files("dinah.tools.arena").joinpath("example.toml").read_bytes()
    try:
        with file.open("xb") as output:
            output.write(example)
    except FileExistsError:
        raise DinahError(f"{file} already exists; give another name") from None
    click.echo(f"Wrote {file}. Put your players' names in it, then: dinah arena run {file}")


@command.command()
@click.argument("contest", type=_FILE)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets a class in.")
@click.option("--port", type=click.IntRange(0, 65535), default=1950, show_default=True)
@click.option("--url", default="", help="The address at which players reach this server.")
@data_option
@json_option
def run(contest: Path, host: str, port: int, url: str, data: Path, as_json: bool) -> None:
    """Serve a contest, or carry on with one that was interrupted.

    \b
    Example:
      dinah arena run contest.toml --host 0.0.0.0
    """
    import asyncio

    from ..arena.scoring import pool_warnings
    from ..arena.serve import serve

    if url and not url.startswith(("http://", "https://")):
        raise click.BadParameter("it must begin with http:// or https://", param_hint="--url")

    def ready(site: "Site", referee: "Referee") -> None:
        for warning in pool_warnings(referee.contest.players):
            click.echo(f"Warning: {warning}", err=True)
        if as_json:
            links = {"organiser": site.organiser_link, "players": site.player_links}
            print_json(links | {"results": str(referee.results_path)})
            return
        click.echo(f"Organiser: {site.organiser_link}\n")
        for name, link in site.player_links.items():
            click.echo(f"  {printable(name)}: {link}")
        if referee.progress.stage == "over":
            click.echo("\nThis contest is over. To play it again, give another --data.")
        click.echo(f"\nResults go to {referee.results_path}. Ctrl-C stops; nothing is lost.")

    asyncio.run(serve(contest, data, host, port, url, ready))


def _share(context: click.Context, option: click.Parameter, value: float) -> float:
    if not 0 <= value <= 1:
        raise click.BadParameter("give a share from 0 to 1, such as 0.9")
    return value


@command.command()
@click.argument("file", type=_FILE)
@click.option(
    "--threshold",
    default=1.0,
    callback=_share,
    show_default=True,
    help="The share of verdicts needed to pass.",
)
@click.option("--html", type=_FILE, help="Also write the results page to this file.")
@json_option
def score(file: Path, threshold: float, html: Path | None, as_json: bool) -> None:
    """Work out from a results file who passed which test.

    \b
    Example:
      dinah arena score results.json --threshold 0.9
    """
    from ..arena import report, scoring
    from ..arena.results import read_results

    results = read_results(file)
    scores = scoring.score(results, threshold)
    if html:
        if html.exists() and html.samefile(file):
            raise DinahError(f"--html would overwrite the results file {file}")
        html.write_text(report.results_page(results, scores, served=False), "utf-8")
    if as_json:
        print_json(scores)
    else:
        report.print_scores(scores)
