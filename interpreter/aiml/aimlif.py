"""Program AB's `.aiml.csv` form: `count,pattern,that,topic,template,file`, a category a line."""

from collections.abc import Iterator

from .scanner import Piece, Report


def csv_pieces(text: str, report: Report) -> Iterator[Piece]:
    for line, row in enumerate(text.split("\n"), 1):
        if not row.strip(", \t"):
            continue
        fields = [field.replace("#Comma", ",").replace("#Newline", " ") for field in row.split(",")]
        if len(fields) < 5:
            message = "expected count,pattern,that,topic,template,file; the line is skipped"
            report(line, "error", message, "structure")
            continue
        # Commas that were not written as #Comma can only belong to the template.
        template = ",".join(fields[4:-1] or fields[4:])
        parts = zip(("pattern", "that", "topic", "template"), (*fields[1:4], template), strict=True)
        xml = "".join(f"<{tag}>{content}</{tag}>" for tag, content in parts)
        yield Piece(f"<category>{xml}</category>", line, None, [])
