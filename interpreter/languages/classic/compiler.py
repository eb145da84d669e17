"""Putting paragraphs into a brain: their rules, their keywords and the side files."""

from collections.abc import Iterator

from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import did_you_mean
from ....knowledge.sources.settings import SETTINGS_FILE
from ...brain.builder import BrainBuilder
from ...markup.rendering import plain
from ..aiml import is_xml
from ..literals import count_literals, literal_text
from . import files
from .capitals import spellings
from .keywords import write_index
from .nodes import Nodes, calls, walk
from .paragraphs import Paragraph, read_paragraphs
from .patterns import BadPattern, read_pattern, why_unmatchable
from .statements import BadTemplate
from .templates import read_template

_WORDS_IN_A_TITLE = 6


class ClassicCompiler:
    """A rule's body is its pattern, and a template or the id of the rule whose template it uses."""

    def __init__(self, builder: BrainBuilder) -> None:
        self._builder = builder
        # The settings may hold secrets, which a template must not be able to read out.
        self._finder = files.FileFinder(
            [s for s in builder.sources if s.path.name != SETTINGS_FILE]
        )
        # For each pattern: its count of literals, its rule, and its file and line.
        self._patterns: dict[str, tuple[int, int, str]] = {}
        self._texts: list[tuple[int, str, str]] = []
        # What `randpar` may be given, and the file that each name stands for.
        self._names: dict[str, str] = {}
        self._wanted: list[Source] = []
        self._has_computed_name = False

    def compile(self, sources: list[Source]) -> None:
        builder = self._builder
        for source in self._in_order(sources):
            for paragraph in read_paragraphs(builder.text(source)):
                self._add(source.name, paragraph)
        best_first = sorted(
            ((n, id_, p) for p, (n, id_, _) in self._patterns.items()), reverse=True
        )
        builder.put("classic patterns", best_first)
        write_index(builder.db, self._texts)
        builder.put("classic size", len(self._texts))
        self._store_random_paragraphs()
        names = (self._side_text(name).split("\n") for name in (files.PROPER_NOUNS, files.ACRONYMS))
        builder.put("classic spellings", spellings(*names))

    def _side_text(self, name: str) -> str:
        return "\n".join(map(self._builder.text, files.side_files(self._builder.sources, name)))

    def _in_order(self, claimed: list[Source]) -> list[Source]:
        listings = files.side_files(claimed, files.LISTING)
        if not listings:
            return claimed
        listed = {source.name: source for listing in listings for source in self._listed(listing)}
        for source in claimed:
            if source.name not in listed and source not in listings:
                message = f"not loaded, because {listings[0].name} does not list it"
                self._builder.report(source.name, 1, "warning", message, "side file")
        return [s for s in listed.values() if s.path.suffix != ".aiml" or not is_xml(s)]

    def _listed(self, listing: Source) -> Iterator[Source]:
        for line, text in files.listed_names(self._builder.text(listing)):
            for name in [text] if self._finder.find(text, listing.name) else text.split():
                if source := self._finder.find(name, listing.name):
                    yield source
                else:
                    message = self._no_such_file(name)
                    self._builder.report(listing.name, line, "error", message, "side file")

    def _no_such_file(self, name: str) -> str:
        hint = did_you_mean(name, [source.name for source in self._builder.sources])
        return f"the bot has no text file {name[:80]!r}{hint}"

    def _read(self, file: str, paragraph: Paragraph) -> tuple[list[tuple[int, str]], Nodes] | None:
        """The patterns and the template, or None after reporting all that is wrong with them."""

        def warn(line: int, message: str) -> None:
            self._builder.report(file, line, "warning", message, "structure")

        errors = []
        patterns = []
        for line, text in paragraph.patterns:
            try:
                patterns.append((line, read_pattern(text)))
            except BadPattern as error:
                errors.append((line, str(error), "pattern"))
        try:
            deepest = self._builder.settings.limits.template_depth
            template = read_template(paragraph.template, deepest, warn)
        except BadTemplate as error:
            errors.append((error.line, str(error), "template"))
        for line, cause, kind in errors:
            self._builder.report(file, line, "error", f"{cause} (the paragraph is skipped)", kind)
        if errors:
            return None
        if paragraph.arrow_line and not patterns:
            warn(paragraph.arrow_line, "no pattern comes before the arrow")
        if not paragraph.template:
            warn(paragraph.arrow_line, "no template follows the arrow")
        for line, text in paragraph.template:
            if "--->" in text or text.strip() == "-->":
                warn(line, "this arrow is text: it needs a line, and a paragraph, of its own")
        self._note_files(file, template)
        return patterns, template

    def _add(self, file: str, paragraph: Paragraph) -> None:
        if not (read := self._read(file, paragraph)):
            return
        patterns, template = read
        builder = self._builder
        prose = " ".join(plain(node[1]) for node in walk(template) if node[0] == "text")
        first = 0
        for line, pattern in patterns:
            rule_id = self._add_pattern(file, line, pattern, first or template)
            builder.rule_count -= bool(first)  # However many patterns, a paragraph is one rule.
            first = first or rule_id
        if not patterns:
            title = paragraph.name or " ".join(prose.split()[:_WORDS_IN_A_TITLE])[:80]
            first = builder.add_rule(
                "classic", file, paragraph.line, f"(search) {title}", ("", template)
            )
        heading = " ".join([paragraph.name, *(literal_text(pattern) for _, pattern in patterns)])
        words = builder.normalizer.words
        self._texts.append((first, " ".join(words(heading)), " ".join(words(prose))))

    def _add_pattern(self, file: str, line: int, pattern: str, template: Nodes | int) -> int:
        builder = self._builder
        literals = count_literals(pattern)
        rule_id = builder.add_rule(
            "classic", file, line, pattern, (pattern, template), catch_all=not literals
        )
        if earlier := self._patterns.get(pattern):
            message = f"duplicate: {pattern} replaces the rule at {earlier[2]}"
            builder.report(file, line, "warning", message, "duplicate")
        if cause := why_unmatchable(pattern, builder.normalizer):
            builder.report(file, line, "warning", f"it may never match: {cause}", "never fires")
        self._patterns[pattern] = literals, rule_id, f"{file}:{line}"
        return rule_id

    def _note_files(self, file: str, template: Nodes) -> None:
        for name, line in calls(template, "randpar"):
            if name is None:
                if not self._has_computed_name:
                    self._has_computed_name = True
                    for prose in filter(files.is_prose, self._builder.sources):
                        self._offer(prose.name, prose)
                        self._offer(prose.path.name, prose)
            elif source := self._finder.find(name, file):
                self._offer(name, source)
            else:
                message = f"randpar: {self._no_such_file(name)}"
                self._builder.report(file, line, "warning", message, "missing name")

    def _offer(self, name: str, source: Source) -> None:
        self._names[name.strip().lower()] = source.name
        if source not in self._wanted:
            self._wanted.append(source)

    def _store_random_paragraphs(self) -> None:
        for source in self._wanted:  # It grows when one of these files calls `randpar` too.
            paragraphs = read_paragraphs(self._builder.text(source))
            read = [self._read(source.name, paragraph) for paragraph in paragraphs]
            self._builder.put(f"classic file {source.name}", [each[1] for each in read if each])
        self._builder.put("classic files", self._names)
