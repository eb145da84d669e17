"""The lines on the pumps' pipes. They are private to one server, and never stored.

A job goes in as a JSON array. It comes out as its number, a space, and an Answer with a null id.
"""

from typing import Any
from zlib import crc32

import msgspec

from ...normalize.sentence import Sentence
from ..shared import metrics
from ..shared.messages import Answer, ErrorCode, Failure

NULL_ID = b'{"id":null'
READ_BYTES = 256 * 1024


class Job(msgspec.Struct, array_like=True, omit_defaults=True):
    number: int
    client: str = ""
    ip: str = ""
    bot: str = ""
    # The input; for an operation, its argument.
    text: str = ""
    request: str = ""
    trace: bool = False
    sentences: list[Sentence] | None = None
    # Empty for a turn. "answer" carries, as its text, an answer that needs no interpreter.
    op: str = ""
    # A `turns.Progress`, which the interpreter pump sets once the turn makes an outside call.
    progress: Any = None
    # As in an AITP request.
    predicates: dict[str, str | None] | None = None
    event: str | None = None
    read: list[str] | None = None
    retold: bool = False


encode = msgspec.json.Encoder().encode
encode_jobs = msgspec.json.Encoder().encode_lines
_decode_lines = msgspec.json.Decoder(Job).decode_lines


class JobReader:
    """Decodes whole batches at once. Its peer is ours, so lines need no limit."""

    def __init__(self) -> None:
        self._partial = b""

    def feed(self, data: bytes) -> list[Job]:
        whole, _, self._partial = (self._partial + data).rpartition(b"\n")
        return _decode_lines(whole)


def pair_of(client: str, pairs: int) -> int:
    """A client always reaches the same pair, so its turns run in order and have one writer."""
    # A CRC's low bits are linear in the key, and would spread some series of names badly.
    return (crc32(client.encode()) * 2654435761 >> 24) % pairs


def failure(code: ErrorCode, message: str, retry_after: float | None = None) -> bytes:
    metrics.ERRORS.add(code)
    return encode(Answer(None, error=Failure(code, message, retry_after)))


def result(value: object) -> bytes:
    return encode(Answer(None, result=value))
