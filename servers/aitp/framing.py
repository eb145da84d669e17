"""Bytes in, lines out, with no I/O: the one framing for sockets and pipes."""

import sys
from collections import deque

_START_BYTES = 600


class LineFramer:
    """Splits a stream at LF or CRLF, holding no more than `limit` bytes between calls."""

    def __init__(self, limit: int = sys.maxsize) -> None:
        self.limit = limit
        self._partial = bytearray()
        self._skipping = False
        # How each overlong line began, oldest first, for a caller that wants to say which it was.
        self.overlong: deque[bytes] = deque(maxlen=64)

    def feed(self, data: bytes) -> list[bytes | None]:
        """The lines that `data` completes, without their ends.

        None stands for a line past the limit. It comes as soon as the limit is passed, and the
        rest of that line is thrown away.
        """
        if self._skipping:
            _, end, data = data.partition(b"\n")
            self._skipping = not end
        whole, end, rest = data.rpartition(b"\n")
        lines: list[bytes | None] = []
        if end:
            if self._partial:
                whole = bytes(self._partial) + whole
                self._partial.clear()
            found = whole.split(b"\n")
            if b"\r" in whole:
                found = [line.removesuffix(b"\r") for line in found]
            if len(whole) > self.limit:
                lines += [line if len(line) <= self.limit else None for line in found]
                self.overlong += (line[:_START_BYTES] for line in found if len(line) > self.limit)
            else:
                lines += found
        if rest:
            self._partial += rest
            if len(self._partial) - rest.endswith(b"\r") > self.limit:
                self.overlong.append(bytes(self._partial[:_START_BYTES]))
                self._partial.clear()
                self._skipping = True
                lines.append(None)
        return lines

    def finish(self) -> bytes:
        """What is left when the stream ends: a last line with no end, or nothing."""
        rest = bytes(self._partial).removesuffix(b"\r")
        self._partial.clear()
        return rest
