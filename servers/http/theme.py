"""A bot's colour and picture, as the chat page and the widget load them."""

from base64 import b64decode
from urllib.parse import quote

from ..shared.messages import BotInfo

Colour = tuple[int, ...]

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
# Of chat.css: --fill, and in each scheme the background on which text is hardest to read.
_DEFAULT = "#0f6b62"
_LIGHT, _DARK = "#efeae0", "#242d2b"
# WCAG's least contrast for body text.
_READABLE = 4.5


def stylesheet(bot: BotInfo) -> str:
    """The colour fills as it is. As text, it is darkened or lightened until it can be read."""
    if not bot.colour:
        return ""
    colour = _parse(bot.colour)
    return (
        f".dinah {{ --fill: {_hex(colour)}; --on-fill: {_hex(_ink_on(colour))}; "
        f"--accent: {_hex(_readable(colour, _parse(_LIGHT)))}; }}\n"
        "@media (prefers-color-scheme: dark) { "
        f".dinah {{ --accent: {_hex(_readable(colour, _parse(_DARK)))}; }} }}\n"
    )


def picture_address(bot: BotInfo) -> str:
    """Where the picture is, if it is not a file of the bot's. It is fit for a header."""
    return "" if bot.picture.startswith("data:") else quote(bot.picture, "%/:?#[]@!$&'()*+,;=")


def picture_file(data_address: str, fill: str) -> tuple[str, bytes]:
    """The type and content of a bot's picture, or without one, of a speech bubble."""
    if data_address:
        kind, _, encoded = data_address.removeprefix("data:").partition(";base64,")
        return kind, b64decode(encoded)
    colour = _parse(fill or _DEFAULT)
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 48 48">'
        f'<circle cx="24" cy="24" r="24" fill="{_hex(colour)}"/>'
        '<path d="M17 14h14a5 5 0 0 1 5 5v8a5 5 0 0 1-5 5h-8l-6 5v-5a5 5 0 0 1-5-5v-8'
        f'a5 5 0 0 1 5-5z" fill="{_hex(_ink_on(colour))}"/></svg>'
    )
    return "image/svg+xml", drawing.encode()


def _parse(text: str) -> Colour:
    digits = text[1:] if len(text) == 7 else "".join(digit * 2 for digit in text[1:])
    return tuple(bytes.fromhex(digits))


def _hex(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def _luminance(colour: Colour) -> float:
    shares = (channel / 255 for channel in colour)
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _ink_on(background: Colour) -> Colour:
    return max(_WHITE, _BLACK, key=lambda ink: _contrast(ink, background))


def _readable(colour: Colour, background: Colour) -> Colour:
    pairs = list(zip(colour, _ink_on(background), strict=True))
    mixes = (tuple(own + (ink - own) * step // 20 for own, ink in pairs) for step in range(21))
    return next(mix for mix in mixes if _contrast(mix, background) >= _READABLE)
