"""Rich media and out-of-band actions, as data and as text."""

import math
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from .elements import EDGE, Content, Element, text_of

MEDIA = frozenset("button reply link image video card carousel delay split list olist".split())
MEDIA_PARTS = frozenset("text postback url title subtitle item".split())
LISTS = ("media:list", "media:olist")
# Marks text inside an address that the author did not write, and that must not change its shape.
VALUE = "value"

_LONGEST_DELAY = 30.0
_SCHEME = re.compile(r"([^/?#]*):")
_SAFE_SCHEMES = ("http", "https", "mailto", "tel")

Media = dict[str, Any]


def safe_url(url: str) -> str:
    """The URL, or nothing if following it could run code."""
    url = re.sub(r"[\x00-\x1f]", "", url).strip().replace(" ", "%20")
    scheme = _SCHEME.match(url)
    return url if scheme is None or scheme[1].lower() in _SAFE_SCHEMES else ""


def read_media(element: Element) -> Media | None:
    """None for a list, and for a part, such as `<text>`, that stands outside any media."""
    kind = element.name.removeprefix("media:")
    if kind not in MEDIA or element.name in LISTS:
        return None
    loose = [child for child in element.children if not _is_media(child)]
    urls = element.named("media:url")
    written = _address(urls[0].children) if urls else element.attributes.get("url", "")
    media: Media = {"type": kind}
    if kind in ("button", "reply", "link"):
        url, postback = safe_url(written), _part(element, "postback")
        media["text"] = text = _part(element, "text") or text_of(loose) or postback or url
        if kind == "link" or (kind == "button" and url):
            media["url"] = url if written else safe_url(_address(loose))
        else:
            media["postback"] = postback or text
    elif kind in ("image", "video"):
        media["url"] = safe_url(written or element.attributes.get("src") or _address(loose))
    elif kind == "card":
        images = _all(element, "image")
        media["image"] = images[0]["url"] if images else safe_url(_part(element, "image"))
        media |= {part: _part(element, part) for part in ("title", "subtitle")}
        media["buttons"] = _all(element, "button")
    elif kind == "carousel":
        media["cards"] = _all(element, "card")
    elif kind == "delay":
        media["seconds"] = _seconds(_part(element, "seconds") or text_of(loose))
    return media


def read_actions(content: Content) -> list[dict[str, Any]]:
    actions = []
    for child in content:
        if isinstance(child, Element) and child.name == "oob":
            inside = [part for part in child.children if isinstance(part, Element)] or [child]
            actions += [{"type": "oob", **_action(part)} for part in inside]
        elif isinstance(child, Element):
            actions += read_actions(child.children)
    return actions


def spell_out(element: Element) -> str | None:
    """What a client who sees only text gets in place of the media."""
    if element.name in LISTS:
        return _spell_list(element, spell_out)
    media = read_media(element)
    return None if media is None else _spell(media)


def leave_out(element: Element) -> str | None:
    """Lists are part of what the bot said. Buttons and pictures are not."""
    if element.name in LISTS:
        return _spell_list(element, leave_out)
    media = read_media(element)
    if media is None:
        return None
    return str(media["text"]) if media["type"] == "link" else " "


def _spell_list(element: Element, spell_media: Callable[[Element], str | None]) -> str:
    lines = [
        ("- " if element.name == "media:list" else f"{n}. ") + text_of(item.children, spell_media)
        for n, item in enumerate(element.named("media:item"), 1)
    ]
    return EDGE + EDGE.join(lines) + EDGE


def _spell(media: Media) -> str:
    kind = media["type"]
    if kind == "card":
        lines = [media["title"], media["subtitle"], "".join(map(_spell, media["buttons"]))]
    elif kind == "carousel":
        lines = [_spell(card) for card in media["cards"]]
    elif "text" in media:
        url = media.get("url")
        label = f"{media['text']} ({url})" if url and url != media["text"] else media["text"]
        return str(label) if kind == "link" else f" [{label}] "
    else:
        return f" {media['url']} " if "url" in media else EDGE
    return EDGE + EDGE.join(lines) + EDGE


def _is_media(child: Element | str) -> bool:
    return isinstance(child, Element) and child.name.startswith("media:")


def _part(element: Element, name: str) -> str:
    parts = element.named(f"media:{name}")
    return text_of(parts[0].children, spell_out) if parts else element.attributes.get(name, "")


def _all(element: Element, kind: str) -> list[Media]:
    return list(filter(None, map(read_media, element.named(f"media:{kind}"))))


def _address(content: Content) -> str:
    """Values are percent-encoded, except one that opens the address, and so is an address."""
    pieces: Content = []
    start = ""
    for child in content:
        if start and isinstance(child, Element) and child.name == VALUE:
            kept = "@+" if start.lower().startswith(("mailto:", "tel:")) else ""
            child = quote(text_of(child.children), safe=kept, errors="replace")
        pieces.append(child)
        start = start or text_of([child])
    return text_of(pieces)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 1.0
    return 1.0 if math.isnan(seconds) else min(max(seconds, 0.0), _LONGEST_DELAY)


def _action(element: Element) -> dict[str, Any]:
    return {
        "name": element.name.rpartition(":")[2],
        "text": text_of([child for child in element.children if isinstance(child, str)]),
        "attributes": element.attributes,
        "children": [_action(child) for child in element.children if isinstance(child, Element)],
    }
