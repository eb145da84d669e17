"""Reading standard input a line at a time, as a filter must, however it was encoded."""

import io
import sys
from collections.abc import Iterator
from typing import cast

from ...knowledge.sources.encoding import decode, wide_codec


def input_lines() -> Iterator[str]:
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    if codec := wide_codec(stream.peek(2000)):
        for text in io.TextIOWrapper(stream, codec, "replace"):
            yield text.removesuffix("\n")
    else:
        for line in stream:
            # A lone CR ends a line too, as it did on old Macs.
            yield from decode(line.replace(b"\0", b"")).removesuffix("\n").split("\n")
