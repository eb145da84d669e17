"""Program AB's `.aiml.csv` form: `count,pattern,that,topic,template,file`, a category a line."""

import csv
import io
import re
from collections.abc import Iterator

from .scanner import Piece, Report

_PARTS = ("pattern", "that", "topic", "template")
_FIRST_FIELD = re.compile(r'^("?)\d+\1([,;\t])', re.MULTILINE)
# Program AB quotes nothing. A spreadsheet quotes a field with an attribute, a comma or a line end.
_QUOTED_FIELD = re.compile(r',"(?:[^"\n]*=""[^\s/>"]|[^",\n]*,[^"\n]*",|[^",\n]*\n)')


def csv_pieces(text: str, report: Report) -> Iterator[Piece]:
    for line, row in _rows(text, report):
        fields = [field.replace("#Comma", ",").replace("#Newline", " ") for field in row]
        is_heading = tuple(field.strip().lower() for field in fields[1:5]) == _PARTS
        if is_heading or not "".join(fields).strip():
            continue
        if len(fields) < 5:
            message = "expected count,pattern,that,topic,template,file; the line is skipped"
            report(line, "error", message, "structure")
            continue
        while len(fields) > 6 and not fields[-1].strip():
            fields.pop()
        # Commas that were not written as #Comma can only belong to the template.
        template = ",".join(fields[4:-1] or fields[4:])
        parts = zip(_PARTS, (*fields[1:4], template), strict=True)
        xml = "".join(f"<{tag}>{content}</{tag}>" for tag, content in parts)
        yield Piece(f"<category>{xml}</category>", line, None, [])


def _rows(text: str, report: Report) -> Iterator[tuple[int, list[str]]]:
    """As Program AB writes them, or as a spreadsheet saves them again."""
    first = _FIRST_FIELD.search(text)
    if first is None or not (first[1] or first[2] != "," or _QUOTED_FIELD.search(text)):
        yield from enumerate((row.split(",") for row in text.split("\n")), 1)
        return
    reader = csv.reader(io.StringIO(text), delimiter=first[2])
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            report(line, "error", f"{error}; the line is skipped", "structure")
