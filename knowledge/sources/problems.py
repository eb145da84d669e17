"""What is wrong in a bot's sources."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Problem(NamedTuple):
    """An error costs a rule or a file. After a warning the bot works, perhaps not as meant."""

    file: str
    line: int
    severity: Severity
    message: str
    # A short name that problems of one kind share, such as "duplicate".
    kind: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"


def did_you_mean(word: str, known: "list[str]", form: str = "{}") -> str:
    """A suggestion to append to a message, or nothing."""
    import difflib

    close = difflib.get_close_matches(word[:100], known, n=1, cutoff=0.7)
    return f"; did you mean {form.format(close[0])}?" if close else ""
