"""The lines of AITP's plain form, without I/O."""

import re
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from urllib.parse import parse_qs

import msgspec

from ..shared.messages import Answer

_MY_IP = re.compile(r"\s*MY IP IS\s+(\S+)\s*", re.IGNORECASE)
_QUERY = re.compile(r"GET (/\S*?)(?:\?(\S*))?( HTTP/\d\.\d)?")
_OTHER_METHOD = re.compile(r"(POST|PUT|HEAD|DELETE|OPTIONS|PATCH|CONNECT) \S+ HTTP/\d\.\d")
_FIRST_HEADER = re.compile(r"(?i)(host|user-agent|accept[-\w]*|connection|referer):")
_BREAKS = re.compile(r"\r\n|[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_decode_answer = msgspec.json.Decoder(Answer).decode


class BadLine(Exception):
    def __init__(self, message: str, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


@lru_cache(maxsize=4096)
def canonical_address(text: str) -> str | None:
    """One spelling for each address, so that it is one client."""
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return str((isinstance(address, IPv6Address) and address.ipv4_mapped) or address)


class PlainReader:
    """Tells what each line of one connection is."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._first = True
        self._after_query = self._in_headers = False

    def is_header(self, line: str) -> bool:
        """What an HTTP client sends after its query gets no answer."""
        skip = self._in_headers or (
            self._after_query and (not line or _FIRST_HEADER.match(line) is not None)
        )
        self._after_query, self._in_headers = False, skip and bool(line)
        return skip

    def read(self, line: str) -> tuple[str, str] | None:
        """The text and bot of a turn, or None for a line that names the client."""
        first, self._first = self._first, False
        claim = _MY_IP.fullmatch(line)
        if claim or first:
            if address := canonical_address((claim[1] if claim else line.strip())[:100]):
                self.address = address
                return None
            if claim and line.startswith("MY IP IS"):
                raise BadLine("MY IP IS must be followed by an IPv4 or IPv6 address")
            if _OTHER_METHOD.fullmatch(line):
                # A web page can make a browser post any lines at all to this port.
                raise BadLine("this port speaks AITP, not HTTP", fatal=True)
        if line.startswith("GET /") and (query := _QUERY.fullmatch(line)):
            self._after_query = bool(query[3])
            try:
                fields = parse_qs(query[2] or "", keep_blank_values=True, errors="strict")
            except UnicodeError:
                raise BadLine("the query is not valid UTF-8") from None
            if "input" in fields:
                return fields["input"][0], fields.get("bot", [""])[0]
            if query[3]:
                raise BadLine("the query has no field named input")
        return line, ""


def plain_answer(encoded: bytes) -> bytes:
    answer = _decode_answer(encoded)
    if answer.error:
        line = _BREAKS.sub(" ", f"ERR {answer.error.code} {answer.error.message}")
    else:
        line = _BREAKS.sub(" ", answer.reply or "")
        if line.startswith("ERR") and not line[3:4].strip():
            line = f" {line}"
    return line.encode() + b"\n"
