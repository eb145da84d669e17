"""A log as lines of text, whatever its compression, encoding and line ends."""

import codecs
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path

from ...knowledge.sources.encoding import decode, wide_codec
from ...knowledge.sources.workbooks import is_workbook
from .entries import STANDARD_INPUT, LogError, LogSource

LONGEST_LINE = 1024 * 1024
_BLOCK = 256 * 1024
_GZIP = b"\x1f\x8b"
_OTHER_FILES = {
    b"%PDF-": "a PDF, not a log",
    b"\x89PNG": "a picture, not a log",
    b"\xff\xd8\xff": "a picture, not a log",
    b"SQLite format 3\0": "a database: export its table as CSV",
    b"BZh91AY": "packed with bzip2: unpack it first",
    b"\xfd7zXZ": "packed with xz: unpack it first",
    b"\x28\xb5\x2f\xfd": "packed with zstd: unpack it first",
}
# Control characters that mark a line as damaged: nobody types them, and a crash leaves NULs.
_BINARY = re.compile("[\0-\x06]")


def read_lines(blocks: Iterator[bytes], source: LogSource) -> Iterator[str]:
    """A damaged line is noted and comes out empty, so that lines keep their numbers."""
    number = 0
    for block in _whole_lines(blocks):
        text = decode_block(block, source)
        lines = text.split("\n")[:-1]
        if _BINARY.search(text):
            for index, line in enumerate(lines):
                if _BINARY.search(line):
                    source.skip(number + index + 1)
                    lines[index] = ""
        number += len(lines)
        yield from lines


def decode_block(block: bytes, source: LogSource) -> str:
    # The leading line end keeps `decode` from guessing an encoding from the first bytes.
    return decode(b"\n" + block.replace(b"\0", b"\1"), source.options.encoding)[1:]


def read_blocks(source: LogSource) -> Iterator[bytes]:
    return _narrowed(_blocks(source))


def _blocks(source: LogSource) -> Iterator[bytes]:
    piped = source.name == STANDARD_INPUT
    with nullcontext(sys.stdin.buffer) if piped else Path(source.name).open("rb") as file:
        first = file.read(_BLOCK)
        for magic, kind in _OTHER_FILES.items():
            if first.startswith(magic):
                raise LogError(f"{source.place} is {kind}")
        blocks = chain([first], iter(partial(file.read, _BLOCK), b""))
        yield from _unpacked(blocks, source) if first.startswith(_GZIP) else blocks


def _unpacked(blocks: Iterable[bytes], source: LogSource) -> Iterator[bytes]:
    """Unlike the gzip module, this keeps what it can of a truncated file."""
    member = None
    try:
        for block in blocks:
            while block := block if member else block.lstrip(b"\0"):
                member = member or zlib.decompressobj(zlib.MAX_WBITS | 16)
                yield member.decompress(block, _BLOCK)
                block = member.unused_data if member.eof else member.unconsumed_tail
                member = None if member.eof else member
        if member is None:
            return
        yield member.flush()
    except zlib.error:
        pass
    source.remarks.append("the gzip data is cut short or corrupt; what came before it was read")
    yield b"\0\0\0\0"  # Marks the torn line as damaged, in any encoding.


def _narrowed(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 as UTF-8, so that a line end is one byte."""
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if not is_workbook(first) and (codec := wide_codec(first)):
        return (text.encode() for text in codecs.iterdecode(blocks, codec, "replace"))
    return blocks


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        data = rest + block
        # A last CR may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        rest = data[end:]
        if len(rest) > LONGEST_LINE:
            rest = b"\0" + rest[-1:]
        if end:
            yield data[:end]
    if rest:
        yield rest + b"\n"
