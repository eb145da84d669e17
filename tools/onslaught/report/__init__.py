"""The findings as one HTML file that needs nothing else."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2

from ...options.common import printable
from ..findings import Findings
from . import charts
from .tables import tables

FOLDER = Path(__file__).parent


def render_report(found: Findings) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format}
    script = (FOLDER / "report.js").read_text("utf-8")
    context: dict[str, Any] = {
        "found": found,
        "charts": charts.all_charts(found),
        "frame": charts.FRAME,
        "tables": tables(found),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment.get_template("report.html").render(context)
