"""Making rules of a category's elements: checking their structure and sorting out their tags."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....knowledge.sources.problems import did_you_mean
from ....normalize.words import composed, only_text
from ...markup.media import MEDIA, MEDIA_PARTS
from ...markup.tags import ALLOWED_HTML, HIDDEN_HTML, KEEP_SPACE
from .early_tags import modern_form
from .inline_sets import inline_set_name
from .nodes import Attributes, Node, is_item, text_of
from .scanner import Report
from .tags import TAGS
from .xml_tree import Element

_PARTS = ("pattern", "that", "topic", "template")
_CLAUSES = ("q", "notq")
_KNOWN_TAGS = sorted(tag for tag in {*TAGS, *MEDIA, *MEDIA_PARTS, *ALLOWED_HTML} if ":" not in tag)
_SPACE = re.compile(r"[ \t\n\r]+")


class Category(NamedTuple):
    line: int
    pattern: list[Node]
    that: list[Node]
    topic: list[Node]
    template: list[Node]


class _Place(NamedTuple):
    """What the tags around an element mean for it."""

    parent: str = "template"
    keeps_space: bool = False
    in_oob: bool = False
    in_condition: bool = False


class CategoryReader:
    def __init__(self, report: Report, regexes: Mapping[str, str]) -> None:
        self._report = report
        self._regexes = regexes
        self._misplaced: list[Element] = []

    def read(self, element: Element, topic: str | None) -> Iterator[Category]:
        """The category, and any that were written inside it by mistake."""
        self._misplaced = [element]
        while self._misplaced:
            if category := self._category(self._misplaced.pop(0), in_learn=False):
                if not category.topic and topic is not None:
                    category.topic.append(topic)
                yield category

    def _category(self, element: Element, in_learn: bool) -> Category | None:
        parts: dict[str, Element] = {}
        for child in element.children:
            if isinstance(child, str):
                continue
            tag = child.tag.removeprefix("aiml:")
            if tag in _PARTS and tag not in parts:
                parts[tag] = child
            elif tag == "category":
                self._lift_out(child)
            else:
                hint = " twice" if tag in parts else did_you_mean(tag, list(_PARTS), "<{}>")
                self._warn(child, f"<category> cannot hold <{tag}>{hint}", "structure")
        for required in ("pattern", "template"):
            if required not in parts:
                message = f"<category> has no <{required}>, so it is skipped"
                self._report(element.line, "error", message, "structure")
                return None
        template = parts["template"]
        place = _Place(keeps_space=template.attributes.get("xml:space") == "preserve")
        try:
            pattern = self._pattern(parts["pattern"], in_learn)
            that = self._pattern(parts["that"], in_learn) if "that" in parts else []
            topic = self._pattern(parts["topic"], in_learn) if "topic" in parts else []
        except ValueError as error:
            # What is left of the pattern would take inputs from other rules.
            self._report(element.line, "error", f"{error}; the category is skipped", "pattern")
            return None
        nodes = _trimmed(self._nodes(template.children, place))
        return Category(element.line, pattern, that, topic, nodes)

    def _pattern(self, element: Element, in_learn: bool) -> list[Node]:
        nodes: list[Node] = []
        for written in element.children:
            if isinstance(written, str):
                # Chinese and Japanese keyboards type the wide form.
                nodes.append(written.replace("＊", "*"))
                continue
            # Inside <topic>, <name> holds the topic's own pattern.
            if written.tag == "name" and written.children and element.tag.endswith("topic"):
                nodes += self._pattern(written, in_learn)
                continue
            child = modern_form(written) or written
            tag = child.tag.removeprefix("aiml:")
            if tag in ("set", "bot"):
                nodes.append((tag, {"name": _name_of(child).lower()}, []))
            elif tag == "event" and not in_learn and element.tag.endswith("pattern"):
                nodes.append((tag, {"name": _name_of(child)}, []))
            elif tag in ("iset", "regex"):
                given = {key.lower(): _text(v, False) for key, v in child.attributes.items()}
                name = inline_set_name(tag, given, _name_of(child), self._regexes)
                nodes.append(("set", {"name": name}, []))
            elif in_learn:
                nodes.append(("eval", {}, self._element(child, _Place())))
            elif tag.rpartition(":")[2] in ALLOWED_HTML:
                # A reply is matched without its markup, which authors paste in with it.
                self._warn(child, f"<{tag}> has no meaning in <{element.tag}>", "structure")
                nodes += self._pattern(child, in_learn) if child.children else [" "]
            else:
                hint = did_you_mean(tag, ["set", "bot", "iset", "regex"], "<{}>")
                raise ValueError(f"<{element.tag}> cannot hold <{tag}>{hint}")
        # A topic inside a category is sometimes written as the one around it is.
        return nodes or ([_name_of(element)] if element.attributes else [])

    def _nodes(self, children: list[Element | str], place: _Place) -> list[Node]:
        nodes: list[Node] = []
        for child in children:
            if isinstance(child, str):
                found: list[Node] = [_text(child, place.keeps_space)]
            else:
                found = self._element(child, place)
            for node in found:
                if nodes and isinstance(node, str) and isinstance(nodes[-1], str):
                    nodes[-1] += node
                else:
                    nodes.append(node)
        return nodes

    def _element(self, element: Element, place: _Place) -> list[Node]:
        """What stands for an element: one node, its content alone, or nothing."""
        if not place.in_oob and (modern := modern_form(element)):
            written = "".join(f' {key}="{value}"' for key, value in modern.attributes.items())
            message = f"<{element.tag}> is older than AIML 1.0; read as <{modern.tag}{written}>"
            self._warn(element, message, "repaired")
            element = modern
        tag = self._classify(element, place)
        if tag is None:
            return []
        attributes: Attributes = {k.lower(): _text(v, False) for k, v in element.attributes.items()}
        space = attributes.pop("xml:space", None)
        inside = _Place(
            tag or place.parent,
            place.keeps_space if space is None else space == "preserve",
            place.in_oob or tag == "oob",
            place.in_condition or tag == "condition",
        )
        if not tag:
            return self._nodes(element.children, inside)
        if tag in ("learn", "learnf"):
            return [(tag, {}, self._lessons(element))]
        content: list[Element | str] = []
        for child in element.children:
            if isinstance(child, Element) and _is_attribute(child, tag):
                value = _trimmed(self._nodes(child.children, _Place()))
                fixed = text_of(value)
                attributes[child.tag] = value if fixed is None else fixed
            else:
                content.append(child)
        children = self._nodes(content, inside)
        if tag == "random" or (tag == "condition" and any(map(is_item, children))):
            children = self._items(element, children)
        if tag in ("get", "set", "bot", "map") and not attributes.keys() & {"name", "var"}:
            self._warn(element, f"<{tag}> has no name", "structure")
            return children
        return [(tag, attributes, children)]

    def _classify(self, element: Element, place: _Place) -> str | None:
        """The node's tag; "" to keep only the element's content; None to leave it all out."""
        prefix, _, tag = element.tag.rpartition(":")
        is_aiml = prefix in ("", "aiml")
        if tag == "li" and is_aiml and place.parent in ("random", "condition"):
            return tag
        if tag == "loop" and not place.in_condition:
            self._warn(element, "<loop> stands outside any <condition>", "structure")
            return None
        if tag in _CLAUSES and place.parent == "select":
            return f"select:{tag}"
        # HTML has a <select> too.
        is_known = tag in TAGS and (tag != "select" or _has_clauses(element))
        if is_aiml and is_known and tag != "li" and not (place.in_oob and _is_data(element)):
            return tag
        if place.in_oob:
            return f"data:{tag}"
        if is_aiml and (tag in MEDIA or tag in MEDIA_PARTS):
            return f"media:{tag}"
        if tag == "seconds":
            return "media:seconds"
        if tag == "li" and is_aiml and place.parent not in ("html:ul", "html:ol"):
            self._warn(element, "<li> stands outside <random> and <condition>", "structure")
            return ""
        if tag in ALLOWED_HTML:
            return f"html:{tag}"
        if tag == "category":
            self._lift_out(element)
        elif tag == "javascript" or tag in HIDDEN_HTML:
            self._warn(element, f"<{tag}> is not run, and its content is left out", "not run")
        else:
            hint = "" if tag in TAGS else did_you_mean(tag, _KNOWN_TAGS, "<{}>")
            self._warn(element, f"unknown tag <{element.tag}>{hint}", "unknown tag")
            return ""
        return None

    def _items(self, element: Element, children: list[Node]) -> list[Node]:
        if any(
            not is_item(node) and (not isinstance(node, str) or node.strip()) for node in children
        ):
            self._warn(element, f"what <{element.tag}> holds outside <li> is left out", "structure")
        return list(filter(is_item, children))

    def _lessons(self, element: Element) -> list[Node]:
        written = [child for child in element.elements() if child.tag.endswith("category")]
        if not written:
            message = (
                f"<{element.tag}> loads files only in a start-up file, which has no other rules"
            )
            self._warn(element, message, "not run")
        return [
            (
                "category",
                {"pattern": found.pattern, "that": found.that, "topic": found.topic},
                found.template,
            )
            for found in filter(None, (self._category(child, in_learn=True) for child in written))
        ]

    def _lift_out(self, element: Element) -> None:
        self._warn(element, "a <category> inside another is read as one of its own", "structure")
        self._misplaced.append(element)

    def _warn(self, element: Element, message: str, kind: str) -> None:
        self._report(element.line, "warning", message, kind)


def _text(text: str, keeps_space: bool) -> str:
    if not text.isascii():
        text = composed(only_text(text))
    if keeps_space:
        return text.translate(KEEP_SPACE)
    return _SPACE.sub(" ", text) if "  " in text or not text.isprintable() else text


def _trimmed(nodes: list[Node]) -> list[Node]:
    if nodes and isinstance(nodes[0], str):
        nodes[0] = nodes[0].lstrip(" ")
    if nodes and isinstance(nodes[-1], str):
        nodes[-1] = nodes[-1].rstrip(" ")
    return [node for node in nodes if node]


def _name_of(element: Element) -> str:
    attributes = {key.lower(): value for key, value in element.attributes.items()}
    inner = (c if isinstance(c, str) else _name_of(c) for c in element.children)
    return _text(
        attributes.get("name") or attributes.get("property") or "".join(inner), False
    ).strip()


def _is_attribute(child: Element, parent: str) -> bool:
    # <bot name="..."/> inside <sraix> is a property, not the name of the bot to ask.
    is_listed = parent in TAGS and child.tag in TAGS[parent].attributes
    return is_listed and not (child.tag == "bot" and _names_itself(child))


def _names_itself(element: Element) -> bool:
    return "name" in map(str.lower, element.attributes) or any(
        child.tag == "name" for child in element.elements()
    )


def _has_clauses(element: Element) -> bool:
    return any(child.tag in _CLAUSES for child in element.elements())


def _is_data(element: Element) -> bool:
    if element.tag == "map":
        return not _names_itself(element)
    has_content = (
        child.strip() if isinstance(child, str) else not _is_attribute(child, element.tag)
        for child in element.children
    )
    return element.tag in TAGS and TAGS[element.tag].is_empty and any(has_content)
