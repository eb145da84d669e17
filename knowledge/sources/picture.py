"""The picture that `bot.toml` names for the chat page."""

import binascii
import re
import unicodedata
from typing import NamedTuple

from .encoding import decode
from .files import BotFiles, read_file
from .problems import Problem
from .settings import SETTINGS_FILE, read_settings

# It travels with the bot's description to every HTTP worker.
PICTURE_BYTES = 256 * 1024

_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg\b",
}


class Picture(NamedTuple):
    # A file's is a data: address.
    address: str = ""
    problem: Problem | None = None


def read_picture(files: BotFiles) -> Picture:
    found = [source for source in files.sources if source.name.lower() == SETTINGS_FILE]
    text = decode(found[0].data) if found else ""
    # Loading a cached bot does not otherwise parse its settings.
    if "picture" not in text:
        return Picture()
    name = read_settings(*found[0]).page.picture.strip()
    if not name or name.lower().startswith(("http://", "https://")):
        return Picture(name)

    def refuse(reason: str) -> Picture:
        key = re.search(r"^[^#\n]*\bpicture\W*=", text, re.MULTILINE)
        line = text.count("\n", 0, key.start() if key else 0) + 1
        message = f"the picture {name!r} {reason}"
        return Picture(problem=Problem(found[0].name, line, "error", message, "picture"))

    # A Mac stores the accents of a file's name apart from their letters.
    data = read_file(files.location, unicodedata.normalize("NFC", name))
    data = data or read_file(files.location, unicodedata.normalize("NFD", name))
    if data is None:
        return refuse("is neither a file of this bot nor an http or https address")
    if len(data) > PICTURE_BYTES:
        return refuse(f"is over {PICTURE_BYTES // 1024} KiB; 128 pixels square is enough")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            encoded = binascii.b2a_base64(data, newline=False).decode()
            return Picture(f"data:image/{kind};base64,{encoded}")
    return refuse("is not a PNG, JPEG, GIF, WebP or SVG")
