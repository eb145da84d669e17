"""The server's own log: a line for each event, as JSON or as text."""

import logging
import sys
import time
from datetime import UTC, datetime

import msgspec

_STANDARD_FIELDS = {*logging.makeLogRecord({}).__dict__, "message", "asctime"}
_LINES_PER_SECOND = 20
_encode = msgspec.json.Encoder(enc_hook=str).encode


class _Events(logging.StreamHandler):  # type: ignore[type-arg]
    role = "supervisor"

    def __init__(self, as_json: bool) -> None:
        super().__init__(sys.stderr)
        self._as_json = as_json
        self._second = 0
        self._counts: dict[tuple[str, int], int] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        """A fault that strikes every turn must not fill the disk with its reports."""
        if self._second != (second := int(time.monotonic())):
            self._second, self._counts = second, {}
        place = record.pathname, record.lineno
        self._counts[place] = self._counts.get(place, 0) + 1
        return self._counts[place] <= _LINES_PER_SECOND

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, event = record.levelname.lower(), _valid(record.getMessage())
        details = {
            name: _valid(value) if isinstance(value, str) else value
            for name, value in record.__dict__.items()
            if name not in _STANDARD_FIELDS
        }
        if record.exc_info:
            details["traceback"] = _valid(logging.Formatter().formatException(record.exc_info))
        if self._as_json:
            head = {"time": moment, "level": level, "role": self.role, "pid": record.process}
            return _encode(head | {"event": event} | details).decode()
        traceback = details.pop("traceback", "")
        pairs = "".join(f" {name}={value!r}" for name, value in details.items())
        event = event if event.isprintable() else repr(event)
        return f"{moment} {level} {self.role}: {event}{pairs}\n{traceback}".rstrip()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk or a closed terminal leaves nowhere to complain."""


def _valid(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def start_logging(as_json: bool) -> None:
    logging.basicConfig(handlers=[_Events(as_json)], force=True)
    logging.getLogger("dinah").setLevel(logging.INFO)
    logging.captureWarnings(True)


def log_as(role: str) -> None:
    _Events.role = role
