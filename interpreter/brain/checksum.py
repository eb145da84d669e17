"""A checksum at the end of a brain, so that a damaged one is compiled again and never read.

SQLite ignores what follows its last page.
"""

from io import BufferedIOBase
from pathlib import Path
from zlib import crc32

_CHUNK_BYTES = 1 << 18
# The CRC-32 of any bytes that end with their own.
_RESIDUE = crc32(bytes(4))


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        file.write(_checksum(file).to_bytes(4, "little"))


def is_sealed(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _checksum(file) == _RESIDUE and file.tell() > 4
    except OSError:
        return False


def _checksum(file: BufferedIOBase) -> int:
    checksum = 0
    while chunk := file.read(_CHUNK_BYTES):
        checksum = crc32(chunk, checksum)
    return checksum
