"""The forms of a reply that holds markup: plain text, sanitized HTML, media and actions."""

import re
from html import escape

from ..reply import Reply
from .elements import Content, Element, parse, text_of
from .media import LISTS, Media, leave_out, read_actions, read_media, safe_url, spell_out
from .tags import ALLOWED_HTML, HIDDEN_HTML, VOID_HTML, collapse, has_markup, restore_space

_WORDS = re.compile(r".*", re.DOTALL)
_NUMBER = re.compile(r"\d{1,4}")
_ATTRIBUTES = {
    "a": {"title": _WORDS},
    "abbr": {"title": _WORDS},
    "font": {"color": re.compile(r"#?\w{1,20}")},
    "img": {"alt": _WORDS, "title": _WORDS, "width": _NUMBER, "height": _NUMBER},
    "ol": {"start": _NUMBER},
    "td": {"colspan": _NUMBER, "rowspan": _NUMBER},
    "th": {"colspan": _NUMBER, "rowspan": _NUMBER},
}
_URL_ATTRIBUTE = {"a": "href", "img": "src"}
_TEXT_THEN_MEDIA = re.compile(r'[^<]*(?:<span data-media="\d+"></span> ?)*')


def render_reply(reply: Reply) -> str:
    """Fill in every form of a reply whose text holds markup. Return what the history keeps."""
    content = parse(reply.text)
    several = len(reply.responses) > 1
    reply.text = text_of(content, spell_out)
    reply.responses = (
        [text_of(parse(text), spell_out) for text in reply.responses] if several else [reply.text]
    )
    reply.actions += read_actions(content)
    html = collapse(_html(content, reply.media))
    reply.html = restore_space(html) if "<" in html else None
    return text_of(content, leave_out) if reply.media else reply.text


def plain(text: str) -> str:
    """The words of a text that may hold markup, as a predicate or a reduction needs them."""
    return text_of(parse(text), leave_out) if has_markup(text) else text


def sanitize_html(source: str) -> str:
    """An author's HTML, reduced to the tags and attributes that are safe to show."""
    from .authored_html import from_html  # Slow to import, and few bots need it.

    return collapse(_html(parse(from_html(" ".join(source.split()))), []))


def _html(content: Content, media: list[Media]) -> str:
    pieces = []
    for child in content:
        if isinstance(child, str):
            pieces.append(escape(child).replace("\n", "<br>"))
            continue
        family, _, name = child.name.partition(":")
        if family == "media" and (found := _media(child)):
            pieces.append(f'<span data-media="{len(media)}"></span>')
            media.append(found)
        elif family == "html" and name in ALLOWED_HTML:
            pieces.append(f"<{name}{_attributes(name, child)}>")
            if name not in VOID_HTML:
                pieces.append(f"{_html(child.children, media)}</{name}>")
        elif family != "oob" and name not in HIDDEN_HTML:
            pieces.append(_html(child.children, media))
    return "".join(pieces)


def _media(element: Element) -> Media | None:
    if element.name not in LISTS:
        return read_media(element)
    items = [_item(item) for item in element.named("media:item")]
    return {"type": element.name.removeprefix("media:"), "items": items}


def _item(element: Element) -> Media:
    """Like a reply, it has `html` if its text and then its media would not show it as written."""
    media: list[Media] = []
    html = restore_space(collapse(_html(element.children, media)))
    item: Media = {"text": text_of(element.children, _words_in_item), "media": media}
    if not _TEXT_THEN_MEDIA.fullmatch(html) or any(each["type"] == "link" for each in media):
        item["html"] = html
    return item


def _words_in_item(element: Element) -> str | None:
    return " " if element.name in LISTS else leave_out(element)


def _attributes(name: str, element: Element) -> str:
    given, allowed = element.attributes, _ATTRIBUTES.get(name, {})
    kept = {k: v for k, v in given.items() if k in allowed and allowed[k].fullmatch(v)}
    if name in _URL_ATTRIBUTE and (url := safe_url(given.get(_URL_ATTRIBUTE[name], ""))):
        kept[_URL_ATTRIBUTE[name]] = url
        if name == "a":
            kept |= {"target": "_blank", "rel": "noopener noreferrer"}
    return "".join(f' {key}="{escape(value)}"' for key, value in kept.items())
