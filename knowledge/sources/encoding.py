"""Turning a file's bytes into text, however it was saved."""

import codecs
import re
from collections.abc import Iterator

DEFAULT_FALLBACK = "cp1252"

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*["']([-\w.]{1,40})""")
# Files that declare the first are, in practice, written in the second.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# Names that Java knows and Python does not.
_ALIASES = {"windows-31j": "cp932", "x-sjis": "cp932", "x-euc-jp": "euc_jp", "windows-874": "cp874"}
_LEGACY = ("cp", "iso", "gb", "big5", "euc", "koi8", "mac", "shift", "tis")
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_FILLED_LINE = re.compile(r"\S.*")
_NON_ASCII = re.compile("[\x80-\udbff\ue000-\U0010ffff]")


def decode(data: bytes, fallback: str = DEFAULT_FALLBACK) -> str:
    """Go by a BOM, then valid UTF-8, then an XML declaration, then `fallback`. Lines end in LF."""
    text = _decode(data, fallback).replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def legacy_codec(name: str) -> str | None:
    """Python's name for a legacy character set, or None if `name` is not one."""
    try:
        codec = codecs.lookup(_ALIASES.get(name.lower(), name)).name
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(codec, codec) if codec.startswith(_LEGACY) else None


def declared_codec(data: bytes) -> str | None:
    declaration = _DECLARATION.match(data)
    return legacy_codec(declaration[1].decode()) if declaration else None


def wide_codec(data: bytes) -> str | None:
    """The kind of UTF-16 or UTF-32 that a file starts in, if any."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return codec
    # UTF-16 without a BOM shows as a zero beside each ASCII character.
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if abs(even - odd) > min(len(data), 2000) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def is_legacy(data: bytes) -> bool:
    """Whether a file is not Unicode, rather than UTF-8 with a few stray bytes."""
    if data.isascii() or data.startswith(codecs.BOM_UTF8) or wide_codec(data):
        return False
    text = data.decode(errors="surrogateescape")
    strays = sum(map(len, _STRAY_BYTES.findall(text)))
    return strays > 0 and len(_NON_ASCII.findall(text)) < strays


def _decode(data: bytes, fallback: str) -> str:
    if wide := wide_codec(data):
        return data.decode(wide, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
    codec = declared_codec(data) or legacy_codec(fallback) or DEFAULT_FALLBACK
    if is_legacy(data):
        return data.decode(codec, "replace")
    # UTF-8 into which someone pasted a few legacy bytes.
    return _STRAY_BYTES.sub(
        lambda stray: stray[0].encode(errors="surrogateescape").decode(codec, "replace"), text
    )


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, trimmed, with its number. Blank ones cost no memory."""
    number, counted = 1, 0
    for line in _FILLED_LINE.finditer(text):
        number += text.count("\n", counted, line.start())
        counted = line.end()
        yield number, line[0].rstrip()
