"""Reading a script in Weizenbaum's notation, and finding its faults."""

import re
import unicodedata

from .keywords import NONE, KeywordRules, Reassembly, Term, Transformation
from .lists import BadScript, List, read_lists, write
from .script import ScriptWriter

Items = list[List | str]

_MEMORY_RULES = 4
_is_number = re.compile("[0-9]{1,4}").fullmatch


def read_keyword_script(text: str, writer: ScriptWriter) -> KeywordRules:
    lists = read_lists(unicodedata.normalize("NFC", text).replace("’", "'"), writer)
    if lists and _is_rule(lists[0]):
        writer.warn(lists[0].line, "a script starts with its greeting, or with () for none")
    elif lists:
        writer.greet(write(lists.pop(0).items))
    reader = _RuleReader(writer)
    for rule in lists:
        try:
            if rule.items:
                reader.read(_in_capitals(rule))
        except BadScript as error:
            writer.error(error.line, f"{error} (the rule is skipped)")
    return reader.finish()


def _is_rule(first: List) -> bool:
    inner = [item for item in first.items if isinstance(item, List)]
    return any(isinstance(item, List) or item == "=" for each in inner for item in each.items)


def _in_capitals(outer: List) -> List:
    items = [item.upper() if isinstance(item, str) else _in_capitals(item) for item in outer.items]
    return List(outer.line, items)


def _words(items: Items, line: int, where: str) -> list[str]:
    if not all(isinstance(item, str) for item in items):
        raise BadScript(line, f"{where} holds only words, not ({write(items)[:60]})")
    return [str(item) for item in items]


def _marked(item: List, marks: str) -> tuple[str, list[str]]:
    """The mark and the words of `(* A B)` or `(/A B)`."""
    text = " ".join(_words(item.items, item.line, "a list of words or tags"))
    if not text[1:].strip() or text[0] not in marks:
        forms = " or ".join(f"({mark} WORDS)" for mark in marks)
        raise BadScript(item.line, f"expected {forms}, found ({text[:60]})")
    return text[0], text[1:].split()


class _RuleReader:
    def __init__(self, writer: ScriptWriter) -> None:
        self._writer = writer
        self._script = KeywordRules(writer.file)
        self._lines: dict[str, int] = {}
        self._tags: dict[str, list[str]] = {}
        # A tag may be defined after its use, so `finish` fills these in: (line, tags, term).
        self._tag_uses: list[tuple[int, list[str], list[str]]] = []
        self._links: list[tuple[int, str]] = []
        self._memory_line = 0

    def read(self, rule: List) -> None:
        keyword, *rest = rule.items
        if not isinstance(keyword, str) or keyword == "=":
            raise BadScript(rule.line, "a rule starts with its keyword; is a ')' above too early?")
        second = rest[0] if rest and isinstance(rest[0], str) else "="
        if keyword == "MEMORY" and second not in ("=", "DLIST") and not _is_number(second):
            self._read_memory(rule.line, second, rest[1:])
        else:
            self._read_keyword(rule.line, keyword, rest)

    def _read_keyword(self, line: int, keyword: str, items: Items) -> None:
        substitute, rank = "", 0
        tags: list[str] = []
        read: list[tuple[int, Transformation]] = []
        rest = iter(items)
        for item in rest:
            if isinstance(item, List):
                read.append((item.line, self._transformation(item)))
            elif _is_number(item):
                rank = int(item)
            elif item == "=" and isinstance(word := next(rest, None), str):
                substitute = word
            elif item == "DLIST" and isinstance(listed := next(rest, None), List):
                tags += _marked(listed, "/")[1]
            else:
                expected = "'= WORD', a rank, DLIST(/TAGS) or a transformation"
                raise BadScript(line, f"in {keyword}, expected {expected}, found {item[:40]!r}")
        script = self._script
        if keyword in self._lines:
            message = f"duplicate: {keyword} replaces the rule at line {self._lines[keyword]}"
            self._writer.warn(line, message, "duplicate")
            for table in (script.substitutes, script.ranks, script.transformations):
                table.pop(keyword, None)
        self._lines[keyword] = line
        if substitute:
            script.substitutes[keyword] = substitute
        for tag in tags:
            self._tags.setdefault(tag, []).append(keyword)
        if read:
            self._add_transformations(keyword, read)
            if keyword != NONE:
                script.ranks[keyword] = rank

    def _add_transformations(self, keyword: str, read: list[tuple[int, Transformation]]) -> None:
        read.sort(key=lambda each: each[1].written.startswith("(="))
        is_hidden = False
        for line, transformation in read:
            pattern = f"{keyword} {transformation.written}"
            transformation.rule = self._writer.add_rule(line, pattern, catch_all=keyword == NONE)
            if is_hidden:
                message = f"{pattern} never fires: (0) comes before it, and matches anything"
                self._writer.warn(line, message, "never fires")
            is_hidden |= transformation.terms == [0]
        self._script.transformations[keyword] = [transformation for _, transformation in read]

    def _transformation(self, item: List) -> Transformation:
        if item.items[:1] == ["="]:
            link = self._reassembly(item, 0)
            return Transformation(0, link.written, [0], [link])
        decomposition, *rest = item.items or [""]
        if not isinstance(decomposition, List) or not rest:
            found = write([item])[:60]
            raise BadScript(item.line, f"expected ((PATTERN) (REPLY)...) or (=KEY), found {found}")
        terms = self._terms(decomposition)
        reassemblies = []
        for each in rest:
            if isinstance(each, str) and each != "NEWKEY":
                raise BadScript(item.line, f"the reply that holds {each[:40]!r} needs brackets")
            listed = List(item.line, [each]) if isinstance(each, str) else each
            reassemblies.append(self._reassembly(listed, len(terms)))
        return Transformation(0, write([decomposition]), terms, reassemblies)

    def _terms(self, decomposition: List) -> list[Term]:
        terms: list[Term] = []
        for item in decomposition.items:
            if isinstance(item, str):
                terms.append(int(item) if _is_number(item) else [item])
                continue
            mark, words = _marked(item, "*/")
            tagged: list[str] = []
            if mark == "/":
                self._tag_uses.append((item.line, words, tagged))
            terms.append(tagged if mark == "/" else words)
        return terms

    def _reassembly(self, reassembly: List, parts: int) -> Reassembly:
        line, items = reassembly
        written = write([reassembly]).replace("(= ", "(=")
        match items:
            case ["NEWKEY"]:
                return Reassembly(written)
            case ["=", str(link)]:
                self._links.append((line, link))
                return Reassembly(written, None, link)
            case ["=", *_]:
                raise BadScript(line, f"a link names one keyword, as in (=WHAT): {written[:60]}")
            case ["PRE", List(_, words), List(_, ["=", str(link)])]:
                self._links.append((line, link))
                return Reassembly(written, _frame(words, line, parts), link)
            case ["PRE", List(), *_]:
                raise BadScript(line, f"expected (PRE (WORDS) (=KEY)), found {written[:60]}")
        return Reassembly(written, _frame(items, line, parts))

    def _read_memory(self, line: int, keyword: str, items: Items) -> None:
        memories = []
        for item in items:
            if isinstance(item, str) or "=" not in item.items:
                raise BadScript(line, f"expected (PATTERN = REPLY), found {write([item])[:60]}")
            at = item.items.index("=")
            pattern, reply = List(item.line, item.items[:at]), item.items[at + 1 :]
            terms = self._terms(pattern)
            frame = Reassembly(f"({write(reply)})", _frame(reply, item.line, len(terms)))
            memories.append(Transformation(0, write([pattern]), terms, [frame]))
        if len(memories) != _MEMORY_RULES:
            raise BadScript(line, f"MEMORY needs {_MEMORY_RULES} rules, not {len(memories)}")
        rule = self._writer.add_rule(line, f"MEMORY {keyword}", catch_all=True)
        for memory in memories:
            memory.rule = rule
        self._script.memory_keyword, self._script.memories = keyword, memories
        self._memory_line = line

    def finish(self) -> KeywordRules:
        script, warn = self._script, self._writer.warn
        for line, tags, term in self._tag_uses:
            for tag in tags:
                term += self._tags.get(tag, ())
                if tag not in self._tags:
                    hint = self._writer.hint(tag, self._tags)
                    warn(line, f"no word has the tag /{tag}{hint}", "missing name")
        for line, link in self._links:
            if link not in script.transformations:
                hint = self._writer.hint(link, script.transformations)
                warn(line, f"the link (={link}) leads to no keyword{hint}", "dead end")
        if script.memories and script.memory_keyword not in script.transformations:
            message = f"MEMORY names {script.memory_keyword}, which is not a keyword"
            warn(self._memory_line, message, "never fires")
        if NONE not in script.transformations:
            warn(1, "there is no NONE rule, for inputs without a keyword")
        self._report_cycles()
        return script

    def _report_cycles(self) -> None:
        """Only cycles of unconditional links: a conditional one may well end."""
        always = {}
        for keyword, (first, *_) in self._script.transformations.items():
            links = {reassembly.link for reassembly in first.reassemblies}
            if first.terms == [0] and len(links) == 1:
                always[keyword] = links.pop()
        for keyword in list(always):
            path = []
            while keyword in always:
                path.append(keyword)
                keyword = always.pop(keyword)
            if keyword in path:
                cycle = " -> ".join([*path[path.index(keyword) :], keyword])
                self._writer.warn(self._lines[keyword], f"the links never end: {cycle}", "cycle")


def _frame(items: Items, line: int, parts: int) -> list[str | int]:
    frame = [int(word) if _is_number(word) else word for word in _words(items, line, "a reply")]
    for word in frame:
        if isinstance(word, int) and not 1 <= word <= parts:
            raise BadScript(line, f"the reply uses part {word}, but its pattern has 1 to {parts}")
    return frame
