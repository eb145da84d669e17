"""Moving a server into the background, while its starter still learns whether it came up."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from ...knowledge.errors import DinahError
from ...knowledge.files.lock import make_data_folder

LOG_FILE = "server.log"
_READY, _FAILED, _END = b"+", b"-", b"\0"


def run_detached(data_dir: Path, serve: Callable[[Callable[[str], None]], None]) -> str:
    """Run `serve` in a new session. Gives the text that it passes to its argument when ready."""
    make_data_folder(data_dir)
    log_path = data_dir / LOG_FILE
    log = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    ours, theirs = os.pipe()
    sys.stdout.flush()
    sys.stderr.flush()
    if os.fork():
        os.close(theirs)
        message = b""
        # Its children inherit the pipe, so the end of the file may never come.
        while not message.endswith(_END) and (more := os.read(ours, 4096)):
            message += more
        text = message[1:-1].decode()
        if message.startswith(_READY):
            return text
        raise DinahError(text or f"the server ended while it was starting: see {log_path}")

    def tell(mark: bytes, text: str) -> None:
        try:
            os.write(theirs, mark + text.encode(errors="backslashreplace") + _END)
        except BrokenPipeError:
            print(text, file=sys.stderr)

    status = 1
    try:
        os.close(ours)
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(log, 1)
        os.dup2(log, 2)
        serve(lambda text: tell(_READY, text))
        status = 0
    except (DinahError, OSError) as error:
        tell(_FAILED, str(error))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)
