"""An answer as the posts that a network can carry."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

from ...interpreter.markup.media import Media
from ...interpreter.markup.tags import BLOCK_HTML
from ...servers.client import Answer

WEB_ADDRESS = re.compile(r"https?://(?:[\w.~:/?#@!$&+,;=%-]|\([\w.,%-]*\))+(?<![.,:;!?])")
# On IRC these are colours, commands and the ends of lines.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Button(NamedTuple):
    text: str
    postback: str = ""
    url: str = ""


@dataclass
class Post:
    """A picture, or a text, or buttons with or without a text."""

    text: str = ""
    picture: str = ""
    buttons: list[Button] = field(default_factory=list)
    # Seconds to wait before it is sent.
    delay: float = 0.0


def read_posts(answer: Answer) -> list[Post]:
    reader = _Reader(answer.media)
    if answer.html:
        reader.feed(answer.html)
        reader.close()
    else:
        reader.handle_data(answer.reply or "")
    for post in reader.posts:
        post.text = re.sub(" *\n *", "\n", post.text).strip()
    return reader.posts


def spell_out(post: Post, choices: list[Button]) -> Post:
    """The post as text alone. Its buttons are added to `choices`, and numbered by their place."""
    lines = [post.text, post.picture]
    for button in post.buttons:
        if button.url:
            lines.append(_link(button.text, button.url))
        else:
            choices.append(button)
            lines.append(f"{len(choices)}. {button.text}")
    return Post("\n".join(filter(None, lines)))


def chosen(text: str, choices: list[Button]) -> str:
    """What to tell the bot. A label outranks a number, since a label may be a number."""
    postbacks = {str(number): each.postback for number, each in enumerate(choices, 1)}
    postbacks |= {each.text.casefold().removesuffix("."): each.postback for each in choices}
    return postbacks.get(text.strip().casefold().removesuffix("."), text)


def fit(post: Post, limit: int, size: Callable[[str], int], most_buttons: int) -> list[Post]:
    if post.picture:
        return [Post(picture=post.picture)]
    posts = [Post(text) for text in split(post.text, limit, size)]
    for start in range(0, len(post.buttons), most_buttons or 1):
        if start or not posts:
            posts.append(Post())
        posts[-1].buttons = post.buttons[start : start + most_buttons]
    return posts


def split(text: str, limit: int, size: Callable[[str], int]) -> Iterator[str]:
    """Cuts between lines if it can, or else between words."""
    while text := text.strip():
        lengths = range(1, min(len(text), limit) + 1)
        end = max(1, bisect_right(lengths, limit, key=lambda length: size(text[:length])))
        if end < len(text):
            line, word = text.rfind("\n", 0, end + 1), text.rfind(" ", 0, end + 1)
            end = line if line > end // 2 else max(line, word, 0) or end
        yield text[:end].rstrip()
        text = text[end:]


def _link(text: str, url: str) -> str:
    return f"{text} ({url})" if text and url and text != url else text or url


class _Reader(HTMLParser):
    """Reads an answer's HTML, since its text lacks links' addresses and the media's places."""

    def __init__(self, media: list[Media]) -> None:
        super().__init__()
        self.posts = [Post()]
        self._media = media
        self._href = ""

    def handle_data(self, data: str) -> None:
        self.posts[-1].text += _CONTROLS.sub(" ", data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if "data-media" in attributes:
            self._add(self._media[int(attributes["data-media"])])
        elif tag == "img":
            self._add({"type": "image", "url": attributes.get("src", "")})
        elif tag == "a":
            self._href = attributes.get("href", "")
        elif tag == "br":
            self.handle_data("\n")
        elif tag in BLOCK_HTML:
            self._start_line("- " if tag == "li" else "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and not self.posts[-1].text.endswith(self._href):
            self.handle_data(f" ({self._href})")
        elif tag in ("td", "th"):
            self.handle_data(" ")
        elif tag in BLOCK_HTML:
            self._start_line()

    def _start_line(self, text: str = "") -> None:
        self.handle_data(text if self.posts[-1].text.rstrip(" ").endswith("\n") else f"\n{text}")

    def _add(self, media: Media) -> None:
        kind, url = media["type"], media.get("url", "")
        is_web = bool(re.match("https?://", url))
        if "postback" in media or (kind == "button" and is_web):
            if label := " ".join(_CONTROLS.sub(" ", media["text"]).split()):
                self.posts[-1].buttons.append(Button(label, media.get("postback", ""), url))
        elif kind == "image" and is_web:
            self.posts += [Post(picture=url), Post()]
        elif "url" in media:
            link = _link(media.get("text", ""), url)
            self.handle_data(link if kind == "link" else f" {link} ")
        elif kind == "card":
            self.posts.append(Post())
            self._add({"type": "image", "url": media["image"]})
            self.handle_data(f"{media['title']}\n{media['subtitle']}")
            self._add_all(media["buttons"])
            self.posts.append(Post())
        elif kind == "carousel":
            self._add_all(media["cards"])
        elif "items" in media:
            for number, item in enumerate(media["items"], 1):
                self._start_line(("- " if kind == "list" else f"{number}. ") + item["text"] + " ")
                self._add_all(item["media"])
            self._start_line()
        elif kind in ("split", "delay"):
            self.posts.append(Post(delay=media.get("seconds", 0.0)))

    def _add_all(self, media: list[Media]) -> None:
        for each in media:
            self._add(each)
