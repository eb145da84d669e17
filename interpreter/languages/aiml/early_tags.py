"""Tags from before AIML 1.0, which bots that descend from the early ALICE still hold."""

import re

from .xml_tree import Element

_PROPERTIES = (
    "name birthday birthplace botmaster boyfriend favoriteband favoritebook favoritecolor "
    "favoritefood favoritemovie favoritesong for_fun friends girlfriend kind_music location "
    "look_like question sign talk_about wear"
)
_EMPTY_TAGS: dict[str, tuple[str, dict[str, str]]] = {
    "justthat": ("input", {"index": "2"}),
    "beforethat": ("input", {"index": "3"}),
    "justbeforethat": ("that", {"index": "2,1"}),
    "get_ip": ("id", {}),
    "getsize": ("size", {}),
    "getversion": ("version", {}),
    **{name: ("bot", {"name": name}) for name in _PROPERTIES.split()},
}
_NAMED_IN_TAG = re.compile(r"(get|set|bot)(?:_(\w+)|(name|topic))")


def modern_form(element: Element) -> Element | None:
    if element.tag in _EMPTY_TAGS and not element.children:
        tag, attributes = _EMPTY_TAGS[element.tag]
    elif named := _NAMED_IN_TAG.fullmatch(element.tag):
        tag, attributes = named[1], {"name": named[2] or named[3]}
    else:
        return None
    modern = Element(tag, attributes, element.line)
    modern.children = element.children
    return modern
