"""Putting AIML files into a brain: their rules, and the trie that finds them."""

import re
from collections.abc import Iterator
from functools import partial

from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import Severity
from ...brain.builder import BrainBuilder
from ...rule import EVENT_NAME, event_in
from .aimlif import csv_pieces
from .nodes import Nodes, cost
from .patterns import (
    ANYTHING,
    LONGEST_PATTERN,
    STAR,
    WILDCARDS,
    Key,
    is_catch_all,
    is_word,
    missing_property,
    parse_pattern,
    punctuation_words,
    write_pattern,
)
from .reader import Category, CategoryReader
from .repairs import BrokenXml
from .scanner import Scanner
from .simple import read_simple
from .spacing import is_program_y, restore_spaces
from .tables import compile_tables
from .trie import RULE, Trie, end_of, pack
from .triples import write_triples
from .xml_tree import XmlReader

_WILDCARD_KEYS = frozenset(WILDCARDS.values())
_OUT_OF_SCOPE = re.compile("<!-- out of scope: (.{1,1000}?) -->")
_has_word = re.compile(r"[^\W_]").search


class AimlCompiler:
    def __init__(self, builder: BrainBuilder) -> None:
        self._builder = builder
        self._normalizer = builder.normalizer
        self._properties = builder.tables.properties
        self._xml = XmlReader(builder.settings.limits.template_depth)
        self._root: Trie = {}
        self._words: set[Key] = set()
        self._size = 0
        # Rules whose pattern normalization changed.
        self._rewritten: set[int] = set()
        # For a rule that replaced a duplicate, that duplicate.
        self._replaced: dict[int, int] = {}
        # Earlier rules are from included folders, and give way to any duplicate.
        self._first_of_folder = 0
        self._is_program_y = is_program_y(builder.sources)

    def compile(self, sources: list[Source]) -> None:
        prefix = ""
        for source in sources:
            if prefix != (prefix := self._builder.prefix_of(source.name)):
                self._first_of_folder = self._builder.next_rule_id
            for category in self._categories(source):
                self._add(source.name, category)
        members = (member for set_ in self._builder.tables.sets.values() for member in set_)
        self._words.update(" ".join(members).upper().split())
        self._builder.put("aiml vocabulary", sum(map(is_word, self._words)))
        self._builder.put("aiml size", self._size)
        pack(self._root)
        self._builder.put("aiml trie", self._root)
        self._builder.put("aiml replaced", self._replaced)
        compile_tables(self._builder.tables, self._normalizer, self._builder.put)
        write_triples(self._builder.db, self._builder.tables.triples)

    def _categories(self, source: Source) -> Iterator[Category]:
        report = partial(self._builder.report, source.name)
        text = restore_spaces(self._builder.text(source), report, self._is_program_y)
        self._builder.out_of_scope += _OUT_OF_SCOPE.findall(text)
        scanner = Scanner(text, report)
        reader = CategoryReader(report, self._builder.tables.regexes)
        for piece in csv_pieces(text, report) if source.path.suffix == ".csv" else scanner.pieces():
            for sample in piece.samples:
                self._builder.add_sample(sample, source.name, piece.line)
            if simple := read_simple(piece):
                yield simple
                continue
            try:
                element = self._xml.read(piece, scanner.entities, report)
            except BrokenXml as error:
                report(error.line, "error", f"{error}; the category is skipped", "broken XML")
            else:
                yield from reader.read(element, piece.topic)

    def _add(self, file: str, category: Category) -> None:
        def skip(severity: Severity, message: str, kind: str) -> None:
            self._builder.rule_count += severity == "warning"
            self._builder.report(file, category.line, severity, message, kind)

        for nodes in (category.pattern, category.that, category.topic):
            if (name := missing_property(nodes, self._properties)) is not None:
                message = f"there is no property named {name!r}, so this pattern never fires"
                return skip("warning", message, "missing property")
        pattern = self._pattern(category.pattern)
        if len(category.pattern) > 1 and len(pattern) > 1 and any(map(event_in, pattern)):
            return skip("error", "an <event> must be the whole of its pattern", "structure")
        if (
            pattern
            and (name := event_in(pattern[0])) is not None
            and not EVENT_NAME.fullmatch(name)
        ):
            return skip("error", "an <event> needs a name of one word", "structure")
        that, topic = (
            self._context(self._last_sentence(category.that)),
            self._context(category.topic),
        )
        if not (pattern and that and topic):
            part = "topic" if pattern and that else "that" if pattern else "pattern"
            return skip("warning", f"the {part} has no words, so it never fires", "never fires")
        if len(pattern) + len(that) + len(topic) > LONGEST_PATTERN:
            return skip("error", f"the pattern is longer than {LONGEST_PATTERN} words", "structure")
        written = write_pattern(pattern)
        is_rewritten = not _is_written_as(category.pattern, written)
        target = _reduction(category.template)
        loops = target is not None and self._reduces_to(target, pattern)
        # A rule that mends a spelling becomes a loop once the normalizer mends it too.
        if loops and (
            is_rewritten or not _is_written_as([target or ""], written.replace("_", "*"))
        ):
            message = f"once normalized, {written} only reduces to itself, so it is left out"
            return skip("warning", message, "never fires")

        node = end_of(self._root, [pattern, that, topic])
        if earlier := node.get(RULE):
            if loops:
                message = f"this {written} only reduces to itself, so the earlier one is kept"
                return skip("warning", message, "duplicate")
            if is_rewritten and earlier >= self._first_of_folder and earlier not in self._rewritten:
                message = f"the pattern is read as {written}, and the rule written so is kept"
                return skip("warning", message, "duplicate")
            message = (
                f"duplicate: {written} replaces the rule at {self._builder.remove_rule(earlier)}"
            )
            self._builder.report(file, category.line, "warning", message, "duplicate")
        self._size += not earlier
        self._words.update(pattern)
        node[RULE] = self._builder.add_rule(
            "aiml",
            file,
            category.line,
            written,
            (cost(category.template), category.template),
            that="*" if that is ANYTHING else write_pattern(that),
            topic="*" if topic is ANYTHING else write_pattern(topic),
            catch_all=pattern[0] in _WILDCARD_KEYS and is_catch_all(pattern, that, topic),
        )
        if earlier:
            self._replaced[node[RULE]] = earlier
        if is_rewritten:
            self._rewritten.add(node[RULE])
        return None

    def _pattern(self, nodes: Nodes) -> list[Key]:
        if len(nodes) == 1 and isinstance(nodes[0], str) and not _has_word(nodes[0]):
            keys = parse_pattern(nodes, self._normalizer, self._properties)
            return self._keys(nodes) if keys else [*punctuation_words(nodes[0])]
        return self._keys(nodes)

    def _keys(self, nodes: Nodes) -> list[Key]:
        return parse_pattern(nodes, self._normalizer, self._properties, symbols=True)

    def _context(self, nodes: Nodes) -> list[Key]:
        if not nodes or all(isinstance(node, str) and not node.strip() for node in nodes):
            return ANYTHING
        return parse_pattern(nodes, self._normalizer, self._properties)

    def _last_sentence(self, that: Nodes) -> Nodes:
        """Only a reply's last sentence is ever matched, though authors paste in all of it."""
        if len(that) == 1 and isinstance(that[0], str):
            return [text for text, _ in self._normalizer.split(that[0]) if text][-1:] or that
        return that

    def _reduces_to(self, target: str, pattern: list[Key]) -> bool:
        shape = [STAR if key in _WILDCARD_KEYS else key for key in pattern]
        return target.count("*") == shape.count(STAR) and self._keys([target]) == shape


def _reduction(template: Nodes) -> str | None:
    """The text of a template that is one srai of words and wildcards in their order."""
    if len(template) != 1 or isinstance(template[0], str) or template[0][0] != "srai":
        return None
    text, stars = "", 0
    for piece in template[0][2]:
        if isinstance(piece, str):
            text += piece
        elif piece[0] == "star" and piece[1].get("index", "1") == str(stars := stars + 1):
            text += " * "
        else:
            return None
    return text if text.count("*") == stars else None


def _is_written_as(nodes: Nodes, normalized: str) -> bool:
    """Letter case and spacing aside."""
    if len(nodes) == 1 and nodes[0] == normalized:
        return True
    if any(not isinstance(node, str) and node[0] != "set" for node in nodes):
        return True
    source = "".join(n if isinstance(n, str) else f"<set>{n[1]['name']}</set>" for n in nodes)
    return "".join(source.upper().split()) == normalized.upper().replace(" ", "")
