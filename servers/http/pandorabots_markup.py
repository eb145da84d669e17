"""A reply with its media and actions as AIML's tags, which is how Pandorabots gives them."""

import re
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from ...interpreter.markup.tags import VOID_HTML
from ..shared.messages import Answer

_MEDIA_PLACE = re.compile(r'<span data-media="(\d+)"></span>')
_VOID_TAG = re.compile(rf"<((?:{'|'.join(VOID_HTML)})\b[^>]*)>")
_QUOTE_OUTSIDE_TAGS = re.compile(r"&quot;(?![^<]*>)")


def marked_up_responses(answer: Answer) -> list[str]:
    """Each is well-formed XML. An answer does not say which sentence its markup belongs to."""
    oob = "".join(_oob(action) for action in answer.actions if action["type"] == "oob")
    if answer.html:
        return [_html(answer.html, answer.media) + oob]
    if oob:
        return [escape(answer.reply or "") + oob]
    return [escape(text) for text in answer.responses or [answer.reply or ""]]


def _html(html: str, media: list[dict[str, Any]]) -> str:
    # Clients that find tags with a regex would show an escaped quote as it stands.
    text = _VOID_TAG.sub(r"<\1/>", _QUOTE_OUTSIDE_TAGS.sub('"', html.replace("&#x27;", "'")))
    return _MEDIA_PLACE.sub(lambda place: _media(media[int(place[1])]), text)


def _item(item: dict[str, Any]) -> str:
    if "html" in item:
        return _html(item["html"], item["media"])
    return escape(item["text"]) + _all(item["media"])


def _media(media: dict[str, Any]) -> str:
    kind = media["type"]
    if kind in ("image", "video"):
        return _tag(kind, escape(media["url"]))
    parts = []
    for name, value in media.items():
        if name == "items":
            parts += [_tag("item", _item(item)) for item in value]
        elif isinstance(value, list):
            parts.append(_all(value))
        elif isinstance(value, float):
            parts.append(_tag(name, f"{value:g}"))
        elif value and name != "type":
            parts.append(_tag(name, escape(value)))
    return _tag(kind, "".join(parts))


def _all(media: list[dict[str, Any]]) -> str:
    return "".join(map(_media, media))


def _oob(action: dict[str, Any]) -> str:
    # An <oob> that holds only text is an action by itself.
    return _element(action) if action["name"] == "oob" else _tag("oob", _element(action))


def _element(action: dict[str, Any]) -> str:
    attributes = "".join(f" {k}={quoteattr(v)}" for k, v in action["attributes"].items())
    content = escape(action["text"]) + "".join(map(_element, action["children"]))
    return _tag(action["name"], content, attributes)


def _tag(name: str, content: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{content}</{name}>" if content else f"<{name}{attributes}/>"
